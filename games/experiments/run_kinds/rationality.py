"""A quantal response fitted to a room's moves."""

from django.utils.translation import gettext, ngettext

from games.experiments.run_kinds.base import RunKind, as_progress
from games.exports.tables import ExportTable
from server_sim.i18n import phrase as _
from server_sim.theory import Fit, ObservedPlay, fit_logit

MAX_CONDITIONS_ON_SHORT_QUEUE = 100

ESTIMATES = {
    "decisions": "The moves that people made",
    "precision": "The most likely lambda, for each point",
    "low": "The lower end of its 95% interval",
    "high": "The upper end; empty if there is none",
    "share_best": "The share of moves that were best for the round",
    "share_best_by_chance": "The share that random play would have given",
}


def title_for(room_title: str) -> str:
    return (gettext("Rationality in %(room)s") % {"room": room_title})[:80].strip()


def _describe(record: ObservedPlay) -> str:
    count = sum(each.count * len(each.decided) for each in record.rounds)
    words = ngettext("A fit to %(count)s move", "A fit to %(count)s moves", count)
    return words % {"count": count}


def _queue(record: ObservedPlay) -> str:
    count = len({each.conditions for each in record.rounds})
    return "short" if count <= MAX_CONDITIONS_ON_SHORT_QUEUE else "long"


def _tables(record: ObservedPlay, fit: Fit) -> dict[str, ExportTable]:
    rows = [
        [who, *(getattr(each, key) for key in ESTIMATES)] for who, each in fit.estimates.items()
    ]
    return {"estimates": ExportTable({"players": "all, A or B"} | ESTIMATES, lambda: rows)}


KIND = RunKind(
    name="rationality",
    title=_("Rationality"),
    parameters=ObservedPlay,
    result=Fit,
    describe=_describe,
    queue=_queue,
    execute=lambda record, report: fit_logit(record, as_progress(report)),
    display=lambda _record, fit: fit,
    table_names=("estimates",),
    tables=_tables,
)
