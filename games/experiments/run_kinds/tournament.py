"""A round robin of the bots."""

from collections.abc import Iterator

from django.utils.translation import gettext

from games.experiments.run_kinds.base import RunKind, as_progress
from games.experiments.run_kinds.solution import describe_commons, roles_in
from games.exports.tables import ExportTable
from server_sim.i18n import phrase as _
from server_sim.theory import Standings, Tournament, run_tournament

WHO = {"role": "The seat", "bot": "The bot"}
STANDINGS = {
    "score": "Its mean points in a round",
    "low": "The lower end of the 95% interval",
    "high": "The upper end",
    "trails": "1 if it is significantly behind the leader, game for game, else 0",
}
PAIRS = {"against": "The other user's bot; for LA, both users'", "score": STANDINGS["score"]}
EVOLUTION = {"generation": "From 0", "share": "Its share of the seat's population"}


def _tables(plan: Tournament, standings: Standings) -> dict[str, ExportTable]:
    places = [(role.value, each) for role, own in standings.places.items() for each in own]

    def ranked() -> Iterator[list[object]]:
        return ([role, p.bot, *(getattr(p, key) for key in STANDINGS)] for role, p in places)

    def pairs() -> Iterator[list[object]]:
        return ([role, p.bot, *each] for role, p in places for each in p.against.items())

    def evolution() -> Iterator[list[object]]:
        return ([role, p.bot, *each] for role, p in places for each in enumerate(p.shares))

    return {
        "standings": ExportTable(WHO | STANDINGS, ranked),
        "pairs": ExportTable(WHO | PAIRS, pairs),
        "evolution": ExportTable(WHO | EVOLUTION, evolution),
    }


KIND = RunKind(
    name="tournament",
    title=_("Tournament"),
    parameters=Tournament,
    result=Standings,
    describe=lambda plan: (
        gettext("A tournament with %(what)s") % {"what": describe_commons(plan.commons)}
    ),
    details=lambda plan: roles_in(plan.commons),
    seed=lambda plan: plan.seed,
    queue=lambda _plan: "long",
    execute=lambda plan, report: run_tournament(plan, as_progress(report)),
    display=lambda _plan, standings: standings,
    table_names=("standings", "pairs", "evolution"),
    tables=_tables,
)
