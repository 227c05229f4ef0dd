"""A span of a machine's history as a scenario, small enough for the sandbox."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from server_sim.i18n import Translate, numeral
from server_sim.i18n import phrase as _
from server_sim.machines.history import History
from server_sim.scenario import Scenario

MOST_JOBS = 24
STEPS = 500
# A user with fewer workers is typing, and not computing.
LEAST_WORKERS_OF_A_JOB = 0.25
# For a span of up to so many seconds: the seconds in a tick, and the word for that.
_TICKS = ((1800, 1, _("a second")), (2 * 86400, 60, _("a minute")), (np.inf, 3600, _("an hour")))


def scenario_of(
    history: History, names: Sequence[str], start: float, end: float, translate: Translate = str
) -> Scenario | None:
    """None if nobody computed.

    A job is a user's unbroken stretch of computing at one nice. Each user's largest are kept.
    Time with no samples is left out, since it would look idle.
    """
    history = history.between(start, end)
    if not (seconds := float(history.frames["seconds"].sum())):
        return None
    history = history.thinned(seconds / STEPS)
    tick, unit = next((tick, unit) for most, tick, unit in _TICKS if round(seconds) <= most)
    by_user = [
        sorted(_jobs(history, user, names[user], tick), key=lambda job: -job["work"])
        for user in np.unique(history.entries["user"]).tolist()
    ]
    by_user = sorted(filter(None, by_user), key=lambda jobs: -_work(jobs))
    if not by_user:
        return None
    done, half = 0.0, sum(map(_work, by_user)) / 2
    for jobs in by_user:
        for number, job in enumerate(sorted(jobs, key=lambda job: job["start"]), start=1):
            name = f"{job['user'][:70]} ({number})" if len(jobs) > 1 else job["user"]
            job.update(name=name, role="A" if done < half else "B")
        done += _work(jobs)
    taken = list(islice(filter(None, chain(*zip_longest(*by_user))), MOST_JOBS))
    title = _("A tick is %(unit)s", unit=unit)
    if len(taken) < (count := sum(map(len, by_user))):
        title = _(
            "%(taken)s of %(count)s jobs. A tick is %(unit)s",
            taken=len(taken),
            count=numeral(count),
            unit=unit,
        )
    frames, last = history.frames, history.frames[-1]
    had_fair_share = np.average(frames["has_fair_share"], weights=frames["seconds"]) > 0.5
    server = {
        "cores": round(float(last["cores"])),
        "memory_gb": round(float(last["memory_gb"]), 2),
        "scheduler": "per_user" if had_fair_share else "linux",
    }
    actors = sorted(taken, key=lambda job: job["start"])
    return Scenario.parse({"name": title.render(translate), "server": server, "actors": actors})


def _work(jobs: list[dict[str, Any]]) -> float:
    return float(sum(job["work"] for job in jobs))


def _jobs(history: History, user: int, name: str, tick: int) -> Iterator[dict[str, Any]]:
    sampled_before = np.cumsum([0, *history.frames["seconds"].tolist()])
    own = history.entries[history.entries["user"] == user]
    own = own[(own["workers"] >= LEAST_WORKERS_OF_A_JOB) & (own["cores"] > 0)]
    for entries in (
        each
        for nice in np.unique(own["nice"])
        for each in _stretches(history, own[own["nice"] == nice])
    ):
        times = history.frames[entries["frame"]]
        work = entries["cores"].astype(np.float64) * times["seconds"]
        workers = max(1, round(float(np.average(entries["workers"], weights=work))))
        yield {
            "user": name,
            "start": round(float(sampled_before[entries["frame"][0]]) / tick, 1),
            "work": max(0.01, float(f"{work.sum() / tick:.4g}")),
            "workers": workers,
            "nice": int(entries["nice"][0]),
            "worker_memory_gb": round(float(entries["memory_gb"].max()) / workers, 2),
        }


def _stretches(history: History, entries: NDArray[Any]) -> list[NDArray[Any]]:
    frames = history.frames[entries["frame"]]
    pauses = frames["start"][1:] - frames["end"][:-1]
    is_a_break = (np.diff(entries["frame"]) > 1) | (pauses > frames["seconds"][1:])
    return np.split(entries, is_a_break.nonzero()[0] + 1)
