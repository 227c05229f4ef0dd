"""Stores a little of everything as this release does: `pytest tests/make_release.py`.

The folder that it writes is then never changed, and `test_released.py` opens it in later releases.
"""

import gzip
import io
from importlib.metadata import version
from pathlib import Path
from random import Random
from zipfile import ZIP_LZMA, ZipFile

from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import Lesson, Sequence
from games.classroom.live.tick_loop import TickLoop
from games.classroom.models import Room
from games.classroom.services.play import chat
from games.classroom.services.rooms import controls, parts
from games.courses.exports import files
from games.experiments.models import Run
from games.logs import storage
from games.machines import services as machines
from games.machines import thinning
from games.machines.receiving import receive
from games.operations import backups
from server_sim import lessons
from server_sim.labs.acela import samples as acela
from server_sim.labs.scoring import samples as scoring
from tests.frontend.test_solver import QUESTIONS
from tests.games.classroom.test_live import START, Screen, play
from tests.support.api import api
from tests.support.courses import CONSENT, QUIZ, REFLECTION, asking, playing
from tests.support.exports import exported
from tests.support.live import live_lesson
from tests.support.logs import TWO_USERS
from tests.support.machines import batch_of, sample_of, seen
from tests.support.queue_logs import queue_log
from tests.support.scenarios import job

SCENARIO = {
    "server": {"cores": 32, "memory_gb": 64},
    "actors": [job("A", 3200, 96), job("B", 320, 16)],
    "policies": [{"kind": "core_cap", "cores": 24}],
}


def teach(new_class, owner, work):
    course = new_class(4, sequence=Sequence.objects.get(slug="45-minutes"), title="Ended")
    for step in range(4):
        course.play_out(Random(step)) if step != 1 else shut_down_early(course)
        if course.status() == "between":
            parts.next_lesson(course.room.pk)
    spec = lessons.Lesson.parse(live_lesson(seconds=10, deadline=20, mean_gap=4))
    live = new_class(3, slugs=[entries.create(Lesson, owner, "Live", spec).slug], title="Live")
    stage, screen = TickLoop(), Screen(live)
    play(live, 4, (stage, screen))
    screen.do(stage, START)
    play(live, 14, (stage, screen))
    under_way = new_class(3, title="Under way")
    under_way.play_round()
    under_way.next_round()
    under_way.move("A", 32)
    controls.pause(under_way.room.pk)
    new_class(2, start=False, title="Lobby")
    work()
    return course.room


def teach_a_course(term):
    """Ada does it all, Bo is excused from the homework, and Cy is in the middle of it."""
    lecture = term.hold_class(term.ada, term.bo, term.cy, title="Week 1")
    lecture.predict("B", "A", "64")
    lecture.play_out(Random(1))
    homework = term.assign(asking(CONSENT, QUIZ, REFLECTION), playing(), playing("padding"))
    term.do(homework, term.ada)
    term.adjust(homework, term.bo, is_excused=True)
    term.open_game(term.assign(playing(), title="Under way"), term.cy).move("A", 4)
    return term.course


def watch_a_machine(owner, time):
    """Its first samples have been thinned, and have an episode."""
    machine, _token = machines.create(owner, "stats")
    receive(machine.pk, batch_of([sample_of(("ann", 120, 30, 60), ("bo", 8, 2, 4))] * 30))
    time.shift(3 * 3600)
    thinning.thin(machine, seen(machine).now)
    receive(machine.pk, batch_of([sample_of(("ann", 8, 8, 20))] * 10, first=31))


def shut_down_early(course):
    chat.send_message(course.id_of("B"), "Tag højst 2; ellers")
    course.play_round(heavy=4, light=2)
    parts.end_lesson(course.room.pk)


def start_runs(client, owner, room):
    def upload(name, content, lab=""):
        return str(storage.store(owner, name, io.BytesIO(content), lab).uid)

    axis = {"parameter": "policies[0].cores", "values": [8, 16]}
    history = {
        "input": upload("past.csv", acela.history_file(4), "acela"),
        "pending": upload("due.csv", acela.pending_file(), "acela"),
    }
    cluster = {"input": upload("cluster.json", scoring.cluster_file(), "scoring")}
    asked = [
        ("simulations", SCENARIO),
        ("sweeps", {"scenario": SCENARIO, "axes": [axis]}),
        *((path, body) for path, body, _table in QUESTIONS.values()),
        (f"rooms/{room.uid}/rationality", None),
        (
            f"logs/{upload('jobs.csv', TWO_USERS.encode())}/replays",
            {"policies": ["linux", "per_user"]},
        ),
        (
            f"logs/{upload('sacct.txt', queue_log().encode())}/replays",
            {"model": "queue", "policies": ["current", "easy+fair_share"]},
        ),
        (
            "simulations",
            SCENARIO | {"server": {"cores": 96}, "policies": [{"kind": "batch_queue"}]},
        ),
        ("labs/clasp/evaluate", {"settings": {"steps": 20_000, "seeds": 2}}),
        ("labs/acela/plan", {"files": history}),
        ("labs/decima/train", {"settings": {"imitation_steps": 1, "iterations": 1, "rollouts": 2}}),
        ("labs/scoring/tune", {"files": cluster}),
        ("servers", {"name": "Ours", "spec": SCENARIO["server"]}),
        ("actors", {"name": "Ours", "spec": SCENARIO["actors"][0]}),
        ("policy-sets", {"name": "Ours", "spec": {"policies": SCENARIO["policies"]}}),
    ]
    for path, body in asked:
        assert (answer := api(client, "post", path, body)).status_code < 300, (path, answer.text)


def test_make(new_class, new_term, client, teacher, work, frozen, tmp_path):
    folder = Path(__file__).with_name("released") / version("server-sim")
    owner = Visitor("", teacher.pk)
    assert not folder.exists(), "what a release has stored is never made again"
    client.force_login(teacher)
    start_runs(client, owner, teach(new_class, owner, work))
    work()
    runs, played = Run.open_to(owner), Room.objects.filter(status="ended")
    assert ({run.status for run in runs}, len(played)) == ({"done"}, 2)
    course = teach_a_course(new_term())
    watch_a_machine(owner, frozen)
    work()

    backups.back_up(tmp_path / "backup")
    folder.mkdir()
    (folder / "database.backup.gz").write_bytes(gzip.compress((tmp_path / "backup").read_bytes()))
    with ZipFile(folder / "exports.zip", "w", ZIP_LZMA) as exports:
        for item in (*played, *runs):
            exports.writestr(f"{item.uid}.json", exported(item, "all.json"))
    (folder / "course.json.gz").write_bytes(gzip.compress(files.of_course(course, "all.json")))
    (folder / "grades.csv").write_bytes(files.of_course(course, "moodle.csv"))
    lesson = Lesson.objects.get(slug="open-server")
    (folder / "lesson.json").write_bytes(
        client.get(f"/lessons/{lesson.uid}/lesson.json").getvalue()
    )
