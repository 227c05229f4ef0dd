"""What a move costs with one to four web processes: `python -m benchmarks.scaling_out`.

It counts CPU time, since all the processes of the production set-up share this machine's cores.
"""

import argparse
import re
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil

from games.rehearsal.load_test import rehearse
from games.rehearsal.measurements import RehearsalPlan
from tests.support.production import Production
from tests.support.scenarios import essay
from tests.support.server import Client, wait_until

ROOMS = 8
ROOM = RehearsalPlan(players=30, spread=3, rounds=8)
HALL = RehearsalPlan(players=300, spread=1, rounds=10)
ROUNDS_TO_WARM_UP = 3
SECONDS_IDLE = 10
WORKERS = 4


def cpu_seconds(process):
    """With that of its children that have ended."""
    try:
        return sum(process.cpu_times()[:4])
    except psutil.NoSuchProcess:
        return 0


def web_processes(site):
    """With several on one port, the process that was started only looks after them."""
    started = [psutil.Process(web.process.pid) for web in site.webs]
    if site.webs[0].command[-1] == "1":
        return started
    return [each for each in started[0].children() if "--multiprocessing-fork" in each.cmdline()]


def spent(site):
    webs, postgresql = web_processes(site), psutil.Process(site.postgresql.pid)
    kinds = {
        "web": webs,
        "forecasts": [child for web in webs for child in web.children()],
        "PostgreSQL": [postgresql, *postgresql.children()],
        "Redis": [psutil.Process(site.redis.pid)],
    }
    return {"at": time.monotonic()} | {k: sum(map(cpu_seconds, own)) for k, own in kinds.items()}


def between(before, after):
    return {key: after[key] - before[key] for key in before}


@contextmanager
def production(ports=1, processes=1):
    with (
        tempfile.TemporaryDirectory() as folder,
        Production(Path(folder), webs=ports, fsync=True, WEB_PROCESSES=str(processes)) as site,
    ):
        wait_until(lambda: all(len(web.net_connections()) > 1 for web in web_processes(site)))
        yield site


def cost_of_a_move(title, site, plan, rooms):
    """The rooms are dealt out among the site's ports."""
    token = re.search(r'sc_[^"]+', site.teacher().submit("/account/", name="rooms").text)[0]
    before = spent(site)
    time.sleep(SECONDS_IDLE)
    idle, marks = between(before, spent(site)), []
    together = threading.Barrier(rooms, lambda: marks.append(spent(site)), timeout=120)
    # A rehearsal ends with an export, and a web process makes only two at a time.
    ending = threading.Semaphore(2)

    def before_a_round(done):
        number = round(done * (plan.rounds + 1))
        if number in (ROUNDS_TO_WARM_UP + 1, plan.rounds):
            together.wait()
        if number == plan.rounds:
            ending.acquire(timeout=100)

    def play(room):
        url = site.webs[room % len(site.webs)].url
        try:
            return rehearse(url, token, plan.model_copy(update={"seed": room}), before_a_round)
        finally:
            ending.release()

    with ThreadPoolExecutor(rooms) as threads:
        played = list(threads.map(play, range(rooms)))
    busy, counted = between(*marks), (plan.rounds - ROUNDS_TO_WARM_UP - 1) / plan.rounds
    moves = counted * sum(each.moves_stored for each in played)
    seconds, idle_seconds = busy.pop("at"), idle.pop("at")
    costs = {kind: busy[kind] - idle[kind] * seconds / idle_seconds for kind in busy}
    memory = max(web.memory_info().rss for web in web_processes(site)) / 1e6
    print(
        f"  {title}: "
        + ", ".join(f"{kind} {1000 * cost / moves:.2f} ms" for kind, cost in costs.items())
        + f"; {moves / seconds:.0f} moves a second; idle {sum(idle.values()) / idle_seconds:.1%} "
        f"of a core; {memory:.0f} MB in a web process",
        flush=True,
    )


def the_same_load_on_each_process():
    """With four processes, this is the last row of the next case."""
    for count in (1, 2):
        with production(ports=count) as site:
            cost_of_a_move(f"{count} web processes", site, ROOM, count * ROOMS // 4)


def rooms_on_one_process_each():
    for count in (1, 2, 4):
        with production(ports=count) as site:
            cost_of_a_move(f"{count} web processes", site, ROOM, ROOMS)


def rooms_on_any_process():
    for count in (2, 4):
        with production(processes=count) as site:
            cost_of_a_move(f"{count} web processes", site, ROOM, ROOMS)


def one_busy_process():
    with production() as site:
        cost_of_a_move(f"{HALL.players} within a second", site, HALL, 1)


def sweep():
    axis = {"parameter": "actors[0].workers", "start": 1, "stop": 100, "steps": 100}
    plan = {"scenario": essay(heavy={"work_spread": 0.5}), "axes": [axis], "seeds": 100}
    with production() as site, site.long_workers(WORKERS) as workers, Client(site.url) as client:
        processes = [psutil.Process(worker.process.pid) for worker in workers]
        for _the_first_loads_the_code in range(2):
            before = list(map(cpu_seconds, processes))
            run = client.as_a_page("POST", "/api/v1/sweeps", json=plan).json()
            with client.socket(run["page"]) as socket:
                socket.until(lambda message: message["status"] == "done")
        used = [cpu_seconds(each) - was for each, was in zip(processes, before, strict=True)]
    shares = ", ".join(f"{each / sum(used):.1%}" for each in used)
    print(f"  {sum(used):.1f} s of CPU time, of which the {WORKERS} workers had {shares}")


CASES = {
    "two-rooms-each": the_same_load_on_each_process,
    "by-room": rooms_on_one_process_each,
    "one-port": rooms_on_any_process,
    "busy": one_busy_process,
    "sweep": sweep,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    for _repeat in range(options.repeats):
        for name in options.cases or CASES:
            print(name, flush=True)
            CASES[name]()


if __name__ == "__main__":
    main()
