"""What sampling costs, and how soon the commands answer: `python -m benchmarks.sampling`."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from statistics import median

import psutil

from benchmarks.hall import embedded
from tests.support.busy_loops import busy
from tests.support.server import COMMAND, clean_environment

PROCESSES, SECONDS = 2000, 60
# Forks of one process that holds 50 MB, so that each is large enough to have its memory measured.
# Some of them compute for 10 ms in every four seconds, which shows in each sample.
_CROWD = """
import os, select, sys, time
count, waking = map(int, sys.argv[1:])
shared = b"x" * (50 << 20)
for number in range(count):
    if not os.fork():
        time.sleep(4 * number / count)
        while not select.select([0], [], [], 4 if number % (count // waking) == 0 else None)[0]:
            until = time.process_time() + 0.01
            while time.process_time() < until:
                pass
        os._exit(0)
print(flush=True)
for _ in range(count):
    os.wait()
"""


@contextmanager
def crowd(waking):
    command = [sys.executable, "-I", "-S", "-c", _CROWD, str(PROCESSES), str(waking)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, start_new_session=True) as master:
        master.stdout.readline()
        yield


def cost_of_the_monitor(site, token):
    """From its second sample on, with buffering and sending."""
    environment = clean_environment(SERVER_SIM_MACHINE_TOKEN=token)
    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, "monitor", "--url", site.url, "--state-dir", folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=environment, **quiet) as started:
            time.sleep(8)
            monitor = psutil.Process(started.pid)
            before = sum(monitor.cpu_times()[:2])
            time.sleep(SECONDS)
            share, resident = (
                (sum(monitor.cpu_times()[:2]) - before) / SECONDS,
                monitor.memory_info().rss,
            )
            started.terminate()
    return f"{share:.2%} of a core, {resident / 1e6:.0f} MB"


def seconds_to_answer(*words):
    times = []
    for _repeat in range(5):
        began_at = time.perf_counter()
        subprocess.run([*COMMAND, *words], check=True, capture_output=True)
        times.append(time.perf_counter() - began_at)
    return f"median {median(times):.2f} s, most {max(times):.2f} s"


def main():
    with embedded() as (site, _webs):
        made = site.teacher().as_a_page("POST", "/api/v1/machines", json={"name": "this"}).json()
        for waking in (100, 500):
            with crowd(waking):
                cost = cost_of_the_monitor(site, made["token"])
            print(f"the monitor, {PROCESSES} processes, {waking} of them awake: {cost}", flush=True)
    loads = {
        "an idle machine": nullcontext,
        f"{PROCESSES} processes, 100 awake": lambda: crowd(100),
        "another login with four workers a core": lambda: busy(4 * os.cpu_count()),
        "the same login with four workers a core": lambda: busy(
            4 * os.cpu_count(), process_group=0
        ),
    }
    for title, load in loads.items():
        with load():
            top = seconds_to_answer("top", "--once")
            advise = seconds_to_answer("advise", "--core-hours", "8")
        print(f"{title}: top {top}; advise {advise}", flush=True)


if __name__ == "__main__":
    main()
