"""A span of a machine's history as a scenario, small enough for the sandbox."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from server_sim.errors import InputError
from server_sim.i18n import Translate, numeral
from server_sim.i18n import phrase as _
from server_sim.machines.history import History
from server_sim.scenario import Scenario

MOST_JOBS = 24
STEPS = 500
# A user with fewer workers is typing, and not computing.
LEAST_WORKERS = 0.25
# For a span of up to so many seconds: the seconds in a tick, and the word for that.
_TICKS = ((1800, 1, _("a second")), (2 * 86400, 60, _("a minute")), (np.inf, 3600, _("an hour")))


def scenario_of(
    history: History, names: Sequence[str], start: float, end: float, translate: Translate = str
) -> Scenario:
    """A job is a user's unbroken stretch of computing. Each user's largest jobs are kept."""
    history = history.between(start, end).thinned((end - start) / STEPS)
    tick, unit = next((tick, unit) for most, tick, unit in _TICKS if end - start <= most)
    by_user = [
        sorted(_jobs(history, user, names[user], start, tick), key=lambda job: -job["work"])
        for user in np.unique(history.entries["user"]).tolist()
    ]
    by_user = sorted(filter(None, by_user), key=lambda jobs: -_work(jobs))
    if not by_user:
        raise InputError.because(_("nobody computed in this span"))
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
    last = history.frames[-1]
    server = {
        "cores": round(float(last["cores"])),
        "memory_gb": round(float(last["memory_gb"]), 2),
        "scheduler": "per_user" if last["has_fair_share"] > 0.5 else "linux",
    }
    actors = sorted(taken, key=lambda job: job["start"])
    return Scenario.parse({"name": title.render(translate), "server": server, "actors": actors})


def _work(jobs: list[dict[str, Any]]) -> float:
    return float(sum(job["work"] for job in jobs))


def _jobs(
    history: History, user: int, name: str, zero: float, tick: int
) -> Iterator[dict[str, Any]]:
    own = history.entries[history.entries["user"] == user]
    own = own[(own["workers"] >= LEAST_WORKERS) & (own["cores"] > 0)]
    frames = history.frames[own["frame"]]
    pauses = frames["start"][1:] - frames["end"][:-1]
    breaks = ((np.diff(own["frame"]) > 1) | (pauses > frames["seconds"][1:])).nonzero()[0] + 1
    for entries in filter(len, np.split(own, breaks)):
        times = history.frames[entries["frame"]]
        work = entries["cores"].astype(np.float64) * times["seconds"]
        workers = max(1, round(float(np.average(entries["workers"], weights=work))))
        yield {
            "user": name,
            "start": round(float(times["start"][0] - zero) / tick, 1),
            "work": max(0.01, float(f"{work.sum() / tick:.4g}")),
            "workers": workers,
            "nice": int(entries["nice"][work.argmax()]),
            "worker_memory_gb": round(float(entries["memory_gb"].max()) / workers, 2),
        }
