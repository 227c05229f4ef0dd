"""The engine's game under one set of policies, as a tree and as tables."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import comb

from server_sim.engine.limits import Penalty
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.rounds import awaits_answer, shutdown_is_at_once, ways_to_work
from server_sim.play.rules import Regime, Rules
from server_sim.play.scoring import points_of_all
from server_sim.play.trials import Situation, Trials
from server_sim.progress import Progress, part, unwatched
from server_sim.theory.extensive_form import DecisionNode, Leaf, Tree, secret
from server_sim.theory.normal_form.game import Game
from server_sim.theory.repeated.markov_equilibrium import MarkovEquilibrium, solve_markov

DECIMALS_IN_A_TABLE = 3
DOWN = "down"


@lru_cache(maxsize=1024)
def label_of(choice: Choice) -> str:
    if choice.action != Action.RUN:
        return f"{choice.workers or ''} {choice.action.replace('_', ' ')}".strip()
    if choice.requested_time:
        return f"{choice.requested_time} ticks{f' nice {choice.nice}' * bool(choice.nice)}"
    return f"{choice.workers}{f' nice {choice.nice}' * bool(choice.nice)}{' asks' * choice.asks}"


@dataclass(frozen=True)
class PenaltyState:
    """A state of the game: the penalties in force, or a server that was shut down."""

    is_down: bool
    caps: dict[str, float]

    @classmethod
    def of(cls, state: Hashable) -> "PenaltyState":
        penalties = state if isinstance(state, tuple) else ()
        return cls(state == DOWN, {each.user: each.cores for each in penalties if each.tier})


class SequentialGame:
    """The Bs reply in turn, each seeing the moves before its own. LA's payoff comes last.

    If LA answers requests, it grants each with `grant_chance`.
    """

    def __init__(
        self,
        rules: Rules,
        levers: frozenset[str] | None = None,
        regime: Regime | None = None,
        *,
        trials: Trials | None = None,
        grant_chance: float = 1.0,
    ) -> None:
        self._rules, self._grant_chance = rules, grant_chance
        # A tree meets each situation again for every way that the secrets can fall.
        self._trial = lru_cache(maxsize=256)(trials or Trials(rules))
        self._levers = frozenset(each.key for each in rules.levers) if levers is None else levers
        self._regime = regime or rules.regimes[0]
        self._heavy, self._light = (ways_to_work(rules, self._levers, r) for r in (Role.A, Role.B))
        self._labels = [list(map(label_of, each)) for each in (self._heavy, self._light)]
        self._is_at_once = shutdown_is_at_once(rules, self._levers)

    def solved(self, discount: float, progress: Progress = unwatched) -> MarkovEquilibrium:
        def tree_in(state: Hashable) -> Tree:
            if state == DOWN:
                return Leaf((0.0,) * (len(self._rules.user_seats) + 1))
            assert isinstance(state, tuple)
            return self.tree(state, part(progress, 0.6, 0.6) if state else part(progress, 0, 0.6))

        return solve_markov(tree_in, discount, part(progress, 0.6, 1))

    def choice(self, player: int, label: str) -> Choice:
        moves = self._light if player else self._heavy
        return moves[self._labels[min(player, 1)].index(label)]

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
        heavy, light, *others = (self.choice(*each) for each in enumerate(labels))
        trial = self._trial(Situation(self._levers, 1, heavy, light, (), tuple(others)))
        return points_of_all(self._rules, trial, [True] * len(labels[1:]), 1)

    def tree(self, penalties: tuple[Penalty, ...], progress: Progress = unwatched) -> Tree:
        """Of one round."""
        rules = self._rules

        def answered(urgency: int, heavy: Choice) -> Tree:
            def replies(answer: str) -> Tree:
                conditions = self._levers, self._regime.worker_memory_factor
                opened = Situation(*conditions, heavy, Choice(), penalties, (), answer == "refused")
                return self._replies(opened, urgency)

            probability = self._grant_chance if awaits_answer(rules, self._levers, heavy) else 1
            return secret(
                len(rules.user_seats), {"granted": probability, "refused": 1 - probability}, replies
            )

        def first_turn(drawn: str) -> Tree:
            branches = []
            for at, choice in enumerate(self._heavy):
                progress(1 if drawn == "urgent" else at / len(self._heavy))
                branches.append(answered(rules.urgency if drawn == "urgent" else 1, choice))
            return DecisionNode(0, self._labels[0], branches)

        urgent = rules.urgent_chance
        return secret(0, {"calm": 1 - urgent, "urgent": urgent}, first_turn)

    def _replies(self, opened: Situation, urgency: int) -> Tree:
        return self._in_turn(opened, urgency, lambda _needs: self._light)

    def _in_turn(
        self, opened: Situation, urgency: int, open_to: Callable[[bool], Sequence[Choice]]
    ) -> Tree:
        need = self._regime.need_chance

        def after(moves: tuple[Choice, ...], needs: tuple[bool, ...]) -> Tree:
            if len(needs) == len(self._rules.light_jobs):
                situation = opened._replace(light=moves[0], other_lights=moves[1:])
                trial = self._trial(situation)
                goes_down = situation.uses(Action.SHUT_DOWN) and not self._is_at_once
                scores = points_of_all(self._rules, trial, needs, urgency)
                return Leaf(scores, DOWN if goes_down else trial.penalties)

            def turn(drawn: str) -> Tree:
                known, choices = (*needs, drawn == "needs"), open_to(drawn == "needs")
                branches = [after((*moves, each), known) for each in choices]
                return DecisionNode(len(known), list(map(label_of, choices)), branches)

            return secret(len(moves) + 1, {"needs": need, "idle": 1 - need}, turn)

        return after((), ())


class SimultaneousGame(SequentialGame):
    """Identical Bs reply at once, as in a room. Those with a job all make the same move.

    It is the most modest one that none would leave, or else the one that tempts the least.
    """

    def _replies(self, opened: Situation, urgency: int) -> Tree:
        count, need, idle = self._rules.light_count - 1, self._regime.need_chance, self._light[0]

        def worth(own: Choice, shared: Choice) -> float:
            total = 0.0
            for busy in range(count + 1):
                if probability := comb(count, busy) * need**busy * (1 - need) ** (count - busy):
                    others = (shared,) * busy + (idle,) * (count - busy)
                    trial = self._trial(opened._replace(light=own, other_lights=others))
                    total += (
                        probability * points_of_all(self._rules, trial, [True] * (count + 1), 1)[1]
                    )
            return total

        def temptation(shared: Choice) -> float:
            return round(max(worth(own, shared) for own in self._light) - worth(shared, shared), 6)

        settled = next((each for each in self._light if not temptation(each)), None)
        reply = settled or min(self._light, key=temptation)
        return self._in_turn(opened, urgency, lambda needs: [reply if needs else idle])
