"""What should LA do? Each policy set is solved with the users making their best replies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.policies import Policy
from server_sim.policies.sets import Policies
from server_sim.progress import Progress, part, unwatched
from server_sim.schema import About, FirstVersion, Name, Schema
from server_sim.theory.extensive_form import NEGLIGIBLE, Branch, Tie
from server_sim.theory.repeated.markov_equilibrium import Footing
from server_sim.theory.server_game.definition import ServerGame
from server_sim.theory.server_game.simulated import SequentialGame

MAX_CANDIDATES = 30


class Candidate(Schema):
    """A set of policies to rank. A policy, or a list of them, can stand for one."""

    name: Name | None = None
    policies: Policies = ()

    @property
    def label(self) -> str:
        return self.name or " + ".join(each.kind for each in self.policies) or "no policy"


def _as_candidate(given: object) -> object:
    if isinstance(given, Policy) or (isinstance(given, dict) and "kind" in given):
        return {"policies": [given]}
    return {"policies": given} if isinstance(given, list | tuple) else given


class Comparison(Schema):
    """Policy sets to rank for a server. No policy, and those of `commons`, are always there."""

    version: FirstVersion = 1
    commons: ServerGame
    candidates: Annotated[
        tuple[Annotated[Candidate, BeforeValidator(_as_candidate)], ...],
        Field(max_length=MAX_CANDIDATES),
    ] = ()
    with_usual_levers: Annotated[
        bool,
        About(_("Try the game’s usual levers"), _("Alone and in pairs, sized for the server.")),
    ] = True

    def singles(self) -> list[Candidate]:
        own = [Candidate(policies=self.commons.own_policies)] * bool(self.commons.own_policies)
        return [Candidate(), *own, *self.candidates, *self._usual(1)]

    def pairs(self) -> list[Candidate]:
        return self._usual(2)

    def count_simulations(self) -> int:
        return self.commons.rules(()).count_profiles() * (len(self.singles()) + len(self.pairs()))

    def _usual(self, together: int) -> list[Candidate]:
        levers = self.commons.usual_levers() if self.with_usual_levers else []
        return [Candidate(policies=each) for each in combinations(levers, together)]

    @model_validator(mode="after")
    def _each_fits_the_server(self) -> Self:
        for index, candidate in enumerate(self.candidates):
            try:
                self.commons.rules(candidate.policies)
            except InputError as error:
                raise InputError.because(error.problems[0].cause, "candidates", index) from None
        return self


@dataclass(frozen=True)
class PolicyOutcome:
    """`tree` has the scores to expect in a round, or over the future if penalties reach into it.

    `moves` and `with_need` are of a round that is not urgent, and in which every B has a job.
    """

    candidate: Candidate
    tree: Branch
    ties: list[Tie]
    moves: list[str]
    with_need: tuple[float, ...]
    looks_ahead: bool
    footing: Footing

    @property
    def score(self) -> float:
        return float(self.tree.payoffs[-1])


class Advice(BaseModel):
    """The best for LA comes first. A pair is listed only if it beats both its levers alone."""

    version: Literal[1] = 1
    players: tuple[str, ...]
    ranking: Annotated[list[PolicyOutcome], Field(min_length=1)]
    unsolved: list[tuple[Candidate, str]]

    def rows(self) -> list[dict[str, Any]]:
        """One for each policy set, with the points that each seat can expect, and A's move."""
        return [
            {"policies": each.candidate.label}
            | {seat: float(own) for seat, own in zip(self.players, each.tree.payoffs, strict=True)}
            | {"move_of_A": each.moves[0], "footing": each.footing}
            for each in self.ranking
        ]

    def __repr_args__(self) -> Any:
        return [("ranking", [(e.candidate.label, round(e.score, 2)) for e in self.ranking])]


def rank_policies(
    comparison: Comparison | ServerGame | dict[str, Any], progress: Progress = unwatched
) -> Advice:
    """Solves the game under each policy set, and ranks them by LA's expected score."""
    is_bare = isinstance(comparison, ServerGame)
    comparison = Comparison.given({"commons": comparison} if is_bare else comparison)
    commons, singles = comparison.commons, comparison.singles()
    candidates = [*singles, *comparison.pairs()]
    solved: dict[Policies, PolicyOutcome] = {}
    unsolved = []
    for at, candidate in enumerate(candidates):
        if candidate.policies not in solved:
            own = part(progress, at / len(candidates), (at + 1) / len(candidates))
            try:
                solved[candidate.policies] = _outlook(commons, candidate, own)
            except InputError as error:
                unsolved.append((candidate, str(error.problems[0].cause)))

    def worth_listing() -> Iterator[PolicyOutcome]:
        asked_for = {each.policies for each in singles}
        for policies, outlook in solved.items():
            alone = (solved[p,].score for p in policies if (p,) in solved)
            if policies in asked_for or all(outlook.score > each + NEGLIGIBLE for each in alone):
                yield outlook

    ranking = sorted(worth_listing(), key=lambda outlook: -round(outlook.score, 6))
    return Advice(players=commons.rules(()).seats, ranking=ranking, unsolved=unsolved)


def _outlook(commons: ServerGame, candidate: Candidate, progress: Progress) -> PolicyOutcome:
    game = SequentialGame(commons.rules(candidate.policies))
    solution = game.solved(commons.discount, progress)
    tree = solution.trees[()]
    moves = [branch.label for branch in tree.follow("calm", "needs")]
    return PolicyOutcome(
        candidate=candidate,
        tree=replace(tree.pruned(), label=candidate.name or ""),
        ties=tree.ties(),
        moves=moves,
        with_need=game.scores_with_need(moves),
        looks_ahead=len(solution.trees) > 1,
        footing=solution.footing,
    )
