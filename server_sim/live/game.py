"""A live server, a tick at a time. Each user runs one job at most, and cannot renice it."""

import math
from collections import deque
from typing import NamedTuple

from server_sim.engine.limits import Penalty
from server_sim.engine.spec import WhenMemoryIsFull
from server_sim.live import arrivals
from server_sim.live.actions import role_of_user, user_name
from server_sim.live.allocation import Allocator, AllocatorCache, JobRequest
from server_sim.live.autopilot import AutopilotController
from server_sim.live.penalties import PenaltyTracker
from server_sim.live.queueing import QueueMemory
from server_sim.live.users import User
from server_sim.play.choices import Role
from server_sim.policies import Autopilot, CapWithRequests, EscalatingPenalty

NEWS_KEPT = 6
SAMPLES_KEPT = 160
# A class that is smaller is filled up with bots, since no one user must matter much.
MIN_GROUPS = 4


class Event(NamedTuple):
    """What everyone on the server can tell has happened."""

    tick: int
    kind: str
    user: str
    about: str | float = ""


class LiveGame:
    """Nothing happens in it until it is opened. `acting` has what its users can do to it."""

    def __init__(self, settings: AllocatorCache, seed: int, group: int = 0) -> None:
        self.rules = rules = settings.rules
        assert rules.live is not None
        self.live, self.seed, self.group = rules.live, seed, group
        self.tick = self.groups = self.down_until = self.levers_free_at = 0
        self.opened_at: int | None = None
        self.is_over = False
        self.users: dict[str, User] = {}
        self.setting: Allocator = settings.under(rules.first_levers, 1)
        self.speed, self.bill = 1.0, 0.0
        self.pilot: AutopilotController | None = None
        self.requests: dict[str, int] = {}
        self.penalties: dict[str, Penalty] = {}
        self.news: deque[Event] = deque(maxlen=NEWS_KEPT)
        self.layers = ("A", "B") if self.live.whole_class else rules.user_seats
        # For each of the latest ticks: the cores of each layer, and then its memory.
        self.samples: deque[list[float]] = deque(maxlen=SAMPLES_KEPT)
        self._settings, self._watches, self._shares_hold_until = settings, PenaltyTracker(), 0.0
        self._queue = QueueMemory()
        self._may_have_a_queue = any(lever.policy.makes_jobs_wait() for lever in rules.levers)
        self._running: list[tuple[User, int]] = []

    def open(self, groups: int) -> None:
        """Again when a class grows."""
        is_shared = self.live.whole_class
        groups = max(groups, MIN_GROUPS) if is_shared else 1
        for group in range(self.groups + 1, groups + 1):
            for seat in self.rules.user_seats:
                self._add(user_name(seat, group if is_shared else None))
        self.groups = max(self.groups, groups)
        self.opened_at = self.tick if self.opened_at is None else self.opened_at
        self.set_levers(self.setting.levers)

    def set_levers(self, levers: frozenset[str]) -> None:
        before, self.setting = self.setting, self._settings.under(levers, self.groups)
        if self.setting.queue and not _only_the_queue_differs(self.setting, before):
            # The running jobs may no longer fit, so all line up anew. They keep their progress.
            for user in self.users.values():
                user.holds_cores = False
        self._watches.follow(self.setting, list(self.users), self.tick)
        autopilot = self.setting.policy_for(Role.B, Autopilot)
        if autopilot != (self.pilot and self.pilot.policy):
            period, work = self.rules.ticks, self.rules.light.work
            self.pilot = AutopilotController(autopilot, period, work) if autopilot else None
        self.requests = {
            name: tick
            for name, tick in self.requests.items()
            if self.setting.policy_for(self.users[name].role, CapWithRequests)
        }
        self.divide_anew()

    def tell(self, kind: str, user: str, about: str | float = "") -> None:
        self.news.append(Event(self.tick, kind, user, about))

    def divide_anew(self) -> None:
        self._shares_hold_until = -math.inf

    def let_rules_see(self) -> None:
        """Before every action. Otherwise penalties and queues would act when a screen looked."""
        if self._watches or self._may_have_a_queue:
            self.divide()

    def advance(self) -> None:
        """One tick."""
        if self.is_over:
            return
        self.divide()
        self.speed = 0.0 if self.tick < self.down_until else self._memory_speed()
        layers = len(self.layers)
        sample = [0.0] * (2 * layers)
        for user, layer in self._running:
            assert user.run is not None
            if user.run.is_on_demand:
                user.done += user.share.cores
            else:
                self._buy_for(user)
                user.done += user.share.cores * self.speed + user.bought_cores
                sample[layer] += user.share.cores * self.speed
                sample[layers + layer] += user.memory_gb
        self.samples.append(sample)
        self.bill += bool(self.users) * self.setting.price / self.rules.ticks
        self.tick += 1
        for user in self.users.values():
            self._look_after(user)
        for name in [n for n, at in self.requests.items() if self.tick >= at + self.rules.ticks]:
            del self.requests[name]
        self.is_over = self.tick >= self.live.last_tick

    def divide(self) -> None:
        """Brings the shares up to date, if anything that they depend on has changed."""
        if self.tick < self._shares_hold_until:
            return
        running = [user for user in self.users.values() if user.run]
        self._running = [(user, self._layer_of(user)) for user in running]
        here = [user for user in running if user.run and not user.run.is_on_demand]
        for user in here:
            user.cap = self._cap_to_be_lifted(user)
        lifts = (u.lifted_until for u in here if u.lifted_until > self.tick)
        self._shares_hold_until = min(self._watch(here), *lifts, math.inf)
        for user, share in zip(here, self.setting.shares(self.asked()), strict=True):
            user.share = share
        for user in running:
            self._weigh(user)
        if self._may_have_a_queue:
            self._queue.note_shares(self.users.values(), self.tick, self.setting)

    def asked(self) -> tuple[JobRequest, ...]:
        return tuple(
            JobRequest(
                user.role,
                user.run.workers,
                user.run.nice,
                user.cap,
                self._queue.place_of(user, self.tick, self.setting),
            )
            for user, _layer in self._running
            if user.run and not user.run.is_on_demand
        )

    def cap_on(self, user: User) -> float:
        """What a job that this user started now would be held to."""
        penalty = self.penalties.get(user.name)
        limit = self.setting.policy_for(user.role, EscalatingPenalty)
        caps = (each.cores for each in (penalty, limit) if each)
        return min(self._cap_to_be_lifted(user), *caps, math.inf)

    def points_of(self, user: User) -> float:
        """At the end, a long job counts as far as it has come."""
        task = user.task
        has_credit = self.is_over and task and task.due_at is None
        return user.tally.points + (
            task.points * user.done / task.work if task and has_credit else 0
        )

    def points(self) -> dict[str, float]:
        """By seat, or in a class the mean of each role. LA gets the users' mean, less the bill."""
        each = [(self.layers[self._layer_of(u)], self.points_of(u)) for u in self.users.values()]
        by_layer = {
            layer: sum(own) / len(own)
            for layer in self.layers
            if (own := [points for name, points in each if name == layer])
        }
        mean = sum(points for _layer, points in each) / len(each) if each else 0
        return by_layer | {"LA": mean - self.bill}

    def _add(self, name: str) -> None:
        role = role_of_user(name)
        if role == Role.A:
            coming = arrivals.heavy_tasks(self.rules, self.seed)
        else:
            tasks = arrivals.light_tasks(self.rules, self.live, self.seed, f"{self.group} {name}")
            coming = (task for task in tasks if task.comes_at >= self.tick)
        self.users[name] = user = User(name, role, coming, self.tick)
        user.take_next(self.tick)

    def _buy_for(self, user: User) -> None:
        user.bought_cores = 0.0
        if self.pilot:
            user.bought_cores = self.pilot.cores_for(user, self.tick, user.share.cores * self.speed)
            self.bill += user.bought_cores * self.pilot.cost_of_work / self.groups

    def _layer_of(self, user: User) -> int:
        return int(user.role == Role.B) if self.live.whole_class else self.layers.index(user.name)

    def _cap_to_be_lifted(self, user: User) -> float:
        policy = self.setting.policy_for(user.role, CapWithRequests)
        return policy.cores if policy and user.lifted_until <= self.tick else math.inf

    def _watch(self, here: list[User]) -> float:
        """Lowers the caps of those under a penalty, and returns until when that holds."""
        before, self.penalties = self.penalties, {}
        if not self._watches:
            return math.inf
        uncapped = tuple(each._replace(cap=math.inf) for each in self.asked())
        shares = zip(here, self.setting.shares(uncapped), strict=True)
        caps, until = self._watches.caps(self.tick, {u.name: share.workers for u, share in shares})
        for user in here:
            user.cap = min(user.cap, caps[user.name])
        self.penalties = {p.user: p for p in self._watches.penalties(self.tick) if p.tier}
        for name, penalty in self.penalties.items():
            if name not in before or penalty.cores < before[name].cores:
                self.tell("penalised", name, round(penalty.cores, 1))
        # A penalty may also be lifted while its user runs nothing.
        return min(until, self.tick + self.live.ticks_per_second) if self.penalties else until

    def _weigh(self, user: User) -> None:
        assert user.run is not None
        assert user.task is not None
        if not user.run.is_on_demand:
            job, part = self.setting.job_of(user.role), user.done / user.task.work
            user.memory_gb = (
                user.share.workers * job.worker_memory_gb + part * job.product_memory_gb
            )

    def _memory_speed(self) -> float:
        setting = self.setting
        kills = setting.server.when_memory_is_full == WhenMemoryIsFull.KILL
        while True:
            used = sum(user.memory_gb for user, _layer in self._running)
            if not (kills and setting.is_over_memory(used)):
                return setting.speed_with(used)
            largest = max((user for user, _layer in self._running), key=lambda u: u.memory_gb)
            largest.stop(self.tick, "out_of_memory")
            self.tell("out_of_memory", largest.name)
            self.divide_anew()
            self.divide()

    def _look_after(self, user: User) -> None:
        task = user.task
        if task and user.run and user.done >= task.work * (1 - 1e-9):
            user.tally.points += task.points
            # A draft earns its points, but does not count as a deadline that was met.
            how = "drafted" if user.whole_task else "finished"
            user.tally.finished += how == "finished"
            user.tally.drafts += how == "drafted"
            self.tell(how, user.name, task.points)
            self.end_task(user, how)
        elif task and task.due_at is not None and self.tick >= task.due_at:
            # Nobody else knows of a job that was never started.
            if user.run:
                self.tell("missed", user.name)
            self.end_task(user, "missed")
        elif user.run:
            self._weigh(user)
        if user.task is None:
            user.take_next(self.tick)

    def end_task(self, user: User, how: str) -> None:
        if user.run:
            self.divide_anew()
            # It knows only of jobs that were started, and answers for none that B gives up.
            if self.pilot and user.role == Role.B and how != "given_up":
                self.pilot.note(was_missed=how == "missed")
        user.tally.missed += how != "finished" and user.role == Role.B
        user.stop(self.tick, how)
        user.task = None


def _only_the_queue_differs(new: Allocator, old: Allocator) -> bool:
    return set(new.policies) ^ set(old.policies) <= {new.queue, old.queue}
