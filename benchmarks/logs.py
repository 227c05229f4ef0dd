"""Replaying logs, beside release 0.1.0: `python -m benchmarks.logs KTH.swf [OTHER LOG ...]`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.earlier import FIRST_RELEASE, ROOT, checkout
from server_sim import Server
from server_sim.policies import BatchQueue
from server_sim.traces import read_log, replay

MILLION = 1_000_000
QUEUE = """
import sys, time
from server_sim.traces import read_log, replay
log = read_log(sys.argv[1])
began = time.perf_counter()
replay(log, {"cores": log.account.cores}, [{"kind": "batch_queue", "backfill": sys.argv[2]}])
print(time.perf_counter() - began)
"""


def seconds(call, repeats=5):
    times = []
    for _repeat in range(repeats):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return median(times)


def whole_process(folder, *words, **environment):
    """Its output, its seconds from start to end, and its peak memory in MB."""
    began = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(folder)} | environment
    command = [sys.executable, *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder, env=environment) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def advice(title, folders, path, repeats=1, **environment):
    """The command in each of the `folders`, and then for a queue. Times are medians."""
    # The first release has one model, and no flag for it.
    ways = [(each, ["--model", "sharing"] * (each == ROOT)) for each in folders]
    ways.append((ROOT, ["--model", "queue"]))
    words = ("-m", "games.cli", "replay", "--json", path)
    runs = [
        [whole_process(folder, *words, *flags, **environment) for folder, flags in ways]
        for _run in range(repeats)
    ]
    for (_folder, flags), own in zip(ways, zip(*runs, strict=True), strict=True):
        settings = sum(len(policy["tried"]) for policy in json.loads(own[0][0])["policies"])
        print(
            f"{title}, {flags[-1] if flags else FIRST_RELEASE}: {settings} settings in "
            f"{median(run[1] for run in own):.1f} s, {own[0][2]:.0f} MB",
            flush=True,
        )


def through_a_queue(log):
    server = Server(cores=log.account.cores)
    for title, own, settings in (
        ("EASY", log, {}),
        ("EASY, exact requests", replace(log, requested_time=log.runtime), {}),
        ("no backfilling", log, {"backfill": "none"}),
        ("EASY, shortest first", log, {"order": "shortest"}),
        ("EASY, fair share", log, {"order": "fair_share"}),
        ("no backfilling, fair share", log, {"order": "fair_share", "backfill": "none"}),
    ):
        once = partial(replay, own, server, [BatchQueue(**settings)])
        ended = once()
        print(
            f"{title}: mean wait {ended.wait.mean():,.0f} s, bounded slowdown "
            f"{ended.bounded_slowdown.mean():,.1f}, in {seconds(once):.3f} s"
        )


def repeat_to_a_million(swf, target):
    lines = swf.read_text().splitlines()
    jobs = [line.split() for line in lines if not line.startswith(";")]
    span = int(jobs[-1][1]) + 1
    with target.open("w") as file:
        file.writelines(f"{line}\n" for line in lines if line.startswith(";"))
        for number in range(MILLION):
            turn, (_job, submit, *rest) = number // len(jobs), jobs[number % len(jobs)]
            file.write(f"{number + 1} {int(submit) + turn * span} {' '.join(rest)}\n")


def main():
    kth, *others = (Path(each).resolve() for each in sys.argv[1:] or sys.exit(__doc__))
    log = read_log(kth)
    print(f"reading: {seconds(partial(read_log, kth)):.3f} s")
    for scheduler in ("linux", "per_user"):
        server = Server(cores=log.account.cores, scheduler=scheduler)
        print(f"one replay, {scheduler}: {seconds(partial(replay, log, server)):.3f} s")
    through_a_queue(log)
    with tempfile.TemporaryDirectory() as scratch, checkout(FIRST_RELEASE) as earlier:
        both = (earlier, ROOT)
        advice("the advice, compiling first", both, kth, NUMBA_CACHE_DIR=scratch)
        for path in (kth, *others):
            advice(f"the advice, {path.name}", both, path, repeats=5)
        repeat_to_a_million(kth, million := Path(scratch) / "million.swf")
        for backfill in ("easy", "none"):
            output, total, megabytes = whole_process(ROOT, "-c", QUEUE, million, backfill)
            print(
                f"a million jobs, backfill {backfill}: replayed in {float(output):.1f} s; "
                f"{total:.1f} s and {megabytes:.0f} MB with starting and reading"
            )
        advice("a million jobs, the advice", both, million)


if __name__ == "__main__":
    main()
