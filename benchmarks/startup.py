"""Starting a command, and an idle `serve`: `python -m benchmarks.startup`.

Each is measured in the first release and then in today's code.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil

from benchmarks.earlier import FIRST_RELEASE, ROOT, checkout, python_in

COMMANDS = (["--help"], ["simulate", ROOT / "examples/two-users.yaml"], ["solve", "b-needs"])
REPEATS = 11
SECONDS_TO_SETTLE = 20
SECONDS_IDLE = 60


def seconds_for(folder, words):
    def once():
        began_at = time.perf_counter()
        python_in(folder, "-m", "games.cli", *words, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began_at

    once()  # This run compiles the source.
    return median(once() for _repeat in range(REPEATS))


def idle_server(folder):
    with tempfile.TemporaryDirectory() as data:
        words = ["-m", "games.cli", "serve", "--port", "0", "--json", "--data-dir", data]
        environment = os.environ | {"PYTHONPATH": str(folder)}
        with subprocess.Popen(
            [sys.executable, *words], cwd=folder, env=environment, stdout=subprocess.PIPE
        ) as server:
            try:
                json.loads(server.stdout.readline())
                time.sleep(SECONDS_TO_SETTLE)
                return weigh(psutil.Process(server.pid))
            finally:
                server.terminate()


def weigh(parent):
    processes = [parent, *parent.children(recursive=True)]
    before = [sum(each.cpu_times()[:2]) for each in processes]
    time.sleep(SECONDS_IDLE)
    cpu = [sum(each.cpu_times()[:2]) - was for each, was in zip(processes, before, strict=True)]
    memory = [each.memory_full_info() for each in processes]
    return (
        f"{len(processes)} processes hold {sum(each.pss for each in memory) / 1e6:.0f} MB (PSS), "
        f"or {sum(each.rss for each in memory) / 1e6:.0f} MB (RSS), "
        f"and use {sum(cpu) / SECONDS_IDLE:.2%} of a core; by process: "
        + ", ".join(
            f"{m.pss / 1e6:.0f} MB {c / SECONDS_IDLE:.2%}" for m, c in zip(memory, cpu, strict=True)
        )
    )


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with checkout(FIRST_RELEASE) as earlier:
        versions = {FIRST_RELEASE: earlier, "now": ROOT}
        for words in COMMANDS:
            times = (f"{name} {seconds_for(at, words):.2f} s" for name, at in versions.items())
            print(f"server-sim {words[0]}: {', '.join(times)}", flush=True)
        for name, folder in versions.items():
            print(f"An idle serve, {name}: {idle_server(folder)}", flush=True)


if __name__ == "__main__":
    main()
