"""The engine's game under one set of policies, as a tree and as tables."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from server_sim.engine.limits import Penalty
from server_sim.play.choices import Action, Choice
from server_sim.play.rounds import shutdown_is_at_once
from server_sim.play.scoring import points_of_all
from server_sim.play.trials import Situation, Trials
from server_sim.theory.commons import SolverRules
from server_sim.theory.game import Game
from server_sim.theory.progress import Progress, part, unwatched
from server_sim.theory.stationary import Stationary, stationary
from server_sim.theory.trees import Leaf, Tree, Turn, secret

DECIMALS_IN_A_TABLE = 3
DOWN = "down"


def label_of(choice: Choice) -> str:
    if choice.action != Action.RUN:
        return choice.action.replace("_", " ")
    return f"{choice.workers}{f' nice {choice.nice}' * bool(choice.nice)}{' asks' * choice.asks}"


@dataclass(frozen=True)
class Standing:
    """A state of the game: the penalties in force, or a server that was shut down."""

    is_down: bool
    caps: dict[str, float]

    @classmethod
    def of(cls, state: Hashable) -> "Standing":
        penalties = state if isinstance(state, tuple) else ()
        return cls(state == DOWN, {each.user: each.cores for each in penalties if each.tier})


class Simulated:
    """The Bs reply in turn, each seeing the moves before its own. LA's payoff comes last."""

    def __init__(self, rules: SolverRules) -> None:
        self._rules, self._levers, self._trial = rules, rules.every_lever, Trials(rules)
        self._heavy, self._light = rules.menus()
        self._labels = [list(map(label_of, each)) for each in (self._heavy, self._light)]
        self._is_at_once = shutdown_is_at_once(rules, self._levers)

    def solved(self, discount: float, progress: Progress = unwatched) -> Stationary:
        def tree_in(state: Hashable) -> Tree:
            if state == DOWN:
                return Leaf((0.0,) * len(self._rules.players))
            assert isinstance(state, tuple)
            return self._tree(state, part(progress, 0.6, 0.6) if state else part(progress, 0, 0.6))

        return stationary(tree_in, discount, part(progress, 0.6, 1))

    def table(self, *, need: bool) -> Game:
        """A against the first B, in a round that is not urgent, while any others stay away."""
        cells = (
            points_of_all(self._rules, self._trial(Situation(self._levers, 1, a, b)), [need], 1)
            for a in self._heavy
            for b in self._light
        )
        payoffs = [[round(Fraction(p), DECIMALS_IN_A_TABLE) for p in cell[:2]] for cell in cells]
        return Game.parse({"moves": self._labels, "payoffs": payoffs})

    def scores_with_need(self, labels: Sequence[str]) -> tuple[float, ...]:
        """Of these moves, in one round that is not urgent."""
        heavy = self._heavy[self._labels[0].index(labels[0])]
        light, *others = (self._light[self._labels[1].index(each)] for each in labels[1:])
        trial = self._trial(Situation(self._levers, 1, heavy, light, (), tuple(others)))
        return points_of_all(self._rules, trial, [True] * len(labels[1:]), 1)

    def _tree(self, penalties: tuple[Penalty, ...], progress: Progress) -> Tree:
        rules = self._rules
        urgent, need = rules.urgent_chance, rules.regimes[0].need_chance
        urgencies = {"calm": 1 - urgent, "urgent": urgent}

        def after(urgency: int, moves: tuple[Choice, ...], needs: tuple[bool, ...]) -> Tree:
            if len(needs) == len(rules.light_jobs):
                situation = Situation(self._levers, 1, moves[0], moves[1], penalties, moves[2:])
                trial = self._trial(situation)
                goes_down = situation.uses(Action.SHUT_DOWN) and not self._is_at_once
                scores = points_of_all(rules, trial, needs, urgency)
                return Leaf(scores, DOWN if goes_down else trial.penalties)

            def turn(drawn: str) -> Tree:
                known = (*needs, drawn == "needs")
                branches = [after(urgency, (*moves, each), known) for each in self._light]
                return Turn(len(moves), self._labels[1], branches)

            return secret(len(moves), {"needs": need, "idle": 1 - need}, turn)

        def first_turn(drawn: str) -> Tree:
            branches = []
            for at, choice in enumerate(self._heavy):
                progress(1 if drawn == "urgent" else at / len(self._heavy))
                branches.append(after(rules.urgency if drawn == "urgent" else 1, (choice,), ()))
            return Turn(0, self._labels[0], branches)

        return secret(0, urgencies, first_turn)
