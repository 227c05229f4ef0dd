"""Bots for a live game. They see what a student in their seat would, and take a moment to react."""

from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random
from statistics import fmean

from server_sim.errors import RefusedError
from server_sim.live import action_rules
from server_sim.live.actions import ActionKind, LiveAction, LogEntry
from server_sim.live.allocation import JobRequest
from server_sim.live.game import LiveGame
from server_sim.live.users import Run, User
from server_sim.live.visibility import pace
from server_sim.play.bots import Lineup
from server_sim.play.choices import Role
from server_sim.policies import EscalatingPenalty, OnDemand

RECIPROCAL = ("tit_for_tat", "forgiving", "trigger", "grim")
SECONDS_TO_REACT = 1.5
# How much quicker a job must be if it were begun anew.
WORTH_A_RESTART = 1.15
TEMPTATION_IN_A_CROWD = 0.15
# The periods for which a shutdown is remembered.
MEMORY_PERIODS = 1.5
_SUFFERING = ("missed", "drafted", "shut_down")


def bot_actions(
    game: LiveGame,
    lineup: Lineup,
    people: Collection[str] = (),
    has_time: Callable[[], bool] = lambda: True,
) -> Iterator[LogEntry]:
    """Now, for every user but `people`. Each looks up once a second, at a moment of its own."""
    if not game.users or game.is_over:
        return
    game.divide()
    beat, others = game.live.ticks_per_second, game.asked()
    for at, name in enumerate([*game.users, Role.LA.value]):
        if name in people or (game.tick + at) % beat or not has_time():
            continue
        if name == Role.LA:
            action = _administer(game, lineup.la) if game.rules.switches or game.requests else None
        else:
            user = game.users[name]
            action = _Bot(game, user, lineup.bot(user.role).key, others).action()
        try:
            if action:
                action_rules.check(game, name, action)
                yield LogEntry(game.tick, name, action)
        except RefusedError:
            continue


class _Bot:
    def __init__(
        self, game: LiveGame, user: User, style: str, running: Sequence[JobRequest]
    ) -> None:
        self._game, self._user, self._style, self._others = game, user, style, running

    def action(self) -> LiveAction | None:
        game, user = self._game, self._user
        has_looked = game.tick >= user.since + SECONDS_TO_REACT * game.live.ticks_per_second
        if user.task is None or not has_looked:
            return None
        if user.run and not user.share.workers and not action_rules.fits(game, user, user.run):
            return self._do(ActionKind.KILL)  # A queue has come, and can never start it.
        if user.role == Role.A:
            return self._go_on(user.run) if user.run else self._start(self._heavy_run())
        its_pace = user.share.cores * game.speed + user.bought_cores
        return self._despair(its_pace) if user.run else self._light_start()

    def _do(self, kind: ActionKind, **more: int) -> LiveAction:
        assert self._user.task is not None
        return LiveAction(kind=kind, number=self._user.task.number, **more)

    def _start(self, run: Run) -> LiveAction:
        return self._do(ActionKind.START, workers=run.workers, nice=run.nice)

    def _ways(self) -> list[Run]:
        """Where memory refuses a job, only those that fit."""
        ways = action_rules.ways_to_start(self._game, self._user.role)
        return [run for run in ways if action_rules.fits(self._game, self._user, run)] or ways[:1]

    def _pace(self, run: Run, others: Sequence[JobRequest], *, in_the_end: bool = False) -> float:
        game, role = self._game, self._user.role
        cap, penalty = game.cap_on(self._user), game.setting.policy_for(role, EscalatingPenalty)
        if penalty and in_the_end:
            cap = penalty.cores * (penalty.tiers[-1] if run.workers > penalty.cores else 1)
        return pace(game.setting, others, JobRequest(role, run.workers, run.nice, cap))

    def _heavy_run(self) -> Run:
        game, ways = self._game, self._ways()
        usual = game.rules.heavy.workers
        rng = Random(f"{game.seed} {game.group} {self._user.name} {game.tick}")
        if self._style == "random":
            return rng.choice(ways)
        if self._style == "greedy":
            return min(ways, key=lambda run: (-run.workers, run.nice))
        was_stopped = 0 < game.down_until > game.tick - MEMORY_PERIODS * game.rules.ticks
        is_provoked = any(e.workers > game.setting.job_of(e.role).workers for e in self._others)
        is_provoked |= game.live.whole_class and rng.random() < TEMPTATION_IN_A_CROWD
        if (
            self._style == "modest"
            or was_stopped
            or (self._style in RECIPROCAL and not is_provoked)
        ):
            return min(ways, key=lambda run: (abs(run.workers - usual), -run.nice))
        return self._best(ways, self._others)[0]

    def _best(self, ways: list[Run], others: Sequence[JobRequest]) -> tuple[Run, float]:
        """Also its pace. In a group, B is taken to have a job for half of the time."""
        game, payoffs = self._game, self._game.rules.payoffs

        def expected(run: Run) -> float:
            if game.live.whole_class:
                return self._pace(run, others, in_the_end=True)
            cases = ((), (self._reply_to(run),))
            return fmean(self._pace(run, case, in_the_end=True) for case in cases)

        paces = {run: expected(run) for run in ways}
        worth = {
            run: (payoffs.full_points - payoffs.charge * run.workers) * paces[run] for run in ways
        }
        best = max(ways, key=lambda run: round(worth[run], 6))
        return best, paces[best]

    def _reply_to(self, run: Run) -> JobRequest:
        """The fewest workers with which B would meet a deadline, or else its usual."""
        game, heavy = self._game, (JobRequest(Role.A, run.workers, run.nice),)
        ticks = game.live.deadline - SECONDS_TO_REACT * game.live.ticks_per_second
        replies = (
            JobRequest(Role.B, *each[:2]) for each in action_rules.ways_to_start(game, Role.B)
        )
        enough = (
            b for b in replies if pace(game.setting, heavy, b) * ticks >= game.rules.light.work
        )
        return next(enough, JobRequest(Role.B, game.rules.light.workers, 0))

    def _go_on(self, run: Run) -> LiveAction | None:
        """Asks for more when it is worth the fee, and starts anew when a rule has made that pay."""
        game, user = self._game, self._user
        assert user.task is not None
        left = user.task.work - user.done
        is_urgent = user.task.points > 1.5 * game.rules.payoffs.full_points
        may_ask = ActionKind.ASK in action_rules.rights_of(game, user) and run.workers > user.cap
        if may_ask and is_urgent and left > user.task.work / 2:
            # Not again at once, if it was refused.
            return (
                None
                if any(each.kind == "refuse" for each in game.news)
                else self._do(ActionKind.ASK)
            )
        if self._style != "best_response" or user.name not in game.penalties:
            return None
        best, its_pace = self._best(self._ways(), ())
        now = self._best([run], ())[1]
        is_quicker = its_pace * left > WORTH_A_RESTART * now * user.task.work
        return self._do(ActionKind.KILL) if best != run and is_quicker else None

    def _light_start(self) -> LiveAction | None:
        game, user = self._game, self._user
        ways = self._ways()
        if self._style in ("greedy", "random"):
            return self._start(self._heavy_run())
        if self._style == "modest":
            ways = [run for run in ways if run.workers <= game.rules.light.workers] or ways[:1]
        needed = self._needed()
        if enough := [run for run in ways if self._pace(run, self._others) >= 1.05 * needed]:
            return self._start(enough[0])
        if game.pilot and (to_be_helped := [run for run in ways if run.workers >= needed]):
            return self._start(to_be_helped[0])
        extra = game.setting.policy_for(user.role, OnDemand)
        if extra and extra.cores >= needed:
            return self._do(ActionKind.ON_DEMAND)
        if retaliation := self._despair(0):
            return retaliation
        # It tries all the same, which is how LA comes to see that something is wrong.
        usual = min(ways, key=lambda run: abs(run.workers - game.rules.light.workers))
        return None if user.last_end and user.last_end[1] == "killed" else self._start(usual)

    def _needed(self) -> float:
        game, task = self._game, self._user.task
        assert task is not None
        assert task.due_at is not None
        ticks = task.due_at - max(game.tick, game.down_until)
        return (task.work - self._user.done) / max(ticks, 1e-9)

    def _despair(self, its_pace: float) -> LiveAction | None:
        """With no hope left, it stops the server, if the last job was lost too."""
        user = self._user
        is_fed_up = self._style != "modest" and user.last_end and user.last_end[1] == "missed"
        may = ActionKind.SHUT_DOWN in action_rules.rights_of(self._game, user)
        return (
            self._do(ActionKind.SHUT_DOWN)
            if may and is_fed_up and its_pace < self._needed() / 2
            else None
        )


def _administer(game: LiveGame, style: str) -> LiveAction | None:
    """Tries the next rule when B has suffered, and after a while saves its price again."""
    beat = game.live.ticks_per_second
    for name, asked_at in game.requests.items():
        if game.tick >= asked_at + SECONDS_TO_REACT * beat:
            is_quiet = not any(each.role == Role.B for each in game.asked())
            kind = ActionKind.GRANT if is_quiet and style != "strict" else ActionKind.REFUSE
            return LiveAction(kind=kind, target=name)
    limits = [each for each in game.rules.switches if not each.is_on_at_first]
    on = [each.key for each in limits if each.key in game.setting.levers]
    off = [each.key for each in limits if each.key not in on and not _has_rival(game, each.key)]
    if style == "hands_off":
        return None
    if style == "strict":
        return LiveAction(kind=ActionKind.SWITCH_ON, target=off[0]) if off else None
    changed_at = game.levers_free_at - game.live.lever_pause
    rested = game.tick - max(changed_at, 0)
    suffered = (each for each in game.news if each.kind in _SUFFERING)
    if off and rested > game.rules.ticks / 2 and any(each.tick > changed_at for each in suffered):
        rng = Random(f"{game.seed} {game.group} {game.tick // game.rules.ticks}")
        return LiveAction(kind=ActionKind.SWITCH_ON, target=rng.choice(off))
    if on and rested > (2.5 if len(on) == 1 else 0.5) * game.rules.ticks:
        return LiveAction(kind=ActionKind.SWITCH_OFF, target=on[0])
    return None


def _has_rival(game: LiveGame, key: str) -> bool:
    levers = game.setting.levers
    return not levers <= game.rules.with_lever(levers, key)
