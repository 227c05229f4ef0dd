"""Random kills under load: `python -m benchmarks.faults [--kills N] [--seed N] [SET_UP ...]`.

A class plays in rounds, another in real time, students do homework and a monitor sends samples.
Meanwhile the processes that this script has started are killed, and started again. It fails if
anything that was acknowledged is missing afterwards, or if anything was counted twice.
"""

import argparse
import asyncio
import json
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from random import Random

import psutil
import pytest

from benchmarks.course import LESSON
from benchmarks.homework_students import PersistentStudent
from server_sim.machines.history import History
from tests.support.live import LiveStudent, check_all_saw_one_game, live_room, play_out
from tests.support.production import Production
from tests.support.server import COMMAND, Server, clean_environment, wait_until
from tests.support.students import Hall

SECONDS_BETWEEN_KILLS = (0.2, 5)
IN_ROUNDS, IN_REAL_TIME, AT_HOME = 12, 6, 6


class Monitor:
    def __init__(self, url, token, folder):
        self._folder, self._environment = folder, clean_environment(SERVER_SIM_MACHINE_TOKEN=token)
        self._command = [*COMMAND, "monitor", "--url", url, "--state-dir", folder, "--json"]
        self._process = self._start()

    def restart(self):
        self.kill()
        self._process = self._start()

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()

    def finish(self):
        """Sends what is left, and returns how many samples it has taken in all."""
        self.kill()
        assert json.loads(self._start("--duration", "2").communicate()[0])["waiting"] == 0
        with closing(sqlite3.connect(self._folder / "samples.sqlite3")) as buffer:
            return buffer.execute("SELECT seq FROM sqlite_sequence").fetchone()[0]

    def _start(self, *flags):
        command = [*self._command, "--interval", "0.5", *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self._environment, **pipes)


@contextmanager
def embedded(folder):
    """Yields the site, its addresses, what can be killed, and a way to run a command on it."""
    with Server(folder) as server:

        def restart():
            server.stop(signal.SIGKILL)
            server.start()

        def kill_all(find):
            for process in wait_until(find):
                with suppress(psutil.NoSuchProcess):
                    process.kill()

        victims = [("the whole server", restart)] * 4 + [
            ("the workers", partial(kill_all, server.workers)),
            ("the process pools", partial(kill_all, server.pool_processes)),
        ]

        def run(*words):
            command = [*COMMAND, *words, "--data-dir", folder / "data dir"]
            return subprocess.run(command, env=clean_environment(), capture_output=True)

        yield server, [server.url], victims, run


@contextmanager
def production(folder):
    with Production(folder, webs=2, fsync=True, WEB_PROCESSES="1") as site:

        def killing(*stops):
            return lambda: [step() for step in (*stops, site.mend)]

        first, second = (web.kill for web in site.webs)
        victims = [
            *(("one web process", killing(each)) for each in (first, second)),
            ("both web processes", killing(first, second)),
            *[("PostgreSQL", killing(site.postgresql.stop))] * 2,
            ("Redis", killing(site.redis.stop)),
            ("the workers", killing(site.short.kill, site.long.kill)),
        ]
        yield site, [web.url for web in site.webs], victims, partial(site.prepare.run, *COMMAND)


class Trial:
    def __init__(self, site, urls, victims, rng):
        self._site, self._urls, self._victims, self._rng = site, urls, victims, rng
        self._teacher, self.kills, self.counts, self.at_home = (
            site.teacher(),
            Counter(),
            Counter(),
            [],
        )
        call = partial(self._teacher.as_a_page, "POST")
        self._course = call("/api/v1/courses", json={"title": "Faults"}).json()
        spec = {"course": self._course["id"], "title": "Homework", "steps": [LESSON]}
        self._homework = f"/homework/{call('/api/v1/assignments', json=spec).json()['id']}/"
        self.machine = call("/api/v1/machines", json={"name": "watched"}).json()

    def play_one_lesson(self, most_kills):
        """Processes are killed only while both classes are playing."""
        hall = Hall(self._site, IN_ROUNDS, self._urls, thinking=1, rounds=25)
        room = live_room(self._teacher, seconds=45)
        live = [
            LiveStudent(self._urls[n % len(self._urls)], room["code"], f"s{n}", 0.5)
            for n in range(IN_REAL_TIME)
        ]

        def is_on():
            seen = [*hall.states.values(), *(student.seen for student in live)]
            return not any(each.get("over") for each in seen)

        def keep_killing():
            time.sleep(self._rng.uniform(*SECONDS_BETWEEN_KILLS))
            while self.kills.total() < most_kills and is_on():
                name, kill = self._rng.choice(self._victims)
                kill()
                self.kills[name] += 1
                time.sleep(self._rng.uniform(*SECONDS_BETWEEN_KILLS))

        with self._doing_homework(), hall.playing():
            play_out(self._teacher, room, live, keep_killing, patience=1800)
        hall.check_nothing_was_lost_or_doubled()
        check_all_saw_one_game(self._teacher, room, live)
        for page in (hall.room["page"], room["page"]):
            wait_until(
                lambda at=page: "data-pending" not in self._teacher.get(f"{at}debrief/").text
            )
        self.counts["moves in class"] += len(hall.acknowledged)
        self.counts["actions in real time"] += sum(len(each.acknowledged) for each in live)

    @contextmanager
    def _doing_homework(self):
        numbers = range(len(self.at_home), len(self.at_home) + AT_HOME)
        students = [PersistentStudent(self._urls[n % len(self._urls)], n) for n in numbers]
        self.at_home += students

        async def all_do(step):
            await asyncio.gather(*map(step, students))

        # The students' connections belong to one loop, and a loop to one thread.
        runner, link = asyncio.Runner(), f"/enrol/{self._course['code']}/"
        with ThreadPoolExecutor(1) as thread:
            thread.submit(runner.run, all_do(lambda each: each.enrol(link))).result()
            working = thread.submit(runner.run, all_do(lambda each: each.finish(self._homework)))
            try:
                yield
                working.result(600)
            finally:
                for each in students:
                    each.has_given_up = True


def check_homework(database, students):
    answers = database.execute(
        "SELECT student.name, task, question, choice FROM courses_homeworkanswer "
        "JOIN courses_attempt AS attempt ON attempt.id = attempt_id "
        "JOIN courses_student AS student ON student.id = attempt.student_id"
    ).fetchall()
    assert sorted(answers) == sorted(answer for each in students for answer in each.answers)
    moves = database.execute(
        "SELECT room.uid, round.number, role, action, workers FROM classroom_move "
        "JOIN classroom_round AS round ON round.id = round_id "
        "JOIN classroom_group AS own ON own.id = group_id "
        "JOIN classroom_room AS room ON room.id = room_id WHERE source = 'player'"
    )
    assert {move for each in students for move in each.moves} <= set(moves)
    attempts = database.execute(
        "SELECT finished_at IS NOT NULL, right_answers = (SELECT count(*) FROM "
        "courses_homeworkanswer WHERE attempt_id = attempt.id AND is_right) "
        "FROM courses_attempt AS attempt"
    )
    assert attempts.fetchall() == [(True, True)] * len(students)


def check_each_round_was_scored_once(database):
    """Returns how many rounds there were, in classes and in homework."""
    query = "SELECT group_id, outcome FROM classroom_round WHERE number AND outcome IS NOT NULL"
    rounds, totals = database.execute(query).fetchall(), Counter()
    for group, outcome in rounds:
        totals.update({(group, seat): v for seat, v in json.loads(outcome)["scores"].items()})
    seats = database.execute("SELECT group_id, role, score FROM classroom_seat")
    stored = {(group, seat): score for group, seat, score in seats}
    assert {key: stored[key] for key in totals} == pytest.approx(dict(totals))
    return len(rounds)


def try_set_up(set_up, kills, seed):
    with tempfile.TemporaryDirectory() as name, set_up(Path(name)) as (site, urls, victims, run):
        trial, backup = Trial(site, urls, victims, Random(seed)), Path(name, "backup")
        monitor = Monitor(site.url, trial.machine["token"], Path(name, "monitor"))
        victims.append(("the monitor", monitor.restart))
        try:
            while trial.kills.total() < kills:
                trial.play_one_lesson(kills)
                print(f"  {trial.kills.total()} kills so far", flush=True)
            samples = monitor.finish()
        finally:
            monitor.kill()
        # A backup is an SQLite file, whichever database it was made from.
        run("backup", backup).check_returncode()
        with closing(sqlite3.connect(backup)) as database:
            check_homework(database, trial.at_home)
            trial.counts["scored rounds"] = check_each_round_was_scored_once(database)
            blocks = database.execute("SELECT content FROM machines_block")
            assert sum(len(History.from_bytes(each).frames) for [each] in blocks) == samples
    trial.counts["moves in homework"] = sum(len(each.moves) for each in trial.at_home)
    trial.counts["answers"] = sum(len(each.answers) for each in trial.at_home)
    print(f"  Killed: {dict(trial.kills)}")
    print(f"  None lost or doubled, of {dict(trial.counts, samples=samples)}")


SET_UPS = {"embedded": embedded, "production": production}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set_ups", nargs="*", metavar="SET_UP", help=", ".join(SET_UPS))
    parser.add_argument("--kills", type=int, default=100, help="in each set-up")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.set_ups or SET_UPS:
        print(name, flush=True)
        try_set_up(SET_UPS[name], options.kills, options.seed)


if __name__ == "__main__":
    main()
