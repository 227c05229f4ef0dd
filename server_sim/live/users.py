"""Where one user of a live game stands."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from server_sim.live.allocation import Share
from server_sim.live.arrivals import Task
from server_sim.play.choices import Role

TASKS_VISIBLE = 3


class Run(NamedTuple):
    workers: int
    nice: int
    is_on_demand: bool = False


@dataclass
class Tally:
    """`points` are those of finished jobs, less what workers and requests have cost."""

    points: float = 0.0
    finished: int = 0
    missed: int = 0
    work: float = 0.0
    lost_work: float = 0.0
    shutdowns: int = 0
    drafts: int = 0
    predictions: int = 0
    right_predictions: int = 0


@dataclass(eq=False)
class User:
    """`task` is the job at hand, running or not. `since` is when that last changed."""

    name: str
    role: Role
    coming: Iterator[Task]
    joined_at: int
    queue: deque[Task] = field(default_factory=deque)
    task: Task | None = None
    # The whole job, while `task` is a draft of it.
    whole_task: Task | None = None
    run: Run | None = None
    share: Share = Share(0, 0, 0)  # noqa: RUF009
    cap: float = math.inf
    # Whether a batch queue has started the job.
    holds_cores: bool = False
    bought_cores: float = 0.0
    done: float = 0.0
    memory_gb: float = 0.0
    since: int = 0
    lifted_until: int = 0
    may_ask_at: int = 0
    last_end: tuple[int, str] | None = None
    # The workers that this user expects the other to start next.
    prediction: int | None = None
    # The latest that has been settled: the workers predicted, and those started.
    last_prediction: tuple[int, int] | None = None
    tally: Tally = field(default_factory=Tally)

    def take_next(self, tick: int) -> bool:
        """If there is a job to be taken by now."""
        self.queue.extend(islice(self.coming, TASKS_VISIBLE + 1 - len(self.queue)))
        if self.task or not self.queue or self.queue[0].comes_at > tick:
            return False
        self.task, self.since = self.queue.popleft(), tick
        return True

    def stop(self, tick: int, how: str) -> None:
        """Any progress is lost, unless the job has finished."""
        assert self.task is not None
        if how in ("finished", "drafted"):
            self.tally.work += self.task.work
        else:
            self.tally.lost_work += self.done
        self.run, self.share, self.done, self.memory_gb = None, Share(0, 0, 0), 0.0, 0.0
        self.bought_cores, self.holds_cores = 0.0, False
        self.task, self.whole_task = self.whole_task or self.task, None
        self.since, self.last_end = tick, (self.task.number, how)
