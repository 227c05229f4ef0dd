"""What is seen of a live game. B's job is secret until it runs, and so is what A's are worth."""

import math
from collections.abc import Sequence
from typing import Any

from server_sim.live.action_rules import rights_of, ways_to_start, workers_to_predict
from server_sim.live.allocation import Allocator, JobRequest
from server_sim.live.game import LiveGame
from server_sim.live.users import TASKS_VISIBLE, User
from server_sim.play.choices import Role
from server_sim.play.hints import Hints
from server_sim.policies import CapWithRequests, OnDemand

Json = dict[str, Any]

MAX_IN_TOP = 8


def seen_by_all(game: LiveGame) -> Json:
    game.divide()
    server, users = game.setting.server, list(game.users.values())
    facts: Json = {"autopilot": None}
    if game.live.whole_class:
        running = [user for user in users if user.run]
        facts["crowd"] = [len(running), len(users)]
        facts["totals"] = [_total(game, role, running) for role in (Role.A, Role.B)]
        users = sorted(running, key=lambda user: -user.share.workers)[:MAX_IN_TOP]
    if pilot := game.pilot:
        facts["autopilot"] = [round(pilot.price, 1), pilot.missed, pilot.jobs]
    return facts | {
        "server": [server.cores, server.memory_gb],
        "top": [_row(game, user) for user in users],
        "speed": round(game.speed, 2),
        "down_until": game.down_until,
        "levers": sorted(game.setting.levers),
        "levers_free_at": game.levers_free_at,
        "requests": list(game.requests),
        "bill": round(game.bill, 1),
        "points": {name: round(points, 1) for name, points in game.points().items()},
        "news": [tuple(each) for each in game.news],
        "over": game.is_over,
    }


class Forecasts:
    """The pace that each way to start a job would get, beside the jobs that run."""

    def __init__(self, game: LiveGame) -> None:
        self._game, self._made_at = game, -math.inf
        self._given: tuple[Allocator, tuple[JobRequest, ...]] | None = None
        self._known: dict[tuple[Role, float], list[list[float]]] = {}

    def for_user(self, user: User) -> list[list[float]]:
        game = self._game
        # In a whole class something starts at every tick, and hardly changes them.
        is_fresh = game.live.whole_class and game.tick < self._made_at + game.live.ticks_per_second
        if not (self._given and is_fresh) and (now := (game.setting, game.asked())) != self._given:
            self._given, self._made_at, self._known = now, game.tick, {}
        assert self._given is not None
        role, cap = key = user.role, game.cap_on(user)
        if key not in self._known:
            self._known[key] = [
                [workers, nice, self._pace(JobRequest(role, workers, nice, cap))]
                for workers, nice, _is_on_demand in ways_to_start(game, role)
            ]
        return self._known[key]

    def _pace(self, asked: JobRequest) -> float:
        """0 for a job that would wait in a batch queue, and -1 for one that could never start."""
        assert self._given is not None
        setting, others = self._given
        if setting.queue and not setting.can_ever_start(asked):
            return -1
        return round(pace(setting, others, asked), 1)


def seen_by(game: LiveGame, user: User, forecasts: Forecasts, hints: Hints = Hints.POINTS) -> Json:
    """Besides what all see."""
    game.divide()
    task, setting = user.task, game.setting
    extra = setting.policy_for(user.role, OnDemand)
    asking = setting.policy_for(user.role, CapWithRequests)
    waiting = list(user.queue)[: TASKS_VISIBLE - 1] if user.role == Role.A else []
    options: Sequence[Sequence[float | None]] = []
    if task and not user.run:
        blind = [[run.workers, run.nice, None] for run in ways_to_start(game, user.role)]
        options = blind if hints == Hints.NONE else forecasts.for_user(user)
    draft = task.as_a_draft() if task and options and user.role == Role.B else None
    return {
        "task": task and [task.number, round(task.work), task.points, task.due_at],
        "draft": draft and [round(draft.work), draft.points],
        "is_a_draft": bool(user.whole_task),
        "queue": [[round(each.work), each.points] for each in waiting],
        "own": _row(game, user),
        "options": options,
        "rights": {
            "kinds": rights_of(game, user),
            "extra_cores": extra and extra.cores,
            "fee": asking and asking.fee,
            "lifted_until": user.lifted_until,
        },
        "last_end": user.last_end,
        "tally": [round(game.points_of(user), 1), user.tally.finished, user.tally.missed],
        "predicting": {
            "answers": workers_to_predict(game, user),
            "given": user.prediction,
            "last": user.last_prediction,
            "score": [user.tally.right_predictions, user.tally.predictions],
        },
    }


def without_its_cap(row: Sequence[object]) -> list[object]:
    return [*row[:6], None, *row[7:]] if len(row) > 1 else list(row)


def rounded(sample: Sequence[float]) -> list[float]:
    return [round(each, 1) for each in sample]


def pace(setting: Allocator, others: Sequence[JobRequest], own: JobRequest) -> float:
    """The work that a new job would do in a tick, with every result half grown."""
    asked = (*others, own)
    shares = setting.shares(asked)
    jobs = zip((setting.job_of(each.role) for each in asked), shares, strict=True)
    used = sum(s.workers * job.worker_memory_gb + job.product_memory_gb / 2 for job, s in jobs)
    return shares[-1].cores * setting.speed_with(used)


def _total(game: LiveGame, role: Role, running: Sequence[User]) -> list[object]:
    """All the jobs of one role on the shared server, as the first five cells of a row."""
    own = [u for u in running if u.role == role and u.run and not u.run.is_on_demand]
    workers, cores = sum(u.share.workers for u in own), sum(u.share.cores for u in own)
    memory_gb = sum(user.memory_gb for user in own)
    return [role.value, round(workers), 0, round(cores * game.speed, 1), round(memory_gb)]


def _row(game: LiveGame, user: User) -> list[object]:
    """Name, workers, nice, cores, GB, percent done, cap, whether it is on demand, cores bought."""
    if not (user.run and user.task):
        return [user.name]
    is_away, share = user.run.is_on_demand, user.share
    return [
        *(user.name, round(share.workers), share.nice),
        round(share.cores * (1 if is_away else game.speed), 1),
        *(round(user.memory_gb), math.floor(100 * user.done / user.task.work)),
        None if is_away or user.cap == math.inf else round(user.cap, 1),
        is_away,
        round(user.bought_cores, 1),
    ]
