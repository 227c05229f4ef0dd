"""The times that `advise` predicts, beside real busy loops: `python -m benchmarks.worker_advice`.

It needs root, to be several users, and a quiet machine. Some mixes run in a scratch cgroup, in
which the kernel has no autogroups, and so nice works between users.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.busy_loops import busy, unused_uids
from tests.support.server import COMMAND

CORE_SECONDS = 8
# Each worker computes for an equal part of the CPU time.
_JOB = """
import os, sys, time
workers, nice, seconds = map(int, sys.argv[1:])
os.nice(nice)
for _ in range(workers):
    if not os.fork():
        while time.process_time() < seconds / workers:
            sum(range(10_000))
        os._exit(0)
for _ in range(workers):
    os.wait()
"""


class Mix(NamedTuple):
    """Each other user has a login, and so many workers for each core, at a nice."""

    others: list[tuple[float, int]]
    nice_works: bool = False
    is_pinned: bool = False
    quota: float | None = None


MIXES = {
    "idle": Mix([]),
    "half busy": Mix([(0.5, 0)]),
    "autogroups, one with 4 a core": Mix([(4, 0)]),
    "autogroups, one at nice 19": Mix([(2, 19)]),
    "autogroups, three users": Mix([(1, 0), (2, 0), (3, 5)]),
    "nice works, half busy": Mix([(0.5, 0)], nice_works=True),
    "nice works, one with 4 a core": Mix([(4, 0)], nice_works=True),
    "nice works, one at nice 19": Mix([(2, 19)], nice_works=True),
    "nice works, three users": Mix([(1, 0), (1, 5), (2, 10)], nice_works=True),
    "all pinned to one core": Mix([(1.5, 0)], nice_works=True, is_pinned=True),
    "a quota of half a core": Mix([], nice_works=True, quota=0.5),
}


@contextmanager
def in_a_cgroup(quota):
    is_version_1 = (top := Path("/sys/fs/cgroup/cpu")).exists()
    group = (top if is_version_1 else top.parent) / f"server-sim-benchmark-{os.getpid()}"
    group.mkdir()
    try:
        if quota:
            limit = group / ("cpu.cfs_quota_us" if is_version_1 else "cpu.max")
            limit.write_text(str(round(100_000 * quota)))
        (group / "cgroup.procs").write_text(str(os.getpid()))
        yield
    finally:
        (group.parent / "cgroup.procs").write_text(str(os.getpid()))
        while (group / "cgroup.procs").read_text():
            time.sleep(0.1)
        group.rmdir()


def gaps_in(mix):
    """For the advised choice, and for the greedy one if there is one."""
    cores = os.sched_getaffinity(0)
    with ExitStack() as running:
        if mix.nice_works:
            running.enter_context(in_a_cgroup(mix.quota))
        if mix.is_pinned:
            os.sched_setaffinity(0, {min(cores)})
            running.callback(os.sched_setaffinity, 0, cores)
        for (each, nice), uid in zip(mix.others, unused_uids(len(mix.others)), strict=True):
            running.enter_context(busy(round(each * len(cores)), uid, nice))
        words = ["advise", "--core-hours", str(CORE_SECONDS / 3600), "--json"]
        advice = json.loads(subprocess.check_output([*COMMAND, *words]))
        for choice in filter(None, (advice, advice["greedy"])):
            job = map(str, (choice["workers"], choice["nice"], CORE_SECONDS))
            began_at = time.perf_counter()
            subprocess.run([sys.executable, "-I", "-S", "-c", _JOB, *job], check=True)
            real, predicted = time.perf_counter() - began_at, 60 * choice["minutes"]
            yield (
                f"{choice['workers']} at nice {choice['nice']}: predicted {predicted:.1f} s, "
                f"took {real:.1f} s ({predicted / real - 1:+.0%})"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    for _repeat in range(parser.parse_args().repeats):
        for title, mix in MIXES.items():
            print(f"{title}: {'; '.join(gaps_in(mix))}", flush=True)


if __name__ == "__main__":
    main()
