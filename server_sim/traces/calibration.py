"""Busy loops on this machine's kernel, beside what each scheduler of the engine predicts."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from statistics import fmean
from typing import Literal, NamedTuple

import psutil
from pydantic import BaseModel

from server_sim.engine.spec import Actor, Scheduler, Server
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.progress import Progress, unwatched
from server_sim.scenario import Scenario
from server_sim.simulation import simulate

SCHEDULERS = (Scheduler.LINUX, Scheduler.PER_USER)
SETTLING_SECONDS = 0.3

# The loops start when a byte comes, and end when the pipe closes. None reads it, since the kernel
# wakes readers one after another, and at nice 19 that takes many seconds.
_PARTY = """
import os, select, sys
workers, nice, *cores = map(int, sys.argv[1:])
for _ in range(workers):
    if not os.fork():
        os.sched_setaffinity(0, cores)
        os.nice(nice - os.nice(0))
        os.write(1, b".")
        select.select([0], [], [])
        closed = select.poll()
        closed.register(0, select.POLLHUP)
        while not closed.poll(0):
            sum(range(20_000))
        os._exit(0)
for _ in range(workers):
    os.wait()
"""


class Party(NamedTuple):
    workers: int
    nice: int = 0


class Mix(NamedTuple):
    """Two parties on some cores, in one login or in one each."""

    first: Party
    second: Party
    cores: int
    logins: Literal[1, 2]


MIXES = (
    Mix(Party(1), Party(1, 5), 1, 1),
    Mix(Party(1), Party(3), 1, 1),
    Mix(Party(2), Party(8), 2, 1),
    Mix(Party(1), Party(1, 19), 1, 2),
    Mix(Party(1), Party(4), 1, 2),
    Mix(Party(2), Party(8), 2, 2),
)


class Measured(BaseModel):
    """Shares are the first party's, of the CPU time that the two got together."""

    first: Party
    second: Party
    cores: int
    logins: int
    share: float
    predicted: dict[Scheduler, float]

    def gap(self, scheduler: Scheduler) -> float:
        return abs(self.share - self.predicted[scheduler])


class Calibration(BaseModel):
    """Which of the simulator's schedulers a real machine behaves like.

    Attributes:
        scheduler: The one that fits best between two logins.
        largest_gap: How far its predicted share of the CPU is from the measured one, at worst.
        scheduler_within_a_login: The one that fits best within one login.
        largest_gap_within_a_login: The same gap for that one.
        mixes: Each mix of workers and nice values that was measured.
    """

    version: Literal[1] = 1
    scheduler: Scheduler
    largest_gap: float
    scheduler_within_a_login: Scheduler
    largest_gap_within_a_login: float
    mixes: list[Measured]


def calibrate(seconds: float = 1.5, progress: Progress = unwatched) -> Calibration:
    """Runs busy loops on at most two of this Linux machine's cores, to see how it divides them.

    Args:
        seconds: How long to measure each mix of workers.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        The schedulers that fit best, and the measurements.

    Raises:
        InputError: If this is not Linux, or the process has a nice value above 0.
    """
    if sys.platform != "linux":
        raise InputError.because(_("This measures a Linux kernel. Run it on the server."))
    if os.nice(0) > 0:
        raise InputError.because(_("This needs to start at nice 0. Run it without nice."))
    mixes = [mix for mix in MIXES if mix.cores <= len(os.sched_getaffinity(0))]
    measured: list[Measured] = []
    for mix in mixes:
        progress(len(measured) / len(mixes))
        measured.append(measure(mix, seconds))
    within, between = (_best_fit([m for m in measured if m.logins == n]) for n in (1, 2))
    return Calibration(
        scheduler=between[0],
        largest_gap=between[1],
        scheduler_within_a_login=within[0],
        largest_gap_within_a_login=within[1],
        mixes=measured,
    )


def measure(mix: Mix, seconds: float) -> Measured:
    """A new session is what a login is to the scheduler: it gets an autogroup of its own."""
    cores = sorted(os.sched_getaffinity(0))[-mix.cores :]
    with ExitStack() as running:
        parties = []
        for party in (mix.first, mix.second):
            command = [sys.executable, "-I", "-S", "-c", _PARTY, *map(str, (*party, *cores))]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            started = subprocess.Popen(command, start_new_session=mix.logins == 2, **pipes)  # type: ignore[call-overload]
            parties.append((running.enter_context(started), party.workers))
        for process, workers in parties:
            if len(process.stdout.read(workers)) < workers:
                raise InputError.because(_("The busy loops could not be started."))
        for process, _workers in parties:
            os.write(process.stdin.fileno(), b".")
        loops = [psutil.Process(process.pid).children() for process, _workers in parties]
        time.sleep(SETTLING_SECONDS)
        before = list(map(_cpu_seconds, loops))
        time.sleep(seconds)
        first, second = (_cpu_seconds(each) - had for each, had in zip(loops, before, strict=True))
        for process, _workers in parties:
            process.stdin.close()
    return Measured(
        **mix._asdict(),
        share=first / (first + second or 1),
        predicted={scheduler: predicted_share(mix, scheduler) for scheduler in SCHEDULERS},
    )


def predicted_share(mix: Mix, scheduler: Scheduler) -> float:
    actors = tuple(
        Actor(name=name, work=1000, workers=party.workers, nice=party.nice)
        for name, party in (("first", mix.first), ("second", mix.second))
    )
    server = Server(cores=mix.cores, scheduler=scheduler)
    first, second = simulate(Scenario(server=server, actors=actors, ticks=1)).actors
    return first.fraction_done / (first.fraction_done + second.fraction_done)


def _cpu_seconds(loops: Sequence[psutil.Process]) -> float:
    """psutil's figure is in hundredths of a second, which a loop at nice 19 hardly gets."""
    # As clock_getcpuclockid(3) makes the id of a process's clock.
    return sum(time.clock_gettime(~loop.pid << 3 | 2) for loop in loops)


def _best_fit(measured: Sequence[Measured]) -> tuple[Scheduler, float]:
    best = min(SCHEDULERS, key=lambda scheduler: fmean(each.gap(scheduler) for each in measured))
    return best, max(each.gap(best) for each in measured)
