"""The generated fleet as files, to try the lab on and to show what it reads."""

from datetime import UTC, datetime, timedelta

from server_sim.labs.acela.data import fleet
from server_sim.labs.acela.data.tasks import Tasks
from server_sim.labs.outcome import seeded_rng

_FIRST_NIGHT = datetime(2026, 1, 5, 2, tzinfo=UTC)
_KNOWN_BEFOREHAND = "server,type,hardware,versions behind,repairs"


def history_file(nights: int = 20) -> bytes:
    done = fleet.history(1, nights)
    times = (_FIRST_NIGHT + timedelta(seconds=each) for each in done.time)
    rows = (
        f"{time:%Y-%m-%d %H:%M},{_cells(done, at)},{done.duration[at]:.0f}"
        for at, time in enumerate(times)
    )
    return "\n".join([f"time,{_KNOWN_BEFOREHAND},duration (s)", *rows, ""]).encode()


def pending_file() -> bytes:
    due = fleet.upgrades(1, 30, seeded_rng("test", 1))
    rows = (f"U{at + 1:03},{_cells(due, at)},{due.priority[at]:.0f}" for at in range(len(due)))
    return "\n".join([f"id,{_KNOWN_BEFOREHAND},priority", *rows, ""]).encode()


def _cells(tasks: Tasks, at: int) -> str:
    labels, numbers = tasks.labels.values(), tasks.numbers.values()
    return ",".join(
        [tasks.server[at], *(own[at] for own in labels), *(f"{own[at]:.0f}" for own in numbers)]
    )
