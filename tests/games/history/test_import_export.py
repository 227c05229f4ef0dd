import io
import json
import random
from contextlib import suppress

import openpyxl
import pytest

from games.accounts.models import Visitor
from games.catalog.models import PolicySet
from games.classroom.models import Room
from games.classroom.services.play import chat
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds import simulation, sweep
from games.history import import_export
from games.labels.models import Labels
from server_sim import InputError, Scenario, Sweep
from tests.support.classroom import switch_on
from tests.support.exports import exported, rows_in
from tests.support.scenarios import essay


@pytest.fixture
def owner(teacher):
    return Visitor("", teacher.pk)


@pytest.fixture(params=["room", "simulation", "sweep"])
def item(request, new_class, owner, work):
    scenario = essay({"kind": "core_cap", "cores": 20}, heavy={"name": "=Æ", "work_spread": 0.1})
    if request.param == "room":
        lecture = new_class(4, levers=PolicySet.objects.get(slug="deterring"), has_chat=True)
        chat.send_message(lecture.id_of("A"), "=Hej")
        lecture.play_round(lever=switch_on("overload_penalty"))
        for _round in range(2):
            lecture.next_round()
            lecture.predict("B", "A", "64")
            lecture.play_round(heavy=64)
        made = lecture.room
    elif request.param == "simulation":
        made = runs.submit(owner, simulation.KIND, Scenario.parse(scenario))
    else:
        made = runs.submit(owner, sweep.KIND, Sweep.parse({"scenario": scenario, "seeds": 3}))
    work()
    made.refresh_from_db()
    made.relabel(Labels.parse({"note": "Køge\nmonday", "tags": "x, y"}))
    return made


def imported(owner, content):
    return import_export.import_file(owner, io.BytesIO(content))


def test_an_import_exports_the_same_again_with_the_catalog_gone(item, owner):
    content = exported(item, "all.json")
    item.delete()
    PolicySet.objects.all().delete()
    copy = imported(owner, content)
    before, after = json.loads(content), json.loads(exported(copy, "all.json"))
    assert (after["tables"], after["labels"]) == (before["tables"], before["labels"])
    assert (copy.is_complete, copy.share_token) == (True, "")


def test_the_three_formats_hold_the_same_rows_and_the_codebook_every_column(item):
    tables = json.loads(exported(item, "all.json"))["tables"]
    book = openpyxl.load_workbook(io.BytesIO(exported(item, "all.xlsx")))
    explained = {
        (table, column) for table, column, meaning in tables["codebook"]["rows"] if meaning
    }
    for name, table in tables.items():
        in_csv = rows_in(exported(item, f"{name}.csv"))
        assert len(in_csv) == len(table["rows"]) == book[name].max_row - 1 > 0
        assert list(in_csv[0]) == table["columns"] == [cell.value for cell in book[name][1]]
        assert name == "codebook" or {(name, column) for column in table["columns"]} <= explained
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_a_copy_for_others_holds_no_note_and_no_nickname(item):
    assert b"monday" in exported(item, "all.json")
    content = exported(item, "all.json", for_others=True)
    assert b"monday" not in content
    assert b"student 0" not in content


def test_an_imported_run_gives_the_identical_result_again(owner, work):
    run = runs.submit(owner, simulation.KIND, Scenario.parse(essay(heavy={"work_spread": 0.3})))
    work()
    run.refresh_from_db()
    export = json.loads(exported(run, "all.json"))
    honest = runs.repeat(owner, imported(owner, json.dumps(export).encode()))
    export["result"]["cost"] += 1
    edited = runs.repeat(owner, imported(owner, json.dumps(export).encode()))
    work()
    assert [runs.snapshot(each.pk)["is_identical"] for each in (honest, edited)] == [True, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": "server-commons", "ty', "not whole, valid JSON"),
        (b"[" * 100_000, "not whole, valid JSON"),
        (json.dumps(essay()).encode(), "goes in the sandbox"),
        (b'{"format": "server-commons", "version": 2}', "reads version 1 only"),
    ],
    ids=["cut short", "nested", "a scenario", "newer"],
)
def test_another_kind_of_file_is_told_apart(owner, content, message):
    with pytest.raises(InputError, match=message):
        imported(owner, content)


def test_a_damaged_export_is_refused_whole_or_can_be_opened(item, owner, client, teacher):
    client.force_login(teacher)
    original, rng = exported(item, "all.json"), random.Random(0)
    for _try in range(40):
        holder = document = json.loads(original)
        del document["tables"]
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list) and rng.random() < 0.9):
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 10**30, "\0", "x" * 300, [], {}])
        count = Room.objects.count() + Run.objects.count()
        with suppress(InputError):
            copy = imported(owner, json.dumps(document).encode())
            count += 1
            page = f"/rooms/{copy.uid}/review/" if isinstance(copy, Room) else f"/runs/{copy.uid}/"
            assert client.get(page).status_code in (200, 404)
            assert exported(copy, "all.json")
        assert Room.objects.count() + Run.objects.count() == count
