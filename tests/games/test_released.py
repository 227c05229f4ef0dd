"""What each release has stored opens whole. A later one may add to it, and may drop nothing."""

import gzip
import io
import json
import os
import subprocess
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from frontend.presenters.links import page_of, page_of_activity, page_of_entry
from games.accounts.models import Visitor
from games.catalog import entries
from games.classroom.models import Part, Player, Room
from games.classroom.queries.groups import load_groups
from games.classroom.services import debriefs
from games.classroom.services.rooms import controls, parts
from games.classroom.services.students import joining
from games.courses.exports import files
from games.courses.models import Course
from games.courses.queries.terms import Terms
from games.experiments.models import Run
from games.history import import_export, services
from games.logs import storage
from games.logs.models import Log
from games.machines.models import Machine
from server_sim.lessons import load_lesson
from server_sim.play.choices import Choice
from tests.support.classroom import submit_move
from tests.support.courses import InRoom
from tests.support.exports import exported, rows_in
from tests.support.logs import TWO_USERS
from tests.support.machines import seconds_sampled
from tests.support.server import COMMAND, clean_environment

RELEASES = sorted((Path(__file__).parents[1] / "released").glob("[0-9]*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


since_courses = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)

# Release 0.1.0 left LA's last round out of the first, and lessons in real time out of the others.
CORRECTED = {"summary": {"mean_score"}, "participation": {"parts", "points"}}


def exports_of(release):
    with ZipFile(release / "exports.zip") as files:
        return {name.removesuffix(".json"): files.read(name) for name in files.namelist()}


def url_of_the_tests():
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{name}"


def assert_has_the_rows_of(export, item, release):
    corrected = CORRECTED if release.name == "0.1.0" else {}
    then, now = (json.loads(each)["tables"] for each in (export, exported(item, "all.json")))
    # Words may be improved.
    for name in then.keys() - {"codebook", "levers", *(["summary"] * (type(item) is Run))}:
        columns = [each for each in then[name]["columns"] if each not in corrected.get(name, ())]
        assert rows_of(now[name], columns) == rows_of(then[name], columns), name


def rows_of(table, columns):
    return [[row[table["columns"].index(each)] for each in columns] for row in table["rows"]]


def test_there_is_a_release_and_no_migration_is_missing(db):
    assert RELEASES
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


@each_release
def test_its_exports_and_its_lesson_are_imported_whole(release, teacher):
    for export in exports_of(release).values():
        assert_has_the_rows_of(
            export, import_export.import_file(Visitor("", teacher.pk), io.BytesIO(export)), release
        )
    assert len(load_lesson(release / "lesson.json").rules.levers) > 5


@pytest.fixture
def restored(release, transactional_db, frozen, client, tmp_path):
    """Restores the release's backup, and signs its teacher in."""
    (file := tmp_path / "backup").write_bytes(
        gzip.decompress((release / "database.backup.gz").read_bytes())
    )
    restoring = [*COMMAND, "restore", file, "--data-dir", tmp_path]
    subprocess.run(restoring, env=clean_environment(DATABASE_URL=url_of_the_tests()), check=True)
    client.force_login(teacher := User.objects.get())
    return Visitor("", teacher.pk)


def assert_has_the_grades_of(release, course):
    assert rows_in(files.of_course(course, "moodle.csv")) == rows_in(
        (release / "grades.csv").read_bytes()
    )


@since_courses
def test_its_course_is_imported_with_its_grades(release, teacher, frozen):
    frozen.shift(4 * 3600)
    export = gzip.decompress((release / "course.json.gz").read_bytes())
    assert_has_the_grades_of(
        release, import_export.import_file(Visitor("", teacher.pk), io.BytesIO(export))
    )


@since_courses
def test_its_course_and_its_machine_open_and_its_homework_goes_on(
    release, restored, frozen, sent, work, client
):
    frozen.shift(4 * 3600)
    course, machine = Course.objects.get(), Machine.objects.get()
    assert_has_the_grades_of(release, course)
    pages = [
        page_of(course),
        *map(page_of_activity, course.activities.all()),
        f"/machines/{machine.uid}/",
    ]
    assert [page for page in pages if client.get(page).status_code != 200] == []
    assert (seconds_sampled(machine), machine.episodes.count()) == (200, 1)

    homework, student = (
        course.activities.get(title="Under way"),
        course.students.get(name="Cy Young"),
    )
    Player.objects.update(last_seen=timezone.now())
    InRoom(Room.objects.latest("pk"), frozen).play_out(Random(1))
    assert Terms.of(homework, student).finished


@each_release
def test_its_database_opens_and_its_games_go_on(release, restored, sent, work, client):
    owner = restored
    kept = {str(item.uid): item for model in (Room, Run) for item in model.open_to(owner)}
    for uid, export in exports_of(release).items():
        assert_has_the_rows_of(export, kept[uid], release)
    catalog = [entry for model in entries.KINDS.values() for entry in entries.owned(model, owner)]
    pages = [*map(page_of, kept.values()), *map(page_of_entry, catalog), "/lessons/"]
    for part in Part.objects.filter(room__in=Room.open_to(owner)).exclude(ended_at=None):
        assert debriefs.result_of(part.debrief)
        pages += [
            f"{page_of(part.room)}{page}/?part={part.number}" for page in ("debrief", "review")
        ]
    assert [page for page in pages if client.get(page).status_code != 200] == []
    with storage.opened(Log.of_jobs(owner).get(name="jobs.csv").uid) as log:
        assert log.read().decode() == TWO_USERS

    assert services.search(Room.open_to(owner), services.Search(q="open server")).exists()
    assert "A" in Run.open_to(owner).filter(kind="simulation").first().keywords.splitlines()
    under_way, lobby = (Room.open_to(owner).get(title=title) for title in ("Under way", "Lobby"))
    if release.name == "0.1.0":
        assert set(Room.objects.filter(is_closed=True)) == set(Room.objects.filter(status="ended"))
        assert set(Room.objects.values_list("hints", flat=True)) == {"points"}
    student = under_way.players.first()
    assert joining.rejoin(under_way.pk, Visitor("laptop"), student.personal_code) == student
    controls.resume(under_way.pk)
    [table] = load_groups(under_way.groups.all())
    submit_move(table.players["B"].pk, 2, Choice(workers=16))
    assert {*load_groups(under_way.groups.all())[0].moves} == {"A", "B"}
    Player.objects.update(last_seen=timezone.now())
    parts.start(lobby.pk)
    assert lobby.groups.count() == 1
