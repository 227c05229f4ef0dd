"""A real monitor, a real site and a real browser."""

import json
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from games.monitor.buffer import Buffer
from server_sim.machines.history import History
from tests.support.browser import DESKTOP, PHONE, press
from tests.support.busy_loops import busy, unused_uids
from tests.support.machines import batch_of, sample_of
from tests.support.needs import needs
from tests.support.server import COMMAND, PASSWORD, Server, clean_environment, is_alive, wait_until

pytestmark = pytest.mark.slow

# Three years behind, and set right after two seconds.
WITH_A_WRONG_CLOCK = """
import sys, threading, time, time_machine
from games.cli import main
with time_machine.travel(time.time() - 1e8) as clock:
    threading.Timer(2, clock.shift, [1e8]).start()
    main(sys.argv[1:])
"""


def add_machine(teacher, name):
    return teacher.as_a_page("POST", "/api/v1/machines", json={"name": name}).json()


def plots_of(teacher, machine, seconds=120):
    route = f"/api/v1/machines/{machine['id']}/history?seconds={seconds}"
    return teacher.as_a_page("GET", route).json()["plots"]


@contextmanager
def monitor(site, token, folder, *flags, command=COMMAND):
    words = ["monitor", "--url", site.url, "--state-dir", folder, "--interval", "0.5", "--json"]
    environment = clean_environment(SERVER_SIM_MACHINE_TOKEN=token)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, *words, *flags], env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def sign_in(page, site):
    page.goto(f"{site.url}/sign-in/?next=/machines/")
    page.get_by_label("Username").fill("teacher")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def test_no_sample_is_lost_or_doubled_by_a_killed_site_and_a_killed_monitor(tmp_path):
    with Server(tmp_path) as site:
        teacher, folder = site.teacher(), tmp_path / "monitor"
        machine = add_machine(teacher, "stats")
        with monitor(site, machine["token"], folder) as first:
            wait_until(lambda: plots_of(teacher, machine)["step_starts"])
            site.stop(signal.SIGKILL)
            wait_until(lambda: Buffer(folder / "samples.sqlite3").count() > 3)
            first.kill()
            assert "The samples are kept" in first.stderr.read()
        # As if the site's answers had been lost: the same samples are sent a second time.
        unsent = (folder / "samples.sqlite3").read_bytes()
        site.start()
        with monitor(site, machine["token"], folder, "--interval", "3600"):
            wait_until(lambda: Buffer(folder / "samples.sqlite3").count() == 0)
        (folder / "samples.sqlite3").write_bytes(unsent)
        with monitor(site, machine["token"], folder, "--duration", "1") as last:
            assert json.loads(last.stdout.read())["waiting"] == 0
        with closing(sqlite3.connect(folder / "samples.sqlite3")) as buffer:
            [taken] = buffer.execute("SELECT seq FROM sqlite_sequence").fetchone()
        with closing(sqlite3.connect(tmp_path / "data dir/db.sqlite3")) as database:
            blocks = database.execute("SELECT content FROM machines_block").fetchall()
        assert sum(len(History.from_bytes(content).frames) for [content] in blocks) == taken


def test_a_wrong_clock_on_the_machine_moves_no_sample_and_hashed_names_hide_the_logins(
    server, tmp_path
):
    teacher, began_at = server.teacher(), time.time()
    machine, command = (
        add_machine(teacher, "wrong clock"),
        [sys.executable, "-c", WITH_A_WRONG_CLOCK],
    )
    flags = "--duration", "3", "--hash-names"
    with monitor(server, machine["token"], tmp_path, *flags, command=command) as process:
        assert json.loads(process.stdout.read())["sent"] >= 3
    plots = plots_of(teacher, machine)
    assert began_at < plots["step_starts"][0] < plots["step_ends"][-1] - 2 < time.time()
    assert all(
        re.fullmatch(r"u[0-9a-f]{10}|\(.*\)", each["name"] or "()") for each in plots["layers"]
    )


def test_a_monitor_stops_when_its_token_is_replaced_and_a_second_one_is_refused(server, tmp_path):
    machine = add_machine(teacher := server.teacher(), "replaced")
    with monitor(server, machine["token"], tmp_path) as process:
        assert any("Sending samples" in line for line in process.stderr)
        with monitor(server, machine["token"], tmp_path) as second:
            assert (second.wait(60), "another monitor" in second.stderr.read()) == (2, True)
        teacher.as_a_page("POST", f"/api/v1/machines/{machine['id']}/token")
        assert (process.wait(60), "does not know this token" in process.stderr.read()) == (2, True)


@needs("Linux", "root")
def test_from_adding_a_machine_to_its_users_advice_and_its_silence(server, new_page, tmp_path):
    owner, user, [ann] = new_page(DESKTOP), new_page(PHONE), unused_uids(1)
    sign_in(owner, server)
    owner.get_by_label("The machine’s name").fill("<b>stats</b>")
    press(owner, "Add the machine")
    token = re.search(r"scm_\S+", owner.locator("#start-it").inner_text())[0]
    with busy(2, ann), monitor(server, token, tmp_path):
        expect(owner.locator("#heard")).to_contain_text("Live")
        owner.get_by_label("Who can see").select_option("named")
        press(owner, "Save")
        user.goto(owner.locator("#share-link").input_value())
        expect(user.locator("h1")).to_have_text("<b>stats</b>")
        for part in ("#users", "#picture", "#plots"):
            expect(user.locator(part)).to_contain_text(str(ann))
        user.get_by_label("Hours on one core").fill("3")
        press(user, "How many workers?")
        expect(user.locator("#line-to-run")).to_contain_text("MC_CORES=")

        owner.get_by_label("Who can see").select_option("unnamed")
        press(owner, "Save")
        expect(user.locator("#users")).to_contain_text("User 1")
        expect(user.locator("main")).not_to_contain_text(str(ann))
    expect(user.locator("#status")).to_have_text("Silent", timeout=40_000)
    for part in ("#picture", "#advice", "#answer"):
        expect(user.locator(part)).to_be_hidden()
    owner.get_by_label("Who can see").select_option("private")
    press(owner, "Save")
    expect(user.get_by_text("no longer open to you")).to_be_visible()

    owner.get_by_role("link", name="Open the dashboard").click()
    owner.get_by_text("Mark the day that").click()
    owner.get_by_label("The new rule").select_option("per_user")
    owner.get_by_label("The first day").fill("2020-01-01")
    press(owner, "Mark it")
    press(owner, "Did it work?")
    expect(owner.get_by_text("nothing to compare with")).to_be_in_viewport()


def test_serve_watches_its_own_machine_and_a_worker_thins_old_samples(tmp_path):
    with Server(tmp_path, "--monitor") as site:
        teacher = site.teacher()
        old = add_machine(teacher, "old")
        batch = batch_of([sample_of(("ann", 1, 1))] * 120, age=86400).model_dump()
        bearer = {"Authorization": f"Bearer {old['token']}"}
        teacher.post("/api/v1/machines/samples", json=batch, headers=bearer).raise_for_status()

        def statuses():
            return sorted(
                m["now"]["status"] for m in teacher.as_a_page("GET", "/api/v1/machines").json()
            )

        wait_until(lambda: statuses() == ["live", "silent"])
        with closing(sqlite3.connect(tmp_path / "data dir/db.sqlite3")) as database:
            wait_until(
                lambda: database.execute("SELECT 1 FROM machines_block WHERE step").fetchall(), 120
            )
        [process] = site.monitors()
    wait_until(lambda: not is_alive(process))


def test_a_span_of_the_demo_leads_to_the_sandbox_the_best_rule_and_did_it_work(server, new_page):
    page = new_page(DESKTOP)
    page.goto(f"{server.url}/machines/demo/?seconds=2592000")
    expect(page.locator("#status")).to_have_text("Generated")
    plot = page.locator(".nsewdrag").first
    plot.drag_to(
        plot,
        source_position={"x": 100, "y": 50},
        target_position={"x": 700, "y": 50},
        force=True,
        steps=5,
    )
    expect(page).to_have_url(re.compile(r"seconds=1\d{6}&end="))
    dragged = page.url
    press(page, "Find the best rule")
    expect(page.locator("#verdict")).to_contain_text("what you run now: no rule", timeout=120_000)
    page.goto(dragged)
    press(page, "Show it")
    expect(page).not_to_have_url(dragged)
    press(page, "Open in the sandbox")
    expect(page.locator("#scenarios")).to_contain_text("A tick is")
    expect(page.locator("#results")).to_contain_text("Who has the cores")
    page.goto(dragged)
    press(page, "Did it work?")
    expect(page.locator("#verdict")).to_contain_text("The rule: Fair share", timeout=120_000)


def test_the_length_of_a_spans_log_fits_in_its_tile_on_a_phone(server, new_page):
    page = new_page(PHONE)
    page.goto(f"{server.url}/machines/demo/?seconds=172800")
    press(page, "Find the best rule")
    page.wait_for_url(lambda url: "/machines/" not in url)
    page.goto(f"{server.url}/logs/")
    page.get_by_role("link", name="Demo machine").first.click()
    length = page.locator("#understood .points").last
    expect(length).to_contain_text("hours", timeout=120_000)
    assert length.evaluate("text => text.scrollWidth <= text.clientWidth")
