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
    """A set of policies to rank. A policy, or a list of them, is accepted in its place.

    Attributes:
        name: What to call the set.
        policies: The policies.
    """

    name: Name | None = None
    policies: Policies = ()

    @property
    def label(self) -> str:
        """Its name or, if it has none, its policies' kinds."""
        return self.name or " + ".join(each.kind for each in self.policies) or "no policy"


def _as_candidate(given: object) -> object:
    if isinstance(given, Policy) or (isinstance(given, dict) and "kind" in given):
        return {"policies": [given]}
    return {"policies": given} if isinstance(given, list | tuple) else given


class Comparison(Schema):
    """The policy sets to rank for a server. No policy, and the game's own, are always among them.

    Attributes:
        commons: The server and its users.
        candidates: Further sets to try.
        with_usual_levers: Whether to try the classroom game's levers too, alone and in pairs.
    """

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
        """Returns every candidate but the pairs of usual levers."""
        own = [Candidate(policies=self.commons.own_policies)] * bool(self.commons.own_policies)
        return [Candidate(), *own, *self.candidates, *self._usual(1)]

    def pairs(self) -> list[Candidate]:
        """Returns the pairs of usual levers."""
        return self._usual(2)

    def count_simulations(self) -> int:
        """Returns an estimate of the simulations that ranking takes."""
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
    """What selfish users do under one set of policies.

    Attributes:
        candidate: The set of policies.
        tree: The solved game tree. Its payoffs are the points to expect in a round.
        ties: Where a user is indifferent between moves that matter to the others.
        moves: Each user's move in a round that is not urgent, and in which every B has a job.
        with_need: Each seat's points in such a round.
        looks_ahead: Whether penalties reach into later rounds, so that the payoffs average those.
        footing: "firm" for an equilibrium, "on_ties" for one that needs an indifferent user to make
            the harsher move, or "none" if no equilibrium was found.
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
        """LA's expected points."""
        return float(self.tree.payoffs[-1])


class Advice(BaseModel):
    """Policy sets, ranked by what the administrator can expect when the users are selfish.

    Attributes:
        players: The seats, in the order of each outcome's payoffs.
        ranking: The best for LA first. A pair of levers is listed only if it beats both alone.
        unsolved: The sets that could not be solved, each with the reason.
    """

    version: Literal[1] = 1
    players: tuple[str, ...]
    ranking: Annotated[list[PolicyOutcome], Field(min_length=1)]
    unsolved: list[tuple[Candidate, str]]

    def rows(self) -> list[dict[str, Any]]:
        """Returns a flat dict for each policy set, best first. It has `policies`, each seat's
        expected points under the seat's name, `move_of_A` and `footing`.
        """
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
    """Solves a server's game under each set of policies, to find the best for the administrator.

    Args:
        comparison: A `Comparison` or its dict, or a `ServerGame` to try the usual levers on.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        The sets, ranked by LA's expected points when the users are selfish.
    """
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
