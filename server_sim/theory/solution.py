"""Everything that can be said about one game."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from server_sim.progress import Progress, part, unwatched
from server_sim.schema.exact_numbers import Ratio, exact
from server_sim.theory.extensive_form import Branch, Tie, backward_induction, table_tree
from server_sim.theory.normal_form.demand_game import Step
from server_sim.theory.normal_form.dominance import Elimination, iterated_dominance
from server_sim.theory.normal_form.game import Cell, Game
from server_sim.theory.normal_form.nash import Equilibrium, equilibria
from server_sim.theory.normal_form.welfare import (
    best_responses,
    pareto_front,
    price_of_anarchy,
    social_optima,
)
from server_sim.theory.problem import GameProblem
from server_sim.theory.repeated.automata import RepeatedGame
from server_sim.theory.repeated.feasible_payoffs import FeasibleSet, feasible_set
from server_sim.theory.repeated.markov_equilibrium import Footing
from server_sim.theory.repeated.threats import Agreement, Threat
from server_sim.theory.repeated.trigger_stability import (
    Stability,
    TriggerPlayer,
    TriggerProblem,
    stability,
)
from server_sim.theory.server_game.definition import ServerGame
from server_sim.theory.server_game.simulated import PenaltyState, SequentialGame

MAX_WHOLE_TREE = 1500


@dataclass(frozen=True)
class SequentialSolution:
    """Backward induction: a tree for each state, the first with no penalty in force."""

    players: tuple[str, ...]
    trees: list[tuple[PenaltyState, Branch]]
    ties: list[Tie]
    footing: Footing = "firm"


@dataclass(frozen=True)
class Repetition:
    """`punishments` are each player's move for punishing the other."""

    agreement: Cell
    punishments: Cell
    stability: Stability
    threats: list[Threat]


class Solution(BaseModel):
    """What `solve` found. A move is given by its index in `game.moves`.

    Attributes:
        game: The table that was solved.
        idle: The table for when B has no job. Only `in_turn` and `repetition` use it.
        equilibria: Every extreme Nash equilibrium, or the pure ones for more than two players.
        best_responses: For each cell, whether each player's move is a best response.
        pareto_front: For each cell, whether it is Pareto optimal.
        social_optima: The cells with the largest sum of payoffs.
        price_of_anarchy: That sum over the worst equilibrium's, if the latter is positive.
        dominance: The steps of iterated elimination of dominated moves.
        in_turn: The game solved by backward induction, with the players moving in turn.
        reach: The feasible average payoffs of two patient players.
        repetition: Which threats would uphold an agreement between two players.
        escalation: The replies in turn, in a demand game with no upper limit.
    """

    version: Literal[1] = 1
    game: Game
    idle: Game | None
    equilibria: list[Equilibrium]
    best_responses: list[tuple[bool, ...]]
    pareto_front: list[bool]
    social_optima: list[Cell]
    price_of_anarchy: Ratio | None
    dominance: list[Elimination]
    in_turn: SequentialSolution
    reach: FeasibleSet | None
    repetition: Repetition | None
    escalation: list[Step] | None

    def rows(self) -> list[dict[str, Any]]:
        """Returns a flat dict for each move that is played in each equilibrium."""
        return [
            {
                "equilibrium": number,
                "player": player,
                "move": move,
                "chance": probability,
                "payoff": pay,
            }
            for number, each in enumerate(self.equilibria, start=1)
            for player, moves, mixture, pay in zip(
                self.game.players, self.game.moves, each.mixtures, each.payoffs, strict=True
            )
            for move, probability in zip(moves, mixture, strict=True)
            if probability
        ]

    def __repr_args__(self) -> Any:
        return [("shape", self.game.shape), ("count_of_equilibria", len(self.equilibria))]


def solve(
    puzzle: GameProblem | Game | ServerGame | dict[str, Any], progress: Progress = unwatched
) -> Solution:
    """Finds a game's equilibria, its best outcomes, and the threats that would uphold them.

    Args:
        puzzle: A `Game`, a `ServerGame`, or a `GameProblem`. A dict is read as a `GameProblem`.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        Everything that the solver's page shows.

    Example:
        >>> dilemma = Game.parse({"A": [[3, 0], [5, 1]], "B": [[3, 5], [0, 1]]})
        >>> solve(dilemma).price_of_anarchy
        Fraction(3, 1)
    """
    if isinstance(puzzle, Game | ServerGame):
        puzzle = {"game" if isinstance(puzzle, Game) else "commons": puzzle}
    return solve_with(equilibria, GameProblem.given(puzzle), progress)


def solve_with(
    find_equilibria: Callable[[Game, Progress], list[Equilibrium]],
    puzzle: GameProblem,
    progress: Progress,
) -> Solution:
    """`solve`, for a caller that has had the equilibria searched for elsewhere."""
    game, idle, need_chance = puzzle.game, puzzle.idle, puzzle.need_chance
    if commons := puzzle.commons:
        rules = commons.own_rules()
        simulated = SequentialGame(rules)
        solved = simulated.solved(commons.discount, part(progress, 0, 0.8))
        trees = [
            (PenaltyState.of(s), _trimmed(tree, len(solved.trees)))
            for s, tree in solved.trees.items()
        ]
        in_turn = SequentialSolution(rules.seats, trees, solved.trees[()].ties(), solved.footing)
        game, idle = simulated.table(need=True), simulated.table(need=False)
        need_chance, progress = exact(round(commons.need_chance, 6)), part(progress, 0.8, 1)
    else:
        assert game is not None
        tree = backward_induction(table_tree(game, idle, need_chance))
        in_turn = SequentialSolution(
            game.players, [(PenaltyState.of(()), _trimmed(tree, 1))], tree.ties()
        )
    found, is_of_two = find_equilibria(game, progress), len(game.players) == 2
    discounts = puzzle.discount_a, puzzle.discount_b
    repeated = RepeatedGame(game, discounts, puzzle.is_sequential, idle, need_chance)
    return Solution(
        game=game,
        idle=idle,
        equilibria=found,
        best_responses=best_responses(game),
        pareto_front=pareto_front(game),
        social_optima=social_optima(game),
        price_of_anarchy=price_of_anarchy(game, (each.payoffs for each in found)),
        dominance=iterated_dominance(game),
        in_turn=in_turn,
        reach=feasible_set(game, is_sequential=puzzle.is_sequential) if is_of_two else None,
        repetition=_repetition(repeated, puzzle) if is_of_two else None,
        escalation=puzzle.demand.path() if puzzle.demand else None,
    )


def _trimmed(tree: Branch, count: int) -> Branch:
    return tree if tree.size() * count <= MAX_WHOLE_TREE else tree.pruned()


def _repetition(repeated: RepeatedGame, puzzle: GameProblem) -> Repetition:
    agreement = Agreement(repeated, puzzle.agreed_cell())
    pairs = zip(agreement.triggers(), repeated.discounts, strict=True)
    # Averages may have more digits than a person's input is allowed.
    standoff = TriggerProblem.model_construct(
        parties=tuple(
            TriggerPlayer.model_construct(**dict(own), discount=each) for own, each in pairs
        ),
        rounds=puzzle.rounds,
        loss=agreement.loss_from_punishing(),
    )
    threats = list(agreement.threats(puzzle.rounds))
    return Repetition(agreement.cell, agreement.punishments, stability(standoff), threats)
