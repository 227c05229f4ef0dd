"""Importing and deleting in short transactions, with nothing left half done."""

import gc
import io
import json
from datetime import timedelta

import pytest
from django.db import connection

from frontend import uploads
from games.accounts.models import Visitor
from games.classroom.models import Move, Room
from games.classroom.services.rooms import controls, deleting
from games.core import batches
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds import simulation
from games.history import cleanup, import_export, import_queue, services
from games.logs.models import Log, Piece
from server_sim import InputError, Scenario
from server_sim.errors import RefusedError
from tests.support.exports import exported
from tests.support.scenarios import essay


class KilledError(BaseException):
    """Nothing cleans up after it, as when a process is killed."""


@pytest.fixture
def owner(teacher):
    return Visitor("", teacher.pk)


@pytest.fixture
def export(new_class, work):
    lecture = new_class(6)
    for group in (1, 2):
        lecture.play_round(group=group)
    controls.end(lecture.room.pk)
    work()
    lecture.room.refresh_from_db()
    content = exported(lecture.room, "all.json")
    services.delete(lecture.room)
    return content


def die_half_way(share):
    if share >= 0.5:
        raise KilledError


def test_a_worker_imports_with_no_long_transaction_and_the_page_follows(
    export, owner, signed_in, work, monkeypatch
):
    batches_written = []

    def note_batches(execute, sql, *rest):
        if sql.startswith('INSERT INTO "classroom_move"'):
            batches_written.append((connection.savepoint_ids[:], Room.open_to(owner).count()))
        return execute(sql, *rest)

    monkeypatch.setattr(batches, "ROWS_AT_ONCE", 2)
    page = f"/imports/{import_queue.start(owner, 'class.json', io.BytesIO(export)).uid}/"
    assert "The import is under way" in signed_in.get(page).text
    with connection.execute_wrapper(note_batches):
        work()
    assert batches_written == [([], 0)] * 4
    assert signed_in.get(page).url == f"/rooms/{Room.open_to(owner).get().uid}/"
    assert (Move.objects.count(), Piece.objects.count()) == (6, 0)


def test_an_export_that_fails_half_way_leaves_nothing(export, owner, signed_in, work):
    document = json.loads(export)
    document["groups"][1]["seats"][0]["player_id"] = 999_999
    upload = import_queue.start(owner, "class.json", io.BytesIO(json.dumps(document).encode()))
    work()
    with pytest.raises(InputError):
        import_queue.outcome(upload)
    assert "Nothing was imported" in signed_in.get(f"/imports/{upload.uid}/").text
    assert (Room.objects.count(), Move.objects.count()) == (0, 0)


def test_a_second_attempt_replaces_what_a_killed_worker_left(export, owner, signed_in, work):
    upload = import_queue.start(owner, "class.json", io.BytesIO(export))
    with pytest.raises(KilledError):
        import_export.import_file(owner, io.BytesIO(export), upload.uid, die_half_way)
    cleanup.delete_expired()
    assert (Move.objects.count(), signed_in.get(f"/rooms/{upload.uid}/").status_code) == (3, 404)

    work()
    assert (import_queue.outcome(upload), Move.objects.count()) == (Room.objects.get(), 6)


def test_the_clean_up_ends_a_delete_that_was_cut_short(export, owner, signed_in, monkeypatch):
    room = import_export.import_file(owner, io.BytesIO(export))
    monkeypatch.setattr(deleting, "purge", lambda room_id: None)
    services.delete(room)
    for page in (f"/rooms/{room.uid}/", f"/join/{room.code}/", f"/play/{room.uid}/"):
        assert signed_in.get(page).status_code == 404
    assert Move.objects.exists()
    cleanup.delete_expired()
    assert (Room.objects.count(), Move.objects.count()) == (0, 0)


def test_an_old_export_expires_as_from_its_import(owner, work, frozen, settings):
    kept_for = timedelta(days=settings.KEEP_VISITORS_DAYS)
    run = runs.submit(owner, simulation.KIND, Scenario.parse(essay()))
    work()
    run.refresh_from_db()
    frozen.shift(2 * kept_for)
    upload = import_queue.start(
        Visitor("someone"), "run.json", io.BytesIO(exported(run, "all.json"))
    )
    work()
    copy = import_queue.outcome(upload)
    assert copy.created_at == run.created_at

    frozen.shift(kept_for - timedelta(days=1))
    cleanup.delete_expired()
    assert (set(Run.objects.all()), Log.objects.count()) == ({run, copy}, 0)
    frozen.shift(timedelta(days=2))
    cleanup.delete_expired()
    assert list(Run.objects.all()) == [run]


def test_nobody_can_fill_the_queue_with_imports(owner, queued):
    for _import in range(import_queue.MAX_UNFINISHED):
        import_queue.start(owner, "a.json", io.BytesIO(b"{}"))
    with pytest.raises(RefusedError, match="imports under way"):
        import_queue.start(owner, "a.json", io.BytesIO(b"{}"))


def test_no_full_garbage_collection_stops_the_workers_heartbeat(export, owner, work, monkeypatch):
    generations, import_file = [], import_export.import_file

    def import_much(*arguments):
        gc.callbacks.append(lambda _phase, info: generations.append(info["generation"]))
        _as_in_a_large_export = [[] for _row in range(2_000_000)]
        gc.callbacks.pop()
        return import_file(*arguments)

    monkeypatch.setattr(import_export, "import_file", import_much)
    import_queue.start(owner, "class.json", io.BytesIO(export))
    work()
    assert set(generations) == {0, 1}


def test_visitors_imports_leave_the_short_queue_to_others(owner, queued):
    for number in range(7):
        import_queue.start(Visitor(f"visitor {number}"), "a.json", io.BytesIO(b"{}"))
    import_queue.start(owner, "a.json", io.BytesIO(b"{}"))
    queues = Run.objects.order_by("pk").values_list("queue", flat=True)
    assert list(queues) == [*["short"] * 5, "long", "long", "short"]


def test_with_no_place_to_wait_the_page_shows_the_imports_progress(export, signed_in, queued):
    with uploads.place_to_wait(), uploads.place_to_wait():
        answer = signed_in.post("/imports/", {"file": io.BytesIO(export)}, follow=True)
    assert "The import is under way" in answer.text
