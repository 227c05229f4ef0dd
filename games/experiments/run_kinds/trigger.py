"""The stability of a trigger strategy."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext

from games.experiments.run_kinds.base import RunKind
from games.exports.tables import ExportTable
from server_sim.i18n import phrase as _
from server_sim.schema.exact_numbers import as_text
from server_sim.theory import Stability, TriggerProblem, stability

MAP = {
    "player": "A, or B if a second player was given",
    "rounds": "The rounds of punishment; empty: for ever",
    "discount": "The discount factor",
    "stable": "1 if deviating gains nothing, else 0",
}


def _describe(standoff: TriggerProblem) -> str:
    party = standoff.parties[0]
    values = {key: as_text(value) for key, value in party}
    return gettext("A trigger with C = %(cooperate)s, D = %(deviate)s, P = %(punish)s") % values


def _tables(standoff: TriggerProblem, found: Stability) -> dict[str, ExportTable]:
    def rows() -> Iterator[Sequence[object]]:
        for player, verdict in zip("AB", found.verdicts, strict=False):
            for rounds, row in zip(found.map_rounds, verdict.stable_at, strict=True):
                yield from (
                    [player, rounds, *at] for at in zip(found.map_discounts, row, strict=True)
                )

    return {"map": ExportTable(MAP, rows)}


KIND = RunKind(
    name="trigger",
    title=_("Trigger"),
    parameters=TriggerProblem,
    result=Stability,
    describe=_describe,
    queue=lambda _standoff: "short",
    execute=lambda standoff, _report: stability(standoff),
    display=lambda _standoff, found: found,
    table_names=("map",),
    tables=_tables,
)
