import os

import pytest
from click.testing import CliRunner

from games.catalog.models import PolicySet
from games.classroom.models import Move
from games.cli import main
from games.core import plugins
from games.experiments.models import Run
from server_sim.bots import bot
from server_sim.play.bots import Lineup
from server_sim.play.choices import Choice
from tests.support.api import api
from tests.support.manual import write_plugin
from tests.support.scenarios import job

POLICIES = {"policies": [{"kind": "equal_slices"}]}


@pytest.fixture
def plug_in(tmp_path, unplug):
    def plug_in():
        os.environ[plugins.VARIABLE] = str(write_plugin(tmp_path))
        plugins.load()

    plug_in()
    return plug_in


def test_its_fields_are_in_the_sandbox(plug_in, client, lesson):
    form = client.get("/sandbox/").context["forms"]["policies"]["equal_slices"]
    assert (form["title"], [each["key"] for each in form["fields"]]) == (
        "Equal slices",
        ["applies_to", "price", "slack"],
    )
    assert form["fields"][-1]["hint"] == "2 allows twice the equal share."


def test_what_was_stored_says_why_it_does_not_open_and_is_kept(
    plug_in, unplug, new_class, signed_in, work
):
    entry = api(signed_in, "post", "policy-sets", {"name": "mine", "spec": POLICIES}).json()
    scenario = {"server": {"cores": 8}, "actors": [job("A", 80, 8)], **POLICIES}
    run = api(signed_in, "post", "simulations", scenario).json()["page"]
    work()
    room = new_class(levers=PolicySet.objects.get(uid=entry["id"])).room
    pages = [run, f"/rooms/{room.uid}/", f"/catalog/policy-sets/{entry['id']}/"]
    unplug()

    lists = [
        "/",
        "/catalog/",
        "/rooms/",
        "/runs/",
        "/sandbox/",
        "/rooms/new/",
        "/solver/",
    ]
    assert {signed_in.get(each, follow=True).status_code for each in lists} == {200}
    for page in pages:
        assert "“equal_slices” is not known" in signed_in.get(page).text
    plug_in()
    assert {signed_in.get(page).status_code for page in pages} == {200}
    assert Run.objects.filter(status="done").exists()


def test_a_faulty_bot_holds_no_group_up(unplug, new_class, caplog):
    @bot("B")
    def faulty(view):
        raise KeyError("mine")

    new_class(1, bots=Lineup(b="faulty")).move("A", Choice(workers=32))
    assert Move.objects.get(role="B").source == "bot"
    assert "the bot faulty failed in round 1: KeyError('mine')" in caplog.text


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import os\nos.nothing", "line 2: AttributeError"),
        ("def broken(:", "SyntaxError"),
        (None, "No such file"),
    ],
)
def test_a_plugin_that_does_not_load_is_bad_input(tmp_path, unplug, code, message):
    if code:
        (tmp_path / "json.py").write_text(code)
    ended = CliRunner().invoke(main, ["--plugin", str(tmp_path / "json.py"), "lessons"])
    assert (ended.exit_code, message in ended.stderr, "json.py" in ended.stderr) == (2, True, True)


def test_a_room_in_play_whose_plugin_is_gone_can_be_deleted(plug_in, unplug, new_class, signed_in):
    page = f"/rooms/{new_class(bots=Lineup(b='two_strikes')).room.uid}/"
    assert signed_in.post(f"{page}delete/").status_code == 409
    unplug()
    assert 'action="delete/"' in signed_in.get(page).text
    signed_in.post(f"{page}delete/")
    assert signed_in.get(page).status_code == 404


def test_a_plugin_is_found_in_a_folder_with_a_comma(tmp_path, unplug, monkeypatch):
    (folder := tmp_path / "Thesis, final").mkdir()
    monkeypatch.chdir(write_plugin(folder).parent)
    assert CliRunner().invoke(main, ["--plugin", "mine.py", "lessons"]).exit_code == 0
    assert plugins.configured_names() == [str(folder / "mine.py")]


@pytest.mark.parametrize("name", ["server_sim_plugin_pack", "server_sim_plugin_pack/rules.py"])
def test_runs_get_the_version_of_the_code_that_was_loaded(name, tmp_path, unplug, monkeypatch):
    (package := tmp_path / "server_sim_plugin_pack").mkdir()
    (package / "__init__.py").write_text("from . import rules")
    (package / "rules.py").write_text("CAP = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    plugins.configure([name])
    plugins.load()
    (package / "rules.py").write_text("CAP = 2")
    before = plugins.code_version()
    plugins.load()
    assert plugins.code_version() != before
