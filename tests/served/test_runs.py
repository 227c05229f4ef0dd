"""Runs on real Celery workers."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, plotted
from tests.support.scenarios import job
from tests.support.server import Client, Server, is_alive

# Enough jobs at once to keep a worker busy for a few seconds.
SLOW = {
    "server": {"cores": 64, "scheduler": "per_user"},
    "actors": [job(f"J{n}", 100 + n, 4, start=n / 10, user=f"u{n % 50}") for n in range(6000)],
}


def has_status(*statuses):
    return lambda message: message["status"] in statuses


def test_a_scenario_typed_in_the_browser_is_plotted_and_exported(server, new_page):
    page, name = new_page(DESKTOP), "<b>C</b> & <a href='/'>D</a>"
    page.goto(f"{server.url}/runs/new/")
    page.get_by_role("button", name="Add a job").click()
    page.get_by_role("button", name="Remove").first.click()
    added = page.locator(".job").last
    added.get_by_label("Name").fill(name)
    added.get_by_label("Work (core-ticks)").fill("3200")
    added.get_by_label("Workers").fill("many")
    page.get_by_role("button", name="Run it").click()
    expect(added).to_contain_text("Must be a whole number")
    added.get_by_label("Workers").fill("32")
    page.get_by_role("button", name="Run it").click()

    expect(page.locator("#run-status")).to_have_text("Done")
    light = plotted(page, "cores")["B"]
    assert light["x"] == pytest.approx([0, 20, 20, 40, 40, 110])
    assert light["own"] == pytest.approx([0, 0, 16, 16, 0, 0])
    page.locator("[data-chart=cores] .plot").hover()
    expect(page.locator("[data-chart=cores] .hoverlayer")).to_contain_text(name)
    expect(page.locator("#jobs tbody td").nth(5)).to_have_text(name)
    with page.expect_download() as download:
        page.get_by_role("link", name="Jobs as CSV").click()
    assert "B,B,B,320,32,0,20,1,4,finished,40,2,1" in download.value.path().read_text()


def test_an_uploaded_run_shows_its_plots_under_way_and_can_be_cancelled(server, new_page, tmp_path):
    page = new_page()
    longer = {**SLOW, "actors": [*SLOW["actors"], *(job(f"K{n}", 9 + n, 2) for n in range(4000))]}
    (tmp_path / "busy day.json").write_text(json.dumps(longer))
    page.goto(f"{server.url}/runs/new/")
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


def test_a_run_survives_a_killed_worker_and_a_restart(tmp_path):
    with Server(tmp_path) as server:
        client = Client(server.url)
        page = client.run(SLOW)
        with client.socket(page) as socket:
            socket.until(has_status("running"))
            killed = server.workers()
            for worker in killed:
                worker.kill()
            socket.until(has_status("queued"))
            socket.until(has_status("running"))
        assert len(server.workers()) == len(killed)
        assert not any(map(is_alive, killed))
        server.stop()
        server.start()
        with client.socket(page) as socket:
            socket.until(has_status("done"))
        assert page in client.get("/runs/").text
        assert len(client.get(f"{page}actors.csv").text.splitlines()) == 6001
