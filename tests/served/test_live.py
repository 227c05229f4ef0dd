import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, join, play_alone, read_briefing, role_on, sign_in
from tests.support.live import LiveStudent, check_all_saw_one_game, live_room, play_out
from tests.support.server import Server, wait_until

pytestmark = pytest.mark.slow


def assert_is_accessible(page):
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"][:200]) for each in serious] == []


def test_a_group_plays_in_real_time_and_the_teacher_scrubs_through_it(server, new_page):
    console = new_page(DESKTOP)
    teacher = sign_in(console, server)
    room = live_room(teacher, seconds=24, deadline=90, mean_gap=2)
    phones = [new_page() for _role in range(3)]
    for number, phone in enumerate(phones):
        join(phone, server.url, room["code"], f"student {number}")
        expect(phone.locator("#stage")).to_contain_text("You are in")
    teacher.control(room["page"], "start")
    seats = {role_on(phone): phone for phone in phones}

    for phone in phones:
        read_briefing(phone)

    expect(seats["LA"].get_by_role("switch")).to_have_count(3)
    seats["LA"].get_by_role("switch", name="Cap with requests").click()
    for role, workers in (("A", 96), ("B", 16)):
        expect(seats[role].locator(".starts button").first).to_be_visible()
        # A tap that comes at once was meant for what stood there before.
        seats[role].wait_for_timeout(500)
        seats[role].locator(f".starts [data-workers='{workers}']").click()
    expect(seats["LA"].locator(".top [data-user=B] td").nth(2)).to_have_text("14")
    teacher.control(room["page"], "pause")
    expect(seats["A"].get_by_text("The teacher has paused the game.", exact=True)).to_be_visible()
    seats["A"].reload()
    expect(seats["A"].locator("#live .picture [data-user=A]")).to_contain_text("96 workers")
    for role in ("A", "LA"):
        assert_is_accessible(seats[role])
    console.goto(server.url + room["page"])
    console.get_by_label("Show scores").check()
    expect(console.locator("#groups .points")).to_have_text([re.compile(r"\d")] * 3)
    teacher.control(room["page"], "resume")

    expect(seats["B"].locator("#summary")).to_contain_text("1 of 1 job in time", timeout=60_000)
    console.goto(f"{server.url}{room['page']}debrief/")
    expect(console.get_by_text("B met 100% of its deadlines.")).to_be_visible()
    assert_is_accessible(console)
    console.get_by_role("navigation", name="Replay a group").get_by_role("link").click()
    expect(console.locator("#top [data-user=B] td").last).to_have_text("9.8")
    assert "student 1" not in console.content()
    console.get_by_label("The moment in the game").fill("0")
    expect(console.locator("#moment")).to_have_text("0:01 / 0:24")
    assert_is_accessible(console)


def test_the_plots_follow_a_room_from_one_live_lesson_through_rounds_to_another(server, new_page):
    teacher, phone = sign_in(wall := new_page(DESKTOP), server), new_page()
    room = live_room(teacher, seconds=10)
    join(phone, server.url, room["code"], "student")
    wall.goto(f"{server.url}{room['page']}projector/")
    expect(phone.locator("#stage")).to_contain_text("You are in")
    teacher.control(room["page"], "start")
    read_briefing(phone)
    phone.locator("#live .scrolling").scroll_into_view_if_needed()
    expect(phone.locator("#live .legend").first).to_contain_text("All 32")
    for slug in ("memory", "live-commons"):
        teacher.control(room["page"], "end-lesson")
        teacher.as_a_page("POST", f"/api/v1{room['page']}parts", json={"lesson": slug})
        phone.locator("[data-briefing]").wait_for()
        read_briefing(phone)
        expect(phone.locator("#live")).to_be_visible(visible=slug != "memory")
        phone.wait_for_timeout(1100)
    phone.locator("#live .scrolling").scroll_into_view_if_needed()
    for page in (phone, wall):
        expect(page.locator(":is(#live, .live-wall) .legend").first).to_contain_text("All 192")
    teacher.control(room["page"], "end")


def test_a_live_game_survives_a_killed_web_process(tmp_path):
    with Server(tmp_path) as server:
        teacher = server.teacher()
        room = live_room(teacher, seconds=10)
        students = [LiveStudent(server.url, room["code"], f"s{n}", 0.3) for n in range(6)]

        def kill_and_restart():
            wait_until(lambda: students[0].seen.get("tick", 0) > 12)
            server.process.kill()
            server.stop()
            server.start()

        play_out(teacher, room, students, kill_and_restart)
        assert all(student.reconnections for student in students)
        check_all_saw_one_game(teacher, room, students)


def test_a_student_gets_a_live_lesson_in_their_own_language(server, new_page):
    page = new_page(locale="da-DK")
    play_alone(page, server, "live-server", "LA")
    read_briefing(page)
    expect(page.locator("#controls")).to_contain_text("Priserne er pr. minut")
