"""A large course: `python -m benchmarks.course [gradebook] [homework]`. It takes half an hour."""

import argparse
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks import homework_students
from benchmarks.hall import CLASS, FULL, embedded, ours, seeded, waits
from games.rehearsal.measurements import Latencies
from tests.support.browser import DESKTOP, chromium, sign_in
from tests.support.server import clean_environment

AT_HOME = 300
OPENINGS = 7
LESSON = {"lesson": "no-punishment", "roles": ["A", "B"], "asks_lessons_questions": True}


@contextmanager
def timed(what):
    began_at = time.perf_counter()
    yield
    print(f"  {what}: {time.perf_counter() - began_at:.1f} s", flush=True)


def gradebook(_repeats):
    with embedded() as (server, _webs), chromium() as browser:
        teacher, data = server.teacher(), str(server.folder / "data dir")
        with timed("Playing the term"):
            course = subprocess.check_output(
                [sys.executable, "-m", "benchmarks.course_data"],
                env=clean_environment(SERVER_SIM_DATA_DIR=data),
                text=True,
            ).strip()
        book = teacher.as_a_page("GET", f"/api/v1/courses/{course}/gradebook").json()
        graded = sum(c["points"] is not None for each in book["students"] for c in each["cells"])
        size = Path(data, "db.sqlite3").stat().st_size / 1e6
        print(
            f"  {len(book['students'])} × {len(book['activities'])}, {graded} graded, {size:.0f} MB"
        )
        for _opening in range(OPENINGS):
            open_the_gradebook(browser, server, course)
        teacher.timeout = 1800
        for name in ("gradebook.xlsx", "canvas.csv", "research.xlsx", "all.json"):
            with timed(name):
                file = teacher.get(f"/courses/{course}/{name}").raise_for_status()
            print(f"    {len(file.content) / 1e6:.1f} MB")


def open_the_gradebook(browser, server, course):
    """In a new browser, so nothing is cached."""
    with browser.new_context(**DESKTOP) as context:
        sign_in(page := context.new_page(), server)
        page.add_init_script(_NOTE_WHEN_PAINTED)
        page.goto(f"{server.url}/courses/{course}/gradebook/")
        page.wait_for_function("() => window.painted.whole")
        times = page.evaluate("window.painted")
    print(
        "  Answer {answer:.0f} ms, on the screen {first:.0f}, all rows {whole:.0f}".format(**times)
    )


_NOTE_WHEN_PAINTED = """
    window.painted = {};
    const note = (key) => setTimeout(() => (painted[key] ??= performance.now()));
    (function look() {
      painted.answer = performance.getEntriesByType("navigation")[0]?.responseEnd;
      if (document.querySelector("#sheet td")) note("first");
      if (document.querySelector("[data-is-whole]")) note("whole");
      else requestAnimationFrame(look);
    })();
"""


@contextmanager
def beside_homework():
    """The class joins once all the others are at work, and they work until it has ended."""
    with embedded() as (server, webs):
        call = partial(server.teacher().as_a_page, "POST")
        course = call("/api/v1/courses", json={"title": "Large"}).json()
        spec = {"course": course["id"], "title": "H", "steps": [LESSON], "attempts_allowed": 10}
        page = f"/homework/{call('/api/v1/assignments', json=spec).json()['id']}/"
        spawn = get_context("spawn")
        pipe, theirs = spawn.Pipe()
        given = server.url, f"/enrol/{course['code']}/", page, AT_HOME, theirs
        (students := spawn.Process(target=homework_students.work, args=given)).start()
        theirs.close()
        try:
            report("Before the class", pipe.recv())
            yield server, webs
            pipe.send("stop")
            report("During the class", pipe.recv())
        finally:
            students.terminate()


def report(when, found):
    for kind, seconds in found.items():
        print(f"    {when}, {len(seconds)} {kind} at home: {waits(Latencies.of(seconds))}")


def homework(repeats):
    for script, rounds in ((CLASS, 10), (FULL, 5)):
        for seed in range(repeats):
            for set_up in (embedded, beside_homework):
                ours(set_up, seeded(script, seed, rounds=rounds))


CASES = {"gradebook": gradebook, "homework": homework}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.cases or CASES:
        print(name, flush=True)
        CASES[name](options.repeats)


if __name__ == "__main__":
    main()
