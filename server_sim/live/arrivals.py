"""The random jobs that arrive for each user. Nobody's actions change them."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from server_sim.play.live_rules import LiveRules
from server_sim.play.rules import Rules

# The shares of a job's work and points that a draft has. Stored logs are replayed with them.
DRAFT_WORK = 1 / 3
DRAFT_POINTS = 0.3


class Task(NamedTuple):
    """A's are all there from the start, and have no deadline."""

    number: int
    work: float
    points: float
    comes_at: int = 0
    due_at: int | None = None

    def as_a_draft(self) -> "Task":
        """What B can settle for when the whole job would be late."""
        return self._replace(
            work=self.work * DRAFT_WORK, points=round(self.points * DRAFT_POINTS, 1)
        )


def heavy_tasks(rules: Rules, seed: int) -> Iterator[Task]:
    """The same queue for every A, so that scores compare."""
    uniform = Random(f"{seed} A").random
    for number in count(1):
        work = rules.heavy.drawn(uniform).work
        times = rules.urgency if uniform() < rules.urgent_chance else 1
        points = times * rules.payoffs.full_points * work / rules.work_for_par
        yield Task(number, work, round(points, 1))


def light_tasks(rules: Rules, live: LiveRules, seed: int, who: str) -> list[Task]:
    """Every B gets the same jobs and gaps, but in an order of its own.

    Otherwise one group's screen would tell the next when its B has a job.
    """
    uniform, drawn, ticks = Random(f"{seed} B"), list[tuple[int, float]](), 0
    while True:
        gap = round(live.mean_gap * uniform.uniform(0.2, 1.8))
        # Even the shortest game has a job for B.
        gap = gap if drawn else max(0, min(gap, live.last_tick - live.deadline))
        if (ticks := ticks + gap + live.deadline) > live.last_tick:
            break
        drawn.append((gap, rules.light.drawn(uniform.random).work))
    Random(f"{seed} {who}").shuffle(drawn)
    tasks, now = list[Task](), 0
    for number, (gap, work) in enumerate(drawn, start=1):
        comes_at, now = now + gap, now + gap + live.deadline
        tasks.append(Task(number, work, rules.payoffs.full_points, comes_at, now))
    return tasks
