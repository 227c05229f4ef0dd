"""What theory says of a lesson's round: what selfish users do, and what would be best for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations_with_replacement, product

from server_sim.engine.limits import Penalty
from server_sim.engine.spec import Scheduler
from server_sim.play.choices import Choice, Role, choice_of
from server_sim.play.draws import Draw
from server_sim.play.rounds import awaits_answer, policies_for, ways_to_work
from server_sim.play.rules import Regime, Rules
from server_sim.play.scoring import points, points_of_all
from server_sim.play.trials import Situation, Trial, Trials
from server_sim.theory.extensive_form import Branch, backward_induction
from server_sim.theory.repeated.markov_equilibrium import MarkovEquilibrium
from server_sim.theory.server_game.simulated import SequentialGame, SimultaneousGame

GRANT_PROBABILITIES = tuple(step / 20 for step in range(21))


@dataclass(frozen=True)
class PossibleRound:
    """One way that a round can go. `scores` has LA's even if LA has no seat."""

    situation: Situation
    draw: Draw
    trial: Trial
    scores: dict[str, float]
    wasted_cores: float
    chance: float = 1.0

    @property
    def users_points(self) -> float:
        return sum(score for seat, score in self.scores.items() if seat != Role.LA)


class _MergingTrials(Trials):
    """Moves that the policies make the same are run once. Only the reason given can differ."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._as_run = cache(self._after_policies)

    def __call__(self, situation: Situation) -> Trial:
        heavy = self._as_run(situation.levers, situation.heavy)
        return super().__call__(situation._replace(heavy=heavy))

    def _after_policies(self, levers: frozenset[str], heavy: Choice) -> Choice:
        workers, nice = heavy.workers, heavy.nice
        for policy in policies_for(self._rules, levers, Role.A):
            workers, nice = policy.workers_after_cap(workers), policy.nice_after_floor(nice)
        is_fair = self._rules.server_with(levers).scheduler == Scheduler.PER_USER
        # Equal moves become one object, which a cache then compares at once.
        rest = heavy.asks, heavy.lever, heavy.requested_time
        return choice_of(heavy.action, workers, 0 if is_fair else nice, *rest)


class LessonSolver:
    """Everything here shares one store of trials, and keeps what it has solved."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.trials = rules, _MergingTrials(rules)
        self.solved, self._best_for_la = cache(self._solve), cache(self._with_the_best_answers)

    def selfish(self, levers: frozenset[str], regime: Regime | None = None) -> "SelfishPlay":
        """Where LA answers requests, it grants the share of them that is best for itself."""
        return self._best_for_la(levers, regime or self.rules.regimes[0])

    def _with_the_best_answers(self, levers: frozenset[str], regime: Regime) -> "SelfishPlay":
        rules = self.rules
        is_asked = any(awaits_answer(rules, levers, a) for a in ways_to_work(rules, levers, Role.A))
        found = (
            self.solved(levers, regime, each) for each in (GRANT_PROBABILITIES if is_asked else [1])
        )
        return max(found, key=lambda each: round(each.expected["LA"], 6))

    def optimum(
        self, levers: frozenset[str], draw: Draw, penalties: tuple[Penalty, ...]
    ) -> PossibleRound:
        """The most points for the users together in this one round, with the fewest workers."""
        heavy, light = (ways_to_work(self.rules, levers, role) for role in (Role.A, Role.B))

        def every_way() -> Iterator[Situation]:
            busy = combinations_with_replacement(light, sum(draw.needs))
            # An idle B's workers can only be in the way, but a table may say otherwise.
            idle = light if self.rules.payoffs.table and not draw.need else light[:1]
            for first, working, resting in product(heavy, busy, idle):
                left = iter(working)
                reply, *others = (next(left) if need else resting for need in draw.needs)
                factor = draw.worker_memory_factor
                yield Situation(levers, factor, first, reply, penalties, tuple(others))

        def users_points(situation: Situation) -> float:
            scores = points_of_all(self.rules, self.trials(situation), draw.needs, draw.urgency)
            return round(sum(scores[:-1]), 6)

        return self.played(max(every_way(), key=users_points), draw)

    def played(self, situation: Situation, draw: Draw, probability: float = 1.0) -> PossibleRound:
        trial = self.trials(situation)
        scores = points(self.rules, trial, need=draw.needs, urgency=draw.urgency)
        wasted = wasted_cores(self.rules, situation.levers, trial, draw.needs)
        return PossibleRound(situation, draw, trial, scores, wasted, probability)

    def _solve(self, levers: frozenset[str], regime: Regime, grant_chance: float) -> "SelfishPlay":
        is_crowd = self.rules.light_count > 1
        game = (SimultaneousGame if is_crowd else SequentialGame)(
            self.rules, levers, regime, trials=self.trials, grant_chance=grant_chance
        )
        # Several Bs' penalties make too many states, so those look one round ahead only.
        solution = (
            MarkovEquilibrium({(): backward_induction(game.tree(()))})
            if is_crowd
            else game.solved(self.rules.patience)
        )
        return SelfishPlay(self, game, solution, levers, regime, grant_chance)


@lru_cache(maxsize=4)
def shared_solver(rules: Rules) -> LessonSolver:
    """Each student's homework has a debrief of its own, and they all solve the same game."""
    return LessonSolver(rules)


@dataclass(frozen=True)
class SelfishPlay:
    """Nobody makes or fears a threat, but all foresee the penalties that the rules impose."""

    theory: LessonSolver
    game: SequentialGame
    solution: MarkovEquilibrium
    levers: frozenset[str]
    regime: Regime
    grant_chance: float

    @property
    def expected(self) -> dict[str, float]:
        """Points in a round."""
        payoffs = map(float, self.solution.trees[()].payoffs)
        return dict(zip((*self.theory.rules.user_seats, "LA"), payoffs, strict=True))

    def in_a_round(self, *, need: bool = True, urgent: bool = False) -> PossibleRound:
        """The likeliest way that it goes."""
        rules = self.theory.rules
        others = (need,) * (rules.light_count - 1)
        draw = Draw(need, rules.urgency if urgent else 1, self.regime.worker_memory_factor, others)
        return max(self.plays(draw), key=lambda each: each.chance)

    def wasted_share(self) -> float:
        """Of the cores, if the Bs have jobs together or not at all."""
        need = self.regime.need_chance
        busy, quiet = (self.in_a_round(need=each).wasted_cores for each in (True, False))
        return (need * busy + (1 - need) * quiet) / self.theory.rules.server_with(self.levers).cores

    def plays(self, draw: Draw, penalties: tuple[Penalty, ...] = ()) -> Iterator[PossibleRound]:
        """More than one if LA answers at random."""

        def walk(
            at: Branch, moves: tuple[Choice, ...], probability: float, is_refused: bool
        ) -> Iterator[PossibleRound]:
            if at.player is None:
                conditions = self.levers, draw.worker_memory_factor
                situation = Situation(
                    *conditions, moves[0], moves[1], penalties, moves[2:], is_refused
                )
                yield self.theory.played(situation, draw, probability)
                return
            for branch in at.branches:
                if branch.verdict == "chosen":
                    move = self.game.choice(at.player, branch.label)
                    yield from walk(branch, (*moves, move), probability, is_refused)
                elif branch.label in ("granted", "refused"):
                    own = probability * float(branch.chance or 0)
                    yield from walk(branch, moves, own, branch.label == "refused")
                elif branch.verdict == "drawn" and branch.label == _drawn(draw, at.player):
                    yield from walk(branch, moves, probability, is_refused)

        return walk(self._tree(penalties), (), 1.0, not self.grant_chance)

    def best_for_heavy(self, draw: Draw, penalties: tuple[Penalty, ...]) -> frozenset[Choice]:
        """Every move that ties for it."""
        tree = self._tree(penalties)
        turn = next((each for each in tree.branches if each.label == _drawn(draw, 0)), tree)
        best = (each.label for each in turn.branches if each.verdict in ("chosen", "tied"))
        return frozenset(self.game.choice(0, label) for label in best)

    def _tree(self, penalties: tuple[Penalty, ...]) -> Branch:
        return self.solution.trees.get(penalties) or backward_induction(self.game.tree(penalties))


def wasted_cores(
    rules: Rules, levers: frozenset[str], trial: Trial, needs: Sequence[bool]
) -> float:
    """Those that idle, are lost to swapping, or run the job of a B that has none."""
    jobs = zip((trial.heavy, *trial.lights), (True, *needs), strict=False)
    used = trial.other_cores + sum(job.cores for job, real in jobs if real)
    return max(0.0, rules.server_with(levers).cores - used)


def _drawn(draw: Draw, player: int) -> str:
    if player == 0:
        return "urgent" if draw.urgency > 1 else "calm"
    return "needs" if draw.needs[player - 1] else "idle"
