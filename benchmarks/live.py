"""A hall in real time: `python -m benchmarks.live [--players N] [--seconds S] [--lesson SLUG]`.

A sample runs from an action being sent until the last of its group has it in the news.
"""

import argparse
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from benchmarks.earlier import FIRST_RELEASE, run_its_own_benchmark
from benchmarks.hall import embedded, meanwhile, seconds_until_debriefed, waits
from games.core.open_files import raise_open_file_limit
from games.rehearsal.measurements import Latencies
from tests.support.live import LiveStudent, live_room, play_out

SECONDS_TO_THINK = 3
IN_THE_NEWS = {"start": "started", "kill": "killed"}


class Stopwatch:
    def __init__(self, students):
        self.samples, self._students = [], students
        self._open = defaultdict(dict)
        for student in students:
            student.on_sending, student.on_news = self._sent, self._heard

    def _sent(self, student, action):
        group, seen = student.state["group"], student.seen
        members = {each for each in self._students if each.state["group"] == group}
        what = IN_THE_NEWS.get(action["kind"], action["kind"]), seen["user"]
        old = [each for each in seen["news"] if tuple(each[1:3]) == what]
        self._open[group][what] = time.perf_counter(), seen["tick"], old, members

    def _heard(self, student, news):
        own = self._open[student.state["group"]]
        for item in news:
            if (what := tuple(item[1:3])) in own:
                sent_at, tick, old, members = own[what]
                if item[0] >= tick and item not in old:
                    members.discard(student)
                    if not members:
                        self.samples.append(time.perf_counter() - sent_at)
                        del own[what]


def keep_watching(teacher, page, is_over):
    with teacher.socket(page) as socket:
        while not is_over.is_set():
            socket.send(type="sync")
            asked_at = time.monotonic()
            with suppress(TimeoutError, ConnectionClosed):
                while time.monotonic() < asked_at + 2:
                    socket.connection.recv(2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=300)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--lesson", default="live-server")
    options = parser.parse_args()
    raise_open_file_limit()
    print(FIRST_RELEASE, flush=True)
    run_its_own_benchmark(FIRST_RELEASE, "benchmarks.live", *sys.argv[1:])
    print("now", flush=True)
    measure(options)


def measure(options):
    with embedded() as (server, [web]):
        teacher = server.teacher()
        room = live_room(teacher, options.lesson, seconds=options.seconds)
        students = [
            LiveStudent(server.url, room["code"], f"student {n}", SECONDS_TO_THINK)
            for n in range(options.players)
        ]
        stopwatch, memory, is_over = Stopwatch(students), {}, threading.Event()
        ticking = []

        def weigh():
            if (tick := students[0].seen.get("tick")) and not is_over.is_set():
                memory.setdefault(tick // 240, []).append(web.memory_info().rss / 1e6)
                ticking.append((time.monotonic(), tick, sum(web.cpu_times()[:2])))
            time.sleep(1)

        for page in (room["page"], f"{room['page']}projector/"):
            threading.Thread(
                target=keep_watching, args=(teacher, page, is_over), daemon=True
            ).start()
        with meanwhile(weigh):
            play_out(teacher, room, students, patience=2 * options.seconds + 120)
            is_over.set()
            debriefed = seconds_until_debriefed(teacher, room)
        actions = teacher.get(f"{room['page']}deeds.csv").text.count(",player,")
    seconds, ticks, cpu = (
        last - first for first, last in zip(ticking[0], ticking[-2], strict=True)
    )
    sent = sum(len(each.acknowledged) for each in students)
    print(f"{waits(Latencies.of(stopwatch.samples))}, of {len(stopwatch.samples)} samples")
    print(f"actions acknowledged {sent}, stored {actions}; {ticks / seconds:.2f} ticks a second")
    print(f"web process: {cpu / seconds:.0%} of a core; peak MB by minute", end=" ")
    print([round(max(each)) for each in memory.values()])
    frames, size = sum(each.frames for each in students), sum(each.bytes for each in students)
    print(f"{size / frames:.0f} bytes a frame; the debrief came after {debriefed:.1f} s")


if __name__ == "__main__":
    main()
