"""What is particular to sacct's tables: delimiters, cut cells, steps, and jobs listed twice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from server_sim.engine.arrays import Indices
from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.io.tables.columns import Column, RawTable, is_blank
from server_sim.io.tables.fields import holds_logins
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.io.tables.splitting import SEPARATORS, Splitter, is_rule
from server_sim.traces.readers.rows import SACCT_COMMAND, Rows

STEP = re.compile(r"[\d_+]+\.(batch|extern)")
JOB_ID_WIDTH = 13

_IN_A_HEADER = re.compile(r"[A-Z][A-Za-z]+([^\w\n]{1,8})[A-Z][A-Za-z]+\1[A-Z]")
_AFTER_A_TIME = re.compile(r"T\d\d:\d\d:\d\d([^\w\n]{1,8})\d")
_RELATIVE_TIME = re.compile(r"(Ystday|Tomorr|\d\d? [A-Z][a-z]{2}|[A-Z][a-z]{2}) \d\d:\d\d")
_CUT_CORES = re.compile(r"(?!.*\bcpu=[\d.]+K?,).*\+")


def splitters_for(lines: Sequence[str]) -> Iterator[Splitter]:
    """For the option --delimiter, and for columns of a fixed width with no header."""
    starts = [line[:2000] for line in lines if line.strip()]
    in_headers = [found[1] for line in starts[:20] if (found := _IN_A_HEADER.match(line))]
    in_rows = Counter(each for line in starts for each in _AFTER_A_TIME.findall(line))
    # In a row, a separator that comes twice is an empty cell.
    likeliest = [
        each for each, _count in in_rows.most_common(1) if len(set(each)) > 1 or len(each) == 1
    ]
    for delimiter in (in_headers or likeliest)[:1]:
        if delimiter in ":-" and any(_is_a_header(line, delimiter) for line in starts[:20]):
            cause = _(
                "its delimiter “%(text)s” is inside the times too. Make the log with: %(command)s",
                text=delimiter,
                command=SACCT_COMMAND,
            )
            raise InputError.because(cause)
        if delimiter.strip(" \"'") not in ("", *SEPARATORS):
            yield Splitter(delimiter)
    has_steps = any(STEP.fullmatch(word) for line in starts for word in line.split())
    if has_steps and not any(is_rule(line) or "|" in line for line in starts):
        yield _at_empty_columns(starts)


def _is_a_header(line: str, delimiter: str) -> bool:
    return {"Submit", "User"} <= set(line.strip().split(delimiter))


def _at_empty_columns(lines: Sequence[str]) -> Splitter:
    """sacct sets every column to the right, except JobID."""
    filled = "".join(
        "x" if "".join(each).strip() else " " for each in zip_longest(*lines, fillvalue="")
    )
    columns = list(re.finditer("x+", filled))
    edges = [each.end() + 1 for each in columns[:-1]]
    if edges and filled.startswith("x"):
        edges[0] = min(max(edges[0], JOB_ID_WIDTH), columns[1].start())
    return Splitter(edges=(0, *edges, len(filled) + 1000))


def check_is_whole(table: RawTable) -> None:
    """Refuses what sacct has cut short or made ambiguous, where a guess would be a wrong result."""
    columns = table.columns
    if len(table.misshapen_lines) > len(table.lines):
        cause = _(
            "most rows, such as line %(line)s, have too many or too few cells. The delimiter may "
            "be inside some. Make the log with: %(command)s",
            line=table.misshapen_lines[0],
            command=SACCT_COMMAND,
        )
        raise InputError.because(cause)
    cores = columns.get("cores") or columns.get("resources") or columns.get("requested_cores")
    if cores and (cut := next(filter(_CUT_CORES.fullmatch, cores.texts), None)):
        cause = _(
            "line %(line)s: sacct has cut “%(text)s” short, so the cores are unknown. Make the log "
            "with: %(command)s",
            line=cores.line_of(cut),
            text=cut[:60],
            command=SACCT_COMMAND,
        )
        raise InputError.because(cause)
    for column in filter(None, map(columns.get, ("submit", "start"))):
        if relative := next(filter(_RELATIVE_TIME.fullmatch, column.texts), None):
            cause = _(
                "line %(line)s: “%(text)s” is no whole date. Run “unset SLURM_TIME_FORMAT”, and "
                "make the log again",
                line=column.line_of(relative),
                text=relative,
            )
            raise InputError.because(cause)


def note_what_is_cut(columns: dict[str, Column], ledger: RowLedger) -> None:
    def count_cut(name: str) -> int:
        return ledger.count(columns[name].where(_is_cut)) if name in columns else 0

    if cut := count_cut("user"):
        note = _(
            "sacct cut the user’s name short in %(count)s rows, so two users may count as one. "
            "Its option -P prints whole names.",
            count=cut,
        )
        ledger.notes.append(note)
    if cut := count_cut("resources") or count_cut("partition"):
        note = _(
            "sacct cut the partition or the resources short in %(count)s rows, so GPUs may be "
            "missed, and two partitions may count as one. Its option -P prints them whole.",
            count=numeral(cut),
        )
        ledger.notes.append(note)
    user = columns.get("user")
    if (cut := count_cut("job")) and not (user and holds_logins(user.heading)):
        note = _(
            "sacct cut the job’s number short in %(count)s rows, so a step may count as a job. Its "
            "option -X leaves the steps out.",
            count=numeral(cut),
        )
        ledger.notes.append(note)


def _is_cut(text: str) -> bool:
    return text.endswith("+")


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

    is_step, is_cut = job.where(is_a_step), job.where(_is_cut)
    is_unsure = is_cut | job.where(lambda text: "." in text)
    if user := columns.get("user"):
        is_step |= is_unsure & user.where(is_blank)
    if name := columns.get("job_name"):
        is_step |= is_cut & name.where(("batch", "extern", "interacti+").__contains__)
    if (partition := columns.get("partition")) and not partition.where(is_blank).all():
        is_step |= is_cut & partition.where(is_blank)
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
    # Rows whose number may be another job's too are all kept.
    apart = np.where(is_step | is_unsure, len(numbers) + np.arange(len(number)), number)
    skip_repeats(rows, job, apart, ledger)


def skip_repeats(rows: Rows, job: Column, number: Indices, ledger: RowLedger) -> None:
    """Of a job that was still running in one dump, the longer row is kept."""
    keys = (number, rows.user, *(np.nan_to_num(each) for each in (rows.submit, rows.start)))
    order = np.lexsort((-np.nan_to_num(rows.runtime), *keys))
    is_repeat = np.zeros(len(number), np.bool_)
    is_repeat[order[1:]] = np.all([key[order[1:]] == key[order[:-1]] for key in keys], axis=0)
    ledger.skip(is_repeat & ~job.where(is_blank), _("listed twice"), job)
