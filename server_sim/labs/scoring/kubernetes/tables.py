"""Nodes and pods as tables, such as those of Alibaba's openb trace."""

import re

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.io.numbers import parse_number
from server_sim.io.tables.columns import is_blank
from server_sim.io.tables.fields import FIELDS, GIGABYTES_IN, Vocabulary
from server_sim.io.tables.sheets import Sheet
from server_sim.io.tables.skipped_rows import RowLedger
from server_sim.labs.scoring.kubernetes.inventory import MAX_PODS, Inventory, Node, Pod, Rule
from server_sim.labs.scoring.kubernetes.quantities import MIB, SUFFIXES, quantity

HEADINGS = Vocabulary(
    {
        "cpu": f"cpurequest requestedcpu allocatablecpu vcpu vcpus {FIELDS['cores'].headings}",
        "memory": f"memoryrequest requestedmemory allocatablememory {FIELDS['memory'].headings}",
        "gpu": "numgpu numgpus gpus gpu gpucount",
        "gpu_share": "gpumilli gpushare",
        "gpu_model": "gpuspec gpumodel gputype",
        "model": "model",
        "count": "count replicas quantity antal",
        "time": FIELDS["submit"].headings,
        "start": FIELDS["start"].headings,
        "end": FIELDS["end"].headings,
        "duration": FIELDS["runtime"].headings,
    }
)
# A bare amount of memory that is as large can only be bytes.
SURELY_BYTES = 10**7

_KUBECTL_CORES = re.compile(r"<none>|0|[1-9]\d*m?(,[1-9]\d*m?)*")
_KUBECTL_MEMORY = re.compile(r"<none>|0|((\d+([kMGT]|[KMGT]i)|\d{8,}m?|\d+e\d)(,|$))+")


def add_nodes(inventory: Inventory, sheet: Sheet) -> None:
    if sheet.columns.keys() & {"gpu_share", "end", "duration"}:
        raise InputError.because(_("looks like pods; give the nodes here"))
    amounts, ledger = _amounts(sheet)
    ledger.skip(amounts[:, :2].min(axis=1) < 1, _("no cores or no memory"))
    inventory.nodes += [
        Node("", amounts[at].tolist(), labels={"gpu_model": "|".join(_models(sheet, at, "model"))})
        for at in _rows_left(inventory, sheet, ledger)
    ]


def add_pods(inventory: Inventory, sheet: Sheet) -> None:
    (amounts, ledger), columns = _amounts(sheet), sheet.columns
    if "gpu_share" in columns:
        share = sheet.numbers.plain(columns["gpu_share"]) / (
            1000 if columns["gpu_share"].unit == "milli" else 1
        )
        amounts[:, 2] = np.where(share > 0, np.maximum(amounts[:, 2], 1000) * share, amounts[:, 2])
    start = sheet.moments("start")
    created = sheet.moments("time") if "time" in columns else start
    if not columns.keys() & {"time", "start"}:
        created = np.arange(len(sheet), dtype=float)
        ledger.notes.append(_("No column has the time, so the rows are taken to be in order."))
    ledger.skip(np.isnan(created), _("no submit time that can be read"), columns.get("time"))
    ending = columns.get("duration") or columns.get("end")
    seconds = (
        sheet.seconds("duration")
        if "duration" in columns
        else sheet.moments("end") - np.fmax(start, created)
    )
    if ending:
        ledger.skip(
            np.isnan(seconds) & ~ending.where(is_blank), _("no run time that can be read"), ending
        )
    ledger.skip(seconds < 0, _("a negative run time"), ending)
    seconds[np.isnan(seconds)] = np.inf
    for at in _rows_left(inventory, sheet, ledger):
        rule = Rule((("gpu_model", models),)) if (models := _models(sheet, at)) else Rule()
        inventory.pods.append(Pod(amounts[at].tolist(), created[at], seconds[at], rule))


def _amounts(sheet: Sheet) -> tuple[Floats, RowLedger]:
    sheet.check_has("cpu")
    sheet.check_has("memory")
    columns, ledger = sheet.columns, RowLedger(sheet.table)
    if _is_of_kubectl(sheet):
        scales = {"cpu": 1000, "memory": 1 / MIB, "gpu": 1000}
        amounts = np.column_stack([_summed(sheet, name) * scales[name] for name in scales])
    else:
        amounts = np.column_stack(
            [_thousandths(sheet, "cpu"), _mebibytes(sheet), _thousandths(sheet, "gpu")]
        )
    if "gpu" in columns:
        amounts[columns["gpu"].where(_is_none), 2] = 0
    for name, own in zip(("cpu", "memory", "gpu"), amounts.T, strict=True):
        ledger.skip(~(own >= 0), _("an amount that cannot be read"), columns.get(name))
    return amounts, ledger


def _is_of_kubectl(sheet: Sheet) -> bool:
    """Its custom columns have an amount for each container, with commas between."""
    cpu, memory = sheet.columns["cpu"], sheet.columns["memory"]
    if sheet.separator.strip() or sheet.separator == "\t" or cpu.unit or memory.unit:
        return False
    # 2,1 could have a decimal comma too, but not under kubectl's capitals.
    if not cpu.heading.isupper() and any(re.fullmatch(r"\d+,\d+", text) for text in cpu.texts):
        return False
    return all(map(_KUBECTL_CORES.fullmatch, cpu.texts)) and all(
        map(_KUBECTL_MEMORY.fullmatch, memory.texts)
    )


def _summed(sheet: Sheet, name: str) -> Floats:
    if (column := sheet.columns.get(name)) is None:
        return np.zeros(len(sheet))
    return column.read(lambda text: sum(map(quantity, text.replace("<none>", "0").split(","))))


def _thousandths(sheet: Sheet, name: str) -> Floats:
    if (column := sheet.columns.get(name)) is None:
        return np.zeros(len(sheet))
    mark = sheet.numbers.mark_for(column, is_count=True)
    in_milli = column.read(
        lambda text: parse_number(text[:-1], mark) if text.endswith("m") else np.nan
    )
    return np.where(np.isnan(in_milli), 1000 * sheet.numbers.counts(column), in_milli)


def _mebibytes(sheet: Sheet) -> Floats:
    column, one = sheet.columns["memory"], np.ones(1)
    if column.unit not in GIGABYTES_IN and len(
        unclear := (_bare(sheet) < SURELY_BYTES).nonzero()[0]
    ):
        cause = _(
            "line %(line)s: “%(text)s” has no unit; write it as 2Gi, or name the column memory_mib",
            line=int(sheet.table.lines[unclear[0]]),
            text=column.text_at(unclear[0]),
        )
        raise InputError.because(cause)
    # To Kubernetes, 1G is less than 1Gi.
    decimal = tuple(each for each in SUFFIXES if SUFFIXES[each] > 1 and len(each) == 1)

    def is_exact(text: str) -> bool:
        """It writes 1.2Gi in thousandths of a byte, as 1288490188800m."""
        return text.endswith(decimal) or bool(re.fullmatch(r"\d{9,}m", text))

    exact = column.read(lambda text: quantity(text) / MIB if is_exact(text) else np.nan)
    return np.where(np.isnan(exact), 1024 * sheet.numbers.gigabytes(column, "b", one, one), exact)


def _bare(sheet: Sheet) -> Floats:
    """The amounts of memory that have no unit, and need one."""
    amounts = sheet.numbers.plain(sheet.columns["memory"])
    return np.where(amounts > 0, amounts, np.nan)


def _is_none(text: str) -> bool:
    return is_blank(text.strip("<>"))


def _models(sheet: Sheet, at: int, or_else: str = "") -> tuple[str, ...]:
    """A node's bare `model` is its GPU's. A pod's could be anything."""
    column = sheet.columns.get("gpu_model") or sheet.columns.get(or_else)
    text = column.texts[column.codes[at]][:500] if column else ""
    return () if _is_none(text) else tuple(each.strip().casefold() for each in text.split("|"))


def _rows_left(inventory: Inventory, sheet: Sheet, ledger: RowLedger) -> list[int]:
    """Each as many times as its count says."""
    column = sheet.columns.get("count")
    counts = sheet.numbers.counts(column) if column else np.ones(len(sheet))
    ledger.skip(~(counts >= 1) | (counts % 1 > 0), _("an amount that cannot be read"), column)
    if counts[ledger.is_used].sum() > MAX_PODS:
        raise InputError.because(_("has more than %(most)s rows", most=numeral(MAX_PODS)))
    told = [each.told for each in ledger.skipped]
    if not ledger.is_used.any():
        raise InputError.because(
            _("has no row that can be used. %(why)s", why=told[0] if told else "")
        )
    inventory.notes += [*told, *ledger.notes]
    return list(ledger.is_used.nonzero()[0].repeat(counts[ledger.is_used].astype(int)).tolist())
