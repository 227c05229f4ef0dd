"""Real processes are killed while students play."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from tests.support import production as set_up
from tests.support import services
from tests.support.browser import join, move, new_room, read_briefing, sign_in
from tests.support.live import LiveStudent, check_all_saw_one_game, live_room, play_out
from tests.support.needs import needs, require
from tests.support.scenarios import SLOW, essay
from tests.support.server import COMMAND, PASSWORD, Client, Server, is_alive, wait_until
from tests.support.students import Hall

pytestmark = pytest.mark.slow

LOST = "The connection is lost. Trying again…"


@pytest.fixture(scope="module")
def _production(tmp_path_factory):
    require(*set_up.NEEDS)
    with set_up.Production(tmp_path_factory.mktemp("faults"), webs=2, WEB_PROCESSES="1") as site:
        yield site


@pytest.fixture
def production(_production):
    _production.mend()
    return _production


def on_both(production, count, **room):
    return Hall(production, count, [web.url for web in production.webs], **room)


def play_on(hall, moves=12):
    so_far = len(hall.acknowledged)
    wait_until(lambda: len(hall.acknowledged) >= so_far + moves)


class Phone:
    """One student in Chromium, whose turn it is, in a room of their own."""

    def __init__(self, site, page):
        self.page, teacher = page, site.teacher()
        self.room = room = new_room(teacher, has_timer=True, move_seconds=100)
        join(page, site.url, room["code"], "Otter")
        expect(page.get_by_role("heading", name="You are in, Otter")).to_be_visible()
        teacher.control(room["page"], "start")
        read_briefing(page)
        expect(page.locator("form.move")).to_be_visible()

    def seconds_left(self):
        return self.page.locator("#status .timer").evaluate("timer => timer.secondsLeft()")

    def sit_through(self, begin, end):
        before = self.seconds_left()
        begin()
        expect(self.page.get_by_text(LOST)).to_be_visible()
        self.page.wait_for_timeout(7000)
        end()
        expect(self.page.get_by_text(LOST)).to_be_hidden()
        wait_until(lambda: self.seconds_left() > before - 5)
        move(self.page, "run:32")
        expect(self.page.get_by_role("button", name="Next round")).to_be_visible()


def test_killing_the_embedded_server_in_mid_round(tmp_path, new_page):
    with Server(tmp_path) as server:
        phone = Phone(server, new_page())
        with Hall(server, 12, rounds=8).playing() as hall:
            play_on(hall)
            phone.sit_through(lambda: server.stop(signal.SIGKILL), server.start)
        assert hall.reconnections
        assert {row["made_by"] for row in hall.check_nothing_was_lost_or_doubled()} <= {
            "player",
            "",
        }


def test_killing_one_web_process_of_two(production):
    with on_both(production, 12, rounds=8).playing() as hall:
        play_on(hall)
        production.webs[1].kill()
        production.mend()
    assert hall.reconnections
    hall.check_nothing_was_lost_or_doubled()


def test_restarting_postgresql(production, new_page):
    phone, visitor = Phone(production, new_page()), Client(production.url)

    def crash():
        production.postgresql.stop()
        assert production.status(production.webs[0])["database"] is False
        assert [visitor.get(path).status_code for path in ("/healthz", "/status/")] == [503, 503]

    with visitor.socket(run := visitor.run(SLOW)) as socket:
        socket.until(lambda message: message["progress"] > 0)
    with on_both(production, 12, rounds=8).playing() as hall:
        play_on(hall)
        phone.sit_through(crash, production.postgresql.start)
    assert hall.reconnections
    hall.check_nothing_was_lost_or_doubled()
    with visitor.socket(run) as socket:
        socket.until(lambda message: message["status"] == "done")


def test_restarting_redis(production):
    visitor, watching = Client(production.webs[1].url), production.teacher()
    with on_both(production, 12, rounds=8).playing() as hall:
        play_on(hall)
        production.redis.stop()
        run = visitor.run(essay())
        play_on(hall)
        wait_until(lambda: production.status(production.webs[0])["broker"] is False)
        production.redis.start()
    hall.check_nothing_was_lost_or_doubled()
    with visitor.socket(run) as socket:
        socket.until(lambda message: message["status"] == "done")
    # Nothing but the channel layer brings a console the news of another process.
    console, code = watching.new_room()
    with watching.socket(console) as socket:
        socket.until()
        visitor.join(code, "Otter")
        assert socket.until() == {"type": "stale"}


def test_killing_a_worker_in_mid_run(production):
    visitor = Client(production.url)
    with visitor.socket(visitor.run(SLOW)) as socket:
        socket.until(lambda message: message["progress"] > 0)
        production.long.kill()
        production.short.kill()
        socket.until(lambda message: message["status"] == "queued")
        wait_until(lambda: production.status(production.webs[0])["workers"] is False)
        production.mend()
        done = socket.until(lambda message: message["status"] == "done")
    assert done["display"]["summary"]["actor_count"] == len(SLOW["actors"])


def test_two_processes_close_one_round(production):
    """Both clocks find the same deadlines, while the teacher closes the round on both."""
    logged_before = [len(web.log()) for web in production.webs]
    with on_both(production, 24, thinking=0, rounds=3, move_seconds=5).playing() as hall:
        teachers = [Client(web.url) for web in production.webs]
        for each in teachers:
            each.cookies.update(dict(hall.teacher.cookies))
        wait_until(lambda: all("round" in state for state in hall.states.values()))
        with ThreadPoolExecutor(2) as threads:
            for action in ("close-round", "next-round", "close-round"):
                list(threads.map(lambda t, a=action: t.control(hall.room["page"], a), teachers))
    rows = hall.check_nothing_was_lost_or_doubled()
    assert (len(rows), {row["made_by"] for row in rows}) == (24 * 3, {"timeout", ""})
    for web, before in zip(production.webs, logged_before, strict=True):
        entries = map(json.loads, web.log()[before:].splitlines())
        assert [entry for entry in entries if entry["level"] != "INFO"] == []


def test_a_socket_that_was_idle_for_30_seconds_still_gets_news_from_another_process(production):
    teacher, student = production.teacher(), Client(production.webs[1].url)
    console, code = teacher.new_room()
    with student.socket(student.join(code, "Otter"), ping_interval=None) as socket:
        assert socket.until()["type"] == "lobby"
        teacher.control(console, "start")
        socket.take_seat()
        time.sleep(30)
        teacher.control(console, "pause")
        assert socket.until(lambda message: message["type"] != "forecasts")["status"] == "paused"


def test_a_live_game_on_two_processes_goes_on_when_each_is_killed_in_turn(production):
    teacher = production.teacher()
    room = live_room(teacher, seconds=16)
    students = [
        LiveStudent(production.webs[n % 2].url, room["code"], f"s{n}", 0.3) for n in range(6)
    ]

    def kill_each():
        for at, web in enumerate(production.webs):
            wait_until(lambda: students[1 - at].seen.get("tick", 0) > 8 + 16 * at)  # noqa: B023
            web.kill()
            ticks = students[1 - at].seen["tick"]
            wait_until(lambda: students[1 - at].seen["tick"] > ticks + 2)  # noqa: B023
            # Or the game could be over before a slow machine has the process back.
            survivor = Client(production.webs[1 - at].url)
            survivor.cookies.update(dict(teacher.cookies))
            survivor.control(room["page"], "pause")
            production.mend()
            survivor.control(room["page"], "resume")

    play_out(teacher, room, students, kill_each)
    check_all_saw_one_game(teacher, room, students)


def test_a_backup_made_during_a_live_game_is_restored_and_played_to_its_end(production, tmp_path):
    """The pages stay open, on both web processes, while the database is taken back in time."""
    teacher, backup = production.teacher(), tmp_path / "backup"
    room = live_room(teacher, seconds=12)
    students = [
        LiveStudent(production.webs[n % 2].url, room["code"], f"s{n}", 0.3) for n in range(6)
    ]

    def back_up_and_go_back():
        wait_until(lambda: all(each.seen.get("tick", 0) > 8 for each in students))
        teacher.control(room["page"], "pause")
        production.prepare.run(*COMMAND, "backup", backup).check_returncode()
        kept = [len(each.acknowledged) for each in students]
        saved = teacher.get(f"{room['page']}deeds.csv").text
        teacher.control(room["page"], "resume")
        wait_until(lambda: sum(len(each.acknowledged) for each in students) > sum(kept) + 2)
        for container in production.containers():
            container.kill()
        wait_until(lambda: production.prepare.run(*COMMAND, *restore).returncode == 0)
        for each, count in zip(students, kept, strict=True):
            del each.acknowledged[count:]
        production.mend()
        # A restore signs the teachers out.
        teacher.submit("/sign-in/", username="teacher", password=PASSWORD)
        assert teacher.get(f"{room['page']}deeds.csv").text == saved
        teacher.control(room["page"], "resume")

    restore = "restore", backup, "--replace"
    play_out(teacher, room, students, back_up_and_go_back)
    check_all_saw_one_game(teacher, room, students)
    wait_until(lambda: "data-pending" not in teacher.get(f"{room['page']}debrief/").text)


def test_web_processes_give_up_the_port_when_their_parent_is_killed(production):
    port = services.free_port()
    command = [*COMMAND, "web", "--processes", "2", "--port", str(port)]
    environment = production.webs[0].environment

    def answers():
        with suppress(httpx.TransportError):
            return Client(f"http://127.0.0.1:{port}").get("/healthz").is_success

    with subprocess.Popen(command, env=environment, start_new_session=True) as parent:
        try:
            wait_until(answers)
            children = psutil.Process(parent.pid).children()
            parent.kill()
            wait_until(lambda: not any(map(is_alive, children)))
            assert (len(children) >= 2, services.is_listening(port)) == (True, False)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


@needs("Linux")
def test_when_nothing_can_be_written_everyone_is_told_and_play_then_goes_on(tmp_path, new_page):
    with Server(tmp_path) as server:
        phone, console = Phone(server, new_page()), new_page()
        sign_in(console, server)
        console.goto(server.url + phone.room["page"])
        expect(console.locator("#players")).to_contain_text("Otter")
        web, visitor = psutil.Process(server.process.pid), Client(server.url)
        usual = web.rlimit(psutil.RLIMIT_FSIZE)

        web.rlimit(psutil.RLIMIT_FSIZE, (1, usual[1]))
        move(phone.page, "run:32")
        for page in (phone.page, console):
            expect(page.get_by_text("disk is full").locator("visible=true").first).to_be_visible()
        assert visitor.get("/healthz").text == "disk full"
        wait_until(lambda: "nobody can play" in visitor.get("/status/").text)
        assert "Classes play on" not in visitor.get("/status/").text

        web.rlimit(psutil.RLIMIT_FSIZE, usual)
        expect(phone.page.get_by_role("button", name="Next round")).to_be_visible()
        wait_until(lambda: visitor.get("/healthz").text == "ok")
