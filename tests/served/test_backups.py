import csv
import json
import sqlite3
import stat
import subprocess
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support import services
from tests.support.browser import move, read_briefing
from tests.support.courses import QUIZ, asking
from tests.support.machines import batch_of, sample_of
from tests.support.needs import needs
from tests.support.scenarios import essay
from tests.support.server import COMMAND, Client, Server, clean_environment
from tests.support.students import Hall

pytestmark = pytest.mark.slow


def command(folder, *words, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, words), "--data-dir", folder / "data dir"],
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
    )


def refusal(*arguments, **variables):
    ended = command(*arguments, **variables)
    assert (ended.returncode, "Traceback" in ended.stderr) == (2, False), ended.stderr
    return ended.stderr


def rows_in(file):
    """But for what tells the time. The two databases order a JSON object's keys differently."""

    def read(cell):
        return json.loads(cell) if isinstance(cell, str) and cell.startswith('{"') else cell

    with closing(sqlite3.connect(file)) as database:
        tables = [
            name
            for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        skipped = {"manifest", "django_migrations", "sqlite_sequence"}
        return {
            table: [
                {key: read(cell) for (key, *_), cell in zip(rows.description, row, strict=True)}
                for row in rows
            ]
            for table in sorted(set(tables) - skipped)
            for rows in [database.execute(f"SELECT * FROM {table} ORDER BY 1")]
        }


@pytest.fixture(scope="module")
def saved(server, tmp_path_factory):
    """Made while the server runs."""
    with Hall(server, 3, rounds=2).playing() as hall:
        visitor = Client(server.url)
        run = visitor.run(essay())
    with visitor.socket(run) as socket:
        socket.until(lambda message: message["status"] == "done")
    call = partial(hall.teacher.as_a_page, "POST")
    course = call("/api/v1/courses", json={"title": "Commons"}).json()
    spec = {"course": course["id"], "title": "H", "steps": [asking(QUIZ)]}
    homework = f"/homework/{call('/api/v1/assignments', json=spec).json()['id']}/"
    visitor.submit(course["enrol_link"], name="Ada")
    visitor.submit(homework, start="")
    visitor.submit(homework, asked=0, question=0, choice=0)
    visitor.get("/lti/keys/")
    token = call("/api/v1/machines", json={"name": "stats"}).json()["token"]
    samples = batch_of([sample_of(("ann", 120, 30), ("bo", 8, 2))] * 20).model_dump()
    bearer = {"Authorization": f"Bearer {token}"}
    visitor.post("/api/v1/machines/samples", json=samples, headers=bearer).raise_for_status()
    file = tmp_path_factory.mktemp("backups") / "første backup"
    assert command(server.folder, "backup", file, SERVER_SIM_SECRET_KEY="another").returncode == 0
    export = hall.teacher.get(f"{hall.room['page']}moves.csv").text
    kept = {"run": run, "export": export, "course": course["id"]}
    return SimpleNamespace(file=file, hall=hall, visitor=visitor, **kept)


@needs("postgresql")
def test_from_embedded_to_postgresql_and_back(saved, tmp_path):
    with services.PostgreSQL() as postgresql:
        there = {"DATABASE_URL": postgresql.url}
        restored = command(tmp_path, "restore", saved.file, "--json", **there)
        assert json.loads(restored.stdout)["moves"] >= 5, restored.stderr
        assert command(tmp_path, "backup", tmp_path / "again", **there).returncode == 0
        assert rows_in(tmp_path / "again") == rows_in(saved.file)

        with Server(tmp_path, **there) as moved:
            teacher, visitor, signed_in = moved.teacher(), Client(moved.url), Client(moved.url)
            assert teacher.get(f"{saved.hall.room['page']}moves.csv").text == saved.export
            visitor.cookies.update(dict(saved.visitor.cookies))
            assert visitor.get(saved.run).status_code == 200
            assert "10 / 10" in visitor.get(f"/study/{saved.course}/").text
            signed_in.cookies.update(dict(saved.hall.teacher.cookies))
            assert signed_in.get("/account/").url.path == "/sign-in/"
            # New rows get ids that are free.
            with Hall(moved, 3, rounds=1).playing():
                elsewhere = tmp_path / "another machine"
                assert "is running" in refusal(
                    elsewhere, "restore", saved.file, "--replace", **there
                )


def test_restoring_over_data_takes_a_flag_and_keeps_what_was_there(saved, tmp_path):
    assert command(tmp_path, "restore", saved.file).returncode == 0
    assert "Add --replace" in refusal(tmp_path, "restore", saved.file)
    again = command(tmp_path, "restore", saved.file, "--replace", "--json")
    assert rows_in(json.loads(again.stdout)["earlier_data"]) == rows_in(saved.file)


def test_a_backup_is_private_and_is_not_written_over_or_restored_under_a_server(saved, server):
    assert stat.S_IMODE(saved.file.stat().st_mode) == 0o600
    assert saved.hall.teacher.cookies["server_sim_session"].encode() not in saved.file.read_bytes()
    assert "exists" in refusal(server.folder, "backup", saved.file)
    assert "already using" in refusal(server.folder, "restore", saved.file, "--replace")


def test_what_is_no_whole_backup_is_refused_with_its_cause(saved, tmp_path):
    whole, file = saved.file.read_bytes(), tmp_path / "file"
    for content, cause in {b"PK": "is not a backup", whole[:50_000]: "cut short"}.items():
        file.write_bytes(content)
        assert cause in refusal(tmp_path, "restore", file)
    file.write_bytes(whole)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("INSERT INTO django_migrations VALUES (9999, 'classroom', '9999', '')")
    assert "later release" in refusal(tmp_path, "restore", file)
    assert "the database is empty" in refusal(tmp_path, "backup", tmp_path / "nothing")


def test_a_program_plays_on_with_its_token_after_a_restore(tmp_path):
    with Server(tmp_path) as server:
        teacher, program = server.teacher(), Client(server.url)
        call = partial(teacher.as_a_page, "POST")
        page = call("/api/v1/rooms", json={"rounds": 1}).json()["page"]
        token = call(f"/api/v1{page}programs", json={"nickname": "Robot"}).json()["token"]
        program.headers["Authorization"] = f"Bearer {token}"
        program.get("/api/v1/seat").raise_for_status()
        teacher.control(page, "start")
        assert command(tmp_path, "backup", tmp_path / "early").returncode == 0
        teacher.control(page, "end")
        server.stop()
        assert command(tmp_path, "restore", tmp_path / "early", "--replace").returncode == 0
        server.start()

        view = program.get("/api/v1/seat").json()
        assert view["status"] == "your_turn"
        turn = {key: view[key] for key in ("part", "round", "turn")}
        chosen = {"option": view["options"][0]["number"], **turn}
        program.post("/api/v1/seat/move", json=chosen).raise_for_status()
        moves = csv.DictReader(server.teacher().get(f"{page}moves.csv").text.splitlines())
        assert [row["made_by"] for row in moves if row["is_program"] == "1"] == ["program"]


def test_a_page_that_stayed_open_follows_the_game_back(tmp_path, new_page):
    with Server(tmp_path) as server:
        page = new_page()
        page.goto(server.url)
        page.locator("[name=role][value=A]").first.click()
        read_briefing(page)
        page.locator("form.move").wait_for()
        assert command(tmp_path, "backup", tmp_path / "early").returncode == 0
        move(page, "run:4")
        expect(page.get_by_role("button", name="Next round")).to_be_visible()
        server.stop()
        assert command(tmp_path, "restore", tmp_path / "early", "--replace").returncode == 0
        server.start()
        expect(page.locator("form.move")).to_be_visible()
