"""Whether other work holds up a class: `python -m benchmarks.stalls [CASE ...]`.

Each case starts an embedded server, on which 30 students rehearse for as long as the work lasts.
"""

import argparse
import json
import re
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from benchmarks.hall import embedded, meanwhile
from games.rehearsal.load_test import rehearse
from games.rehearsal.measurements import RehearsalPlan
from tests.support.games import random_game
from tests.support.hostile import HOSTILE
from tests.support.scenarios import SLOW
from tests.support.server import Client, wait_until
from tests.support.students import Hall

UPLOAD_PAGES = {
    "scenario": "/sandbox/file/",
    "lesson": "/lessons/import/",
    "game": "/api/v1/games",
    "log": "/logs/",
}


@contextmanager
def beside_a_class(server, what):
    """Prints how long the block took, the students' longest wait, and the peaks of memory."""
    token = re.search(r'sc_[^"]+', server.teacher().submit("/account/", name="hall").text)[0]
    web, found, peaks = psutil.Process(server.process.pid), [], {"web": 0, "other": 0}

    def weigh():
        with suppress(psutil.NoSuchProcess):
            peaks["web"] = max(peaks["web"], web.memory_info().rss)
            peaks["other"] = max(peaks["other"], *(c.memory_info().rss for c in web.children()))
        time.sleep(0.05)

    def play():
        found.append(rehearse(server.url, token, RehearsalPlan(players=30, spread=1, rounds=30)))

    with meanwhile(weigh), meanwhile(play):
        time.sleep(4)
        began_at = time.perf_counter()
        yield
        took = time.perf_counter() - began_at
    print(
        f"  {what}: {took:.1f} s; the class waited p95 {max(f.p95_ms for f in found):.0f} ms, "
        f"at most {max(f.max_ms for f in found):.0f} ms; web {peaks['web'] / 1e6:.0f} MB, "
        f"the largest other process {peaks['other'] / 1e6:.0f} MB",
        flush=True,
    )


def large_export(server, megabytes):
    """A played room, with its groups repeated until the export has about this size."""
    with Hall(server, 30, thinking=0.01, rounds=20).playing() as hall:
        pass
    export = hall.teacher.get(f"{hall.room['page']}all.json").json()
    export["tables"], groups = {}, export["groups"]
    copies = round(megabytes * 1e6 / len(json.dumps(groups, separators=(",", ":"))))
    export["groups"] = [each | {"number": n} for n, each in enumerate(groups * copies, start=1)]
    return json.dumps(export, separators=(",", ":")).encode()


def import_and_delete(megabytes):
    with embedded() as (server, _webs):
        content, teacher = large_export(server, megabytes), server.teacher()
        teacher.timeout = 900
        with beside_a_class(server, f"importing {len(content) / 1e6:.0f} MB"):
            room = teacher.as_a_page("POST", "/api/v1/imports", files={"file": content}).json()
        with beside_a_class(server, "deleting it"):
            teacher.as_a_page("DELETE", f"/api/v1/rooms/{room['id']}")


def hostile_files():
    files = {name: hostile.make() for name, hostile in HOSTILE.items()}
    with embedded() as (server, _webs):
        teacher = server.teacher()

        def answer_to(name):
            try:
                upload = {"file": (name, files[name])}
                page = teacher.as_a_page("POST", UPLOAD_PAGES[HOSTILE[name].reader], files=upload)
            except httpx.HTTPStatusError as refusal:
                return refusal.response.text
            while "data-pending" in page.text:
                time.sleep(0.1)
                page = teacher.get(page.url)
            return page.text

        with beside_a_class(server, "all of them"):
            for name, content in files.items():
                began_at = time.perf_counter()
                assert HOSTILE[name].cause in answer_to(name), name
                took = time.perf_counter() - began_at
                print(f"  {name}, {len(content) / 1e3:.0f} kB: refused in {took:.2f} s")


def debrief_behind_solves():
    with embedded() as (server, _webs):
        visitor, crowd = Client(server.url), SLOW | {"actors": SLOW["actors"][:2000]}
        with Hall(server, 30, thinking=0.5, rounds=8).playing() as hall:
            wait_until(lambda: any(number >= 6 for (_group, number, _role), _ in hall.acknowledged))
            for seed in range(5):
                solve = {"game": random_game(seed, 18, 18, 999).to_json()}
                visitor.as_a_page("POST", "/api/v1/solutions", json=solve)
                visitor.run(crowd)
        ended_at = time.perf_counter()
        page = f"{hall.room['page']}debrief/"
        wait_until(lambda: "data-pending" not in hall.teacher.get(page).text)
        print(f"  30 students, 8 rounds: on the page after {time.perf_counter() - ended_at:.1f} s")


CASES = {
    "import-36": lambda: import_and_delete(36),
    "import-109": lambda: import_and_delete(109),
    "hostile-files": hostile_files,
    "debrief": debrief_behind_solves,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    options = parser.parse_args()
    if unknown := set(options.cases) - CASES.keys():
        parser.error(f"there is no case {min(unknown)}")
    for name in options.cases or CASES:
        print(name, flush=True)
        CASES[name]()


if __name__ == "__main__":
    main()
