"""A lecture hall: `python -m benchmarks.hall [CASE ...]`. It takes about half an hour in all.

Each repeat of a case starts a new server. The bots run on the same cores as it does.
"""

import argparse
import asyncio
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import AsyncMock, patch

import psutil

from benchmarks.earlier import FIRST_RELEASE, checkout
from benchmarks.rival import rehearse_otree
from games.rehearsal.clients import Student
from games.rehearsal.load_test import rehearse
from games.rehearsal.measurements import RehearsalPlan
from tests.support.production import Production
from tests.support.scenarios import SLOW, essay
from tests.support.server import Client, Server, wait_until
from tests.support.students import Hall

SMALL = RehearsalPlan(players=30, spread=1)
CLASS = RehearsalPlan(players=300, spread=1)
BURST = RehearsalPlan(players=1000, spread=1)
FULL = RehearsalPlan(players=1000, spread=3)


@contextmanager
def embedded(**options):
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **options) as server:
        with Client(server.url) as client:
            wait_until(lambda: client.get("/status.json").is_success)
        yield server, [psutil.Process(server.process.pid)]


@contextmanager
def first_release():
    with checkout(FIRST_RELEASE) as folder:
        command = [sys.executable, "-m", "games.cli"]
        with embedded(command=command, PYTHONPATH=str(folder)) as started:
            yield started


@contextmanager
def production():
    with tempfile.TemporaryDirectory() as folder, Production(Path(folder), fsync=True) as site:
        children = psutil.Process(site.webs[0].process.pid).children()
        webs = [each for each in children if "--multiprocessing-fork" in each.cmdline()]
        # A web process connects to the database once it is up.
        wait_until(lambda: all(len(web.net_connections()) > 1 for web in webs))
        yield site, webs


@contextmanager
def meanwhile(step):
    """Repeats `step` until the block ends."""
    is_over = threading.Event()

    def repeat():
        while not is_over.is_set():
            step()

    with ThreadPoolExecutor(1) as thread:
        repeating = thread.submit(repeat)
        try:
            yield
        finally:
            is_over.set()
        repeating.result()


def ours(set_up, script, disturb=lambda site: time.sleep(1), label=None):
    peak = {"web": 0, "pools": 0}
    with set_up() as (site, webs):

        def weigh():
            pools = (
                c for web in webs for c in web.children() if "--multiprocessing-fork" in c.cmdline()
            )
            peak["web"] = max(peak["web"], *(web.memory_info().rss for web in webs))
            peak["pools"] = max(peak["pools"], sum(c.memory_info().rss for c in pools))
            time.sleep(0.5)

        token = re.search(r'sc_[^"]+', site.teacher().submit("/account/", name="hall").text)[0]
        with meanwhile(weigh), meanwhile(lambda: disturb(site)):
            found = rehearse(site.url, token, script)
    print(
        f"  {label or set_up.__name__}, {script.players} in {script.spread:g} s: {waits(found)}; "
        f"stored {found.moves_stored} of {found.moves_sent}; moves took {found.moving_s} s; "
        f"joined in {found.joining_s} s; forecasts p95 {found.forecasts.p95_ms:.0f} ms, "
        f"{found.moves_without_forecasts} moves without; "
        f"web {peak['web'] / 1e6:.0f} MB, pools {peak['pools'] / 1e6:.0f} MB",
        flush=True,
    )
    return found


def waits(found):
    return f"p50 {found.p50_ms:.0f}, p95 {found.p95_ms:.0f}, max {found.max_ms:.0f} ms"


def beside_otree(script):
    theirs = rehearse_otree(script)
    print(f"  oTree, {script.players} in {script.spread:g} s: {waits(theirs)}")
    print(f"  oTree's p95 is {theirs.p95_ms / ours(embedded, script).p95_ms:.1f} times ours")


def beside_the_first_release(script):
    """The same bots play both, with no briefing and no predictions, which that release lacks."""
    with patch.multiple(Student, read_briefing=wait_for_the_game, _predict=AsyncMock()):
        ours(first_release, script)
    with patch.object(Student, "_predict", AsyncMock()):
        ours(embedded, script, label="without predictions")
    ours(embedded, script)


async def wait_for_the_game(student, delay):
    await student.until(lambda now: "round" in now)
    await asyncio.sleep(delay)


def production_beside_embedded(script):
    alone, with_services = (ours(set_up, script).p95_ms for set_up in (embedded, production))
    print(f"  production's p95 is {with_services / alone:.1f} times the embedded one")


def sixty_rounds(seed):
    rounds = ours(embedded, seeded(CLASS, seed, rounds=60)).by_round
    tens = [round(median(each.p95_ms for each in rounds[at : at + 10])) for at in range(0, 60, 10)]
    print(f"  round 1: {waits(rounds[0])}; round 60: {waits(rounds[-1])}; p95 by ten rounds {tens}")


def keep_a_worker_busy(site):
    with Client(site.url) as visitor, visitor.socket(visitor.run(SLOW)) as socket:
        socket.until(lambda message: message["status"] == "done")


def drag_a_slider(site):
    with Client(site.url) as visitor:
        for _preview in range(20):
            visitor.as_a_page("POST", "/api/v1/previews/scenario", json=essay())
            time.sleep(0.06)


def debrief(set_up):
    with set_up() as (server, _webs):
        with Hall(server, 200, thinking=3, rounds=8).playing() as hall:
            pass
        seconds = seconds_until_debriefed(hall.teacher, hall.room)
    print(f"  {set_up.__name__}, 200 students, 8 rounds: on the page after {seconds:.1f} s")


def seconds_until_debriefed(teacher, room):
    ended_at = time.perf_counter()
    while "data-pending" in teacher.get(f"{room['page']}debrief/").text:
        assert time.perf_counter() < ended_at + 300, "The debrief does not come"
        time.sleep(0.2)
    return time.perf_counter() - ended_at


def seeded(script, seed, **changes):
    return script.model_copy(update={"seed": seed, **changes})


CASES = {
    "otree-30": lambda seed: beside_otree(seeded(SMALL, seed)),
    "otree-300": lambda seed: beside_otree(seeded(CLASS, seed)),
    "300": lambda seed: beside_the_first_release(seeded(CLASS, seed)),
    "1000-in-1-s": lambda seed: beside_the_first_release(seeded(BURST, seed)),
    "1000": lambda seed: ours(embedded, seeded(FULL, seed)),
    "60-rounds": sixty_rounds,
    "busy-worker": lambda seed: ours(embedded, seeded(CLASS, seed), keep_a_worker_busy),
    "sandbox": lambda seed: ours(embedded, seeded(CLASS, seed), drag_a_slider),
    "production-300": lambda seed: production_beside_embedded(seeded(CLASS, seed)),
    "production-1000": lambda seed: ours(production, seeded(FULL, seed)),
    "debrief": lambda _seed: [debrief(set_up) for set_up in (first_release, embedded)],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.cases) - CASES.keys():
        parser.error(f"there is no case {min(unknown)}")
    for name in options.cases or CASES:
        print(name, flush=True)
        for seed in range(options.repeats):
            CASES[name](seed)


if __name__ == "__main__":
    main()
