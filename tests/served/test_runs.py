"""Runs on real Celery workers."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from server_sim import Sweep, sweep
from server_sim.labs import decima
from tests.support.games import random_game
from tests.support.manual import ROOT, blocks
from tests.support.needs import needs
from tests.support.scenarios import SLOW, essay, job
from tests.support.server import PATIENCE, Client, Server, clean_environment, is_alive, wait_until


def has_status(*statuses):
    return lambda message: message["status"] in statuses


def test_an_uploaded_run_shows_its_plots_under_way_and_can_be_cancelled(server, new_page, tmp_path):
    page = new_page()
    longer = {**SLOW, "actors": [*SLOW["actors"], *(job(f"K{n}", 9 + n, 2) for n in range(4000))]}
    (tmp_path / "busy day.json").write_text(json.dumps(longer))
    page.goto(f"{server.url}/sandbox/file/")
    page.get_by_label("Scenario file").set_input_files(tmp_path / "busy day.json")
    page.get_by_role("button", name="Upload and run").click()
    expect(page.locator("[data-chart=cores] .legend")).to_contain_text("All others")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#run-status")).to_have_text("Cancelled")
    expect(page.locator("h1")).to_have_text("busy day")


def test_progress_and_plots_are_streamed(server):
    client = Client(server.url)
    with client.socket(client.run(SLOW)) as socket:
        midway = socket.until(lambda message: message["display"])
        done = socket.until(has_status("done"))
    assert (midway["status"], 0 < midway["progress"] < 1) == ("running", True)
    so_far, whole = (each["display"]["chart"]["timeline"]["edges"][-1] for each in (midway, done))
    assert 0 < so_far < whole
    assert done["display"]["summary"]["actor_count"] == 6000


@pytest.mark.slow
def test_a_run_survives_a_killed_worker_and_a_restart(tmp_path):
    with Server(tmp_path) as server:
        client = Client(server.url)
        page = client.run(SLOW)
        with client.socket(page) as socket:
            before = socket.until(lambda message: message["progress"] > 0.2)["progress"]
            killed = server.workers()
            for worker in killed:
                worker.kill()
            socket.until(lambda message: 0 < message["progress"] < before)
        wait_until(lambda: len(server.workers()) == len(killed))
        assert not any(map(is_alive, killed))
        server.stop()
        server.start()
        with client.socket(page) as socket:
            socket.until(has_status("done"))
        assert page in client.get("/runs/").text
        assert len(client.get(f"{page}actors.csv").text.splitlines()) == 6001


@pytest.mark.slow
def test_a_training_goes_on_from_its_checkpoint_when_its_worker_is_killed(tmp_path):
    settings = {"imitation_steps": 60, "iterations": 12, "rollouts": 2}
    uninterrupted = decima.train(decima.Training(**settings))
    with Server(tmp_path) as server:
        client = Client(server.url)
        run = client.as_a_page("POST", "/api/v1/labs/decima/train", json={"settings": settings})
        with client.socket(run.json()["page"]) as socket:
            socket.until(lambda message: message["progress"] > 0.45)
            for worker in server.workers():
                worker.kill()
            since = []
            socket.until(lambda message: since.append(message) or message["status"] == "done")
        result = client.as_a_page("GET", f"/api/v1/runs/{run.json()['id']}/result").json()
    # The run may be queued for too short a time for its page to be told.
    with closing(sqlite3.connect(tmp_path / "data dir" / "db.sqlite3")) as database:
        assert database.execute("SELECT attempt FROM experiments_run").fetchall() == [(2,)]
    assert not any(0 < each["progress"] < 0.4 for each in since)
    assert result == uninterrupted.model_dump(mode="json")


def test_two_workers_share_a_sweep_that_a_script_started_and_repeats(server):
    page = server.teacher().submit("/account/", name="a script").text
    script, teacher = Client(server.url), server.teacher()
    script.headers["Authorization"] = "Bearer " + re.search(r'sc_[^"]+', page)[0]
    axis = {"parameter": "actors[0].workers", "start": 1, "stop": 100, "steps": 100}
    plan = {"scenario": essay(heavy={"work_spread": 0.5}), "axes": [axis], "seeds": 20}
    run = script.post("/api/v1/sweeps", json=plan).json()
    with teacher.socket(run["page"]) as socket:
        socket.until(has_status("done"))
    points = script.get(f"/api/v1/runs/{run['id']}/result").json()["points"]
    assert points == [point.model_dump(mode="json") for point in sweep(Sweep.parse(plan))]
    # They were started for the first sweep, which one of them may have done alone.
    wait_until(lambda: "“long”: workers 2" in teacher.get("/status/").text)
    with teacher.socket(script.post(f"/api/v1/runs/{run['id']}/repeat").json()["page"]) as socket:
        assert socket.until(lambda message: message["parts"].get("running") == 2)["progress"] < 1
        assert socket.until(has_status("done"))["is_identical"] is True


@needs("curl", "jq")
def test_the_manuals_example_of_the_api_runs(server, tmp_path):
    [script] = blocks("sh", [ROOT / "docs/reference/http-api.md"])
    token = re.search(r'sc_[^"]+', server.teacher().submit("/account/", name="curl").text)[0]
    (tmp_path / "scenario.json").write_text(json.dumps(essay()))
    command = ["bash", "-ec", script.replace("http://127.0.0.1:8000", server.url)]
    environment = clean_environment(TOKEN=token, no_proxy="127.0.0.1")
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=PATIENCE)
    assert json.loads(printed.splitlines()[-1])["duration"] == 110
    assert "actors" in load_workbook(tmp_path / "run.xlsx").sheetnames


def test_a_debrief_is_made_while_every_other_worker_is_busy(tmp_path):
    with Server(tmp_path) as server:
        visitor, teacher = Client(server.url), server.teacher()
        slow = {"game": random_game(0, 20, 20, 999).to_json()}
        solve = visitor.as_a_page("POST", "/api/v1/solutions", json=slow).json()
        crowd = {"actors": SLOW["actors"][:2000], "policies": SLOW["policies"][:1] * 8}
        short = [visitor.run(SLOW | crowd) for _run in range(9)]
        console, code = teacher.new_room()
        Client(server.url).join(code, "Otter")
        for action in ("start", "close-round", "end"):
            teacher.control(console, action)

        wait_until(lambda: "data-pending" not in teacher.get(f"{console}debrief/").text)
        for page in (solve["page"], short[-1]):
            run = visitor.as_a_page("GET", f"/api/v1{page.rstrip('/')}").json()
            assert run["status"] in ("queued", "running")
