"""Policy sets, ranked for LA."""

from collections.abc import Iterator
from typing import Literal

from django.utils.translation import gettext
from pydantic import BaseModel

from games.experiments.run_kinds.base import RunKind, as_progress
from games.experiments.run_kinds.solution import describe_commons, roles_in
from games.exports.tables import ExportTable
from server_sim.i18n import phrase as _
from server_sim.theory import Advice, Comparison, rank_policies
from server_sim.theory.server_game.policy_ranking import Candidate, PolicyOutcome

MAX_SIMULATIONS_ON_SHORT_QUEUE = 6000

RANKING = {
    "rank": "1 is the best for LA",
    "policies": "The policy set",
    "player": "A, each B, and LA",
    "expected": "The points to expect in a round",
    "move": "The move in a round that is not urgent, when every B has a job",
    "with_need": "The points in such a round",
    "footing": "firm; on_ties if an indifferent user must be harsh; none if it is no equilibrium",
}


class Row(BaseModel):
    name: str
    is_own: bool
    rules: list[str]
    price: float
    price_per_use: float
    outlook: PolicyOutcome


class Display(BaseModel):
    version: Literal[1] = 1
    players: tuple[str, ...]
    rows: list[Row]
    unsolved: list[tuple[str, str]]


def _name(candidate: Candidate) -> str:
    titles = " + ".join(policy.title.render(gettext) for policy in candidate.policies)
    return candidate.name or titles or gettext("No policy")


def _display(comparison: Comparison, advice: Advice) -> Display:
    def row(outlook: PolicyOutcome) -> Row:
        policies = outlook.candidate.policies
        return Row(
            name=_name(outlook.candidate),
            is_own=policies == comparison.commons.own_policies,
            rules=[policy.in_words().render(gettext) for policy in policies],
            price=sum(policy.price_per_period for policy in policies),
            price_per_use=sum(policy.price_of_one_use() for policy in policies),
            outlook=outlook,
        )

    unsolved = [(_name(candidate), why) for candidate, why in advice.unsolved]
    return Display(players=advice.players, rows=list(map(row, advice.ranking)), unsolved=unsolved)


def _tables(comparison: Comparison, advice: Advice) -> dict[str, ExportTable]:
    def rows() -> Iterator[list[object]]:
        for rank, each in enumerate(advice.ranking, start=1):
            columns = advice.players, each.tree.payoffs, [*each.moves, ""], each.with_need
            for player, expected, *more in zip(*columns, strict=True):
                yield [rank, _name(each.candidate), player, float(expected), *more, each.footing]

    return {"ranking": ExportTable(RANKING, rows)}


KIND = RunKind(
    name="advice",
    title=_("Policy ranking"),
    parameters=Comparison,
    result=Advice,
    describe=lambda comparison: (
        gettext("What should LA do? %(what)s") % {"what": describe_commons(comparison.commons)}
    ),
    details=lambda comparison: roles_in(comparison.commons),
    queue=lambda d: "short" if d.count_simulations() <= MAX_SIMULATIONS_ON_SHORT_QUEUE else "long",
    execute=lambda comparison, report: rank_policies(comparison, as_progress(report)),
    display=_display,
    table_names=("ranking",),
    tables=_tables,
)
