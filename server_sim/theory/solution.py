"""Everything that can be said about one game."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from server_sim.progress import Progress, part, unwatched
from server_sim.schema.numbers import Ratio, exact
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
    """What `solve` found. Moves are given by their index in `game.moves`, and `rows` names them.

    Only `in_turn` and `repetition` take account of `idle`. `best_responses` and `pareto_front` have
    an entry for each of `game.cells()`.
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
        """One for each move that is played in each equilibrium."""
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
    """The equilibria, the welfare and the threats of a game. A dict is read as a `GameProblem`."""
    if isinstance(puzzle, Game | ServerGame):
        puzzle = {"game" if isinstance(puzzle, Game) else "commons": puzzle}
    puzzle = GameProblem.given(puzzle)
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
    found, is_of_two = equilibria(game, progress), len(game.players) == 2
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
