"""Slurm's rows that are no jobs: steps, and jobs that two dumps both hold."""

import numpy as np

from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column, is_blank
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.traces.readers.rows import Rows


def fold_steps(rows: Rows, columns: dict[str, Column], ledger: RowLedger) -> None:
    """A job gets the memory of its largest step, since its own row states none."""
    if (job := columns.get("job")) is None:
        if (user := columns.get("user")) and not (is_step := user.where(is_blank)).all():
            owner = np.maximum.accumulate(np.where(is_step, 0, np.arange(len(is_step))))
            np.fmax.at(rows.memory_gb, owner[is_step], rows.memory_gb[is_step])
            ledger.set_aside(is_step, _("a step of a job"))
        return
    whole_numbers = set(job.texts)

    def is_a_step(text: str) -> bool:
        """A spreadsheet may have saved job 977669 as 977669.0."""
        number, point, step = text.partition(".")
        return bool(point) and (not step[:1].isdigit() or number in whole_numbers)

    is_step, is_cut = job.where(is_a_step), job.where(lambda text: text.endswith("+"))
    is_unsure = is_cut | job.where(lambda text: "." in text)
    if user := columns.get("user"):
        is_step |= is_unsure & user.where(is_blank)
        if cut := ledger.count(user.where(lambda text: text.endswith("+"))):
            note = _(
                "sacct cut the user’s name short in %(count)s rows, so two users may count as one. "
                "Its option -P prints whole names.",
                count=cut,
            )
            ledger.notes.append(note)
    numbers: dict[str, int] = {}
    of_text = [numbers.setdefault(text.partition(".")[0], len(numbers)) for text in job.texts]
    number = np.array(of_text, np.intp)[job.codes]
    # A number that is cut short is shared by many jobs, but steps follow their job's row.
    row_before = np.maximum.accumulate(np.where(is_step, 0, np.arange(len(number))))
    row_of_number = np.zeros(len(numbers), np.intp) - 1
    row_of_number[number[~is_step]] = (~is_step).nonzero()[0]
    owner = np.where(is_cut | (number[row_before] == number), row_before, row_of_number[number])
    has_owner = is_step & (owner >= 0)
    np.fmax.at(rows.memory_gb, owner[has_owner], rows.memory_gb[has_owner])
    ledger.set_aside(is_step, _("a step of a job"), job)

    # Of a job that was still running in one dump, the longer row is kept.
    keys = (number, rows.user, *(np.nan_to_num(each) for each in (rows.submit, rows.start)))
    order = np.lexsort((-np.nan_to_num(rows.runtime), *keys, is_step))
    is_repeat = np.zeros(len(number), np.bool_)
    is_repeat[order[1:]] = np.all([key[order[1:]] == key[order[:-1]] for key in keys], axis=0)
    ledger.skip(is_repeat & ~is_unsure & ~job.where(is_blank), _("listed twice"), job)
