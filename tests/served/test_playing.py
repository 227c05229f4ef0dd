"""What a student sees and can choose in a game of rounds, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    DESKTOP,
    join,
    move,
    new_room,
    pick,
    play_alone,
    play_now,
    plotted,
    read_briefing,
    role_on,
)
from tests.support.lessons import LESSONS
from tests.support.server import Client

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("role", "lesson", "first_move"),
    [
        ("A", "No punishment", "run:4"),
        ("B", "The shutdown", "run:2"),
        ("LA", "A bigger server", "keep:0"),
    ],
)
def test_one_click_puts_a_visitor_in_an_easy_lesson(server, new_page, role, lesson, first_move):
    page = new_page()
    page.goto(server.url)
    page.get_by_role("button", name=f"Play {role}, the").click()
    expect(page.locator("#announcer")).to_contain_text(f"{lesson}. You are {role},")
    move(page, first_move)
    page.get_by_role("button", name="Next round").click()
    expect(page.locator("#status")).to_contain_text("Round 2")


@pytest.mark.parametrize(
    ("hints", "in_the_picture", "tile"),
    [
        ("none", "64 workers", "64"),
        ("effects", "64 workerson 32 cores", "64"),
        ("points", "64 workerson 32 cores", re.compile(r"64.* points")),
    ],
)
def test_a_move_shows_what_the_hints_allow(server, new_page, hints, in_the_picture, tile):
    page = new_page()
    play_now(page, server, hints=hints)
    pick(page, "run:64")
    expect(page.locator("#picture [data-user=A] .words")).to_have_text(f"A (you){in_the_picture}")
    expect(page.locator(".choice:has(:checked)")).to_have_text(tile)


def test_a_round_plays_out_with_its_plots_in_step(server, new_page):
    page = new_page(DESKTOP, reduced_motion="no-preference")
    play_now(page, server)
    page.wait_for_function("() => window.Plotly")
    move(page, "run:8")
    expect(page.locator(".picture.running")).to_be_visible()
    expect(page.locator("[data-chart=cores] .curtain")).to_be_attached()
    expect(page.locator("[data-user=A] .gain")).to_be_visible()
    expect(page.locator(".curtain")).to_have_count(0)
    expect(page.locator("[data-user=A] small")).to_have_text("25% done")
    assert set(plotted(page, "cores")["A"]["own"]) == {8}
    chart = page.locator("[data-chart=cores]")
    expect(chart.locator(".xtitle, .ytitle")).to_have_text(["Time (ticks)", "Cores"])
    chart.get_by_text("Show the numbers").click()
    expect(chart.locator("tbody td").nth(1)).to_have_text("8")


def test_a_latecomer_does_not_disturb_a_half_made_choice_and_can_be_removed(server, new_page):
    teacher, page = server.teacher(), new_page()
    console, code = teacher.new_room()
    join(page, server.url, code, "Otter")
    teacher.control(console, "start")
    pick(page, "run:64")

    late = Client(server.url)
    with late.socket(late.join(code, "Heron")) as socket:
        otter = socket.until()["seats"]["A"]["player"]
        expect(page.locator("[data-seat=B]")).to_contain_text("Heron")
    expect(page.locator("#stage form .primary")).to_have_text("Start 64 workers")

    teacher.as_a_page("DELETE", f"/api/v1{console}players/{otter}")
    page.get_by_role("link", name="Join again").click()
    expect(page.get_by_label("Nickname")).to_be_visible()


def test_the_administrators_previews_follow_as_move_and_the_choice_stays(server, new_page):
    teacher, pages = server.teacher(), [new_page() for _role in range(3)]
    console, code = teacher.new_room()
    for number, page in enumerate(pages):
        join(page, server.url, code, f"student {number}")
        expect(page.locator("#stage")).to_contain_text("You are in")
    teacher.control(console, "start")
    seated = {role_on(page): page for page in pages}
    pick(seated["LA"], "switch_on:cap")
    move(seated["A"], "run:8")
    expect(seated["LA"].locator("#picture [data-user=A]")).to_contain_text("8 workerson 8 cores")
    expect(seated["LA"].locator("[value='switch_on:cap']")).to_be_checked()
    teacher.control(console, "end")
    expect(seated["B"].locator("#stage")).to_contain_text("The teacher has ended the game")


def test_a_policy_set_becomes_levers_with_requests_and_penalties(server, new_page):
    teacher, pages = server.teacher(), [new_page() for _role in range(3)]
    policies = [
        {"kind": "cap_with_requests", "applies_to": "A", "cores": 8, "fee": 2},
        {"kind": "overload_penalty", "cores": 4},
    ]
    entry = {"name": "mine", "spec": {"policies": policies}}
    levers = teacher.as_a_page("POST", "/api/v1/policy-sets", json=entry).json()["id"]
    room = teacher.as_a_page("POST", "/api/v1/rooms", json={"levers": levers}).json()
    for number, page in enumerate(pages):
        join(page, server.url, room["code"], f"student {number}")
        expect(page.locator("#stage")).to_contain_text("You are in")
    teacher.control(room["page"], "start")
    heavy, light, administrator = sorted(pages, key=role_on)

    def finish_round(lever):
        move(light, "run:8")
        move(administrator, lever)
        expect(heavy.locator("[data-score=A]")).to_be_visible()
        reason = heavy.locator("[data-score=A]").inner_text()
        for page in pages:
            page.get_by_role("button", name="Next round").click()
        return reason

    move(heavy, "run:16")
    finish_round("switch_on:cap_with_requests")
    move(heavy, "run:16")
    assert "A cap held the job to 8 cores." in finish_round("switch_on:overload_penalty")
    heavy.get_by_label("Ask for the cap to be lifted").check()
    pick(heavy, "run:32")
    expect(heavy.locator(".preview")).to_contain_text("You risk a penalty")
    move(heavy, "run:32")
    assert "Asking for more cost 2 points." in finish_round("keep:0")
    expect(heavy.locator("#stage")).to_contain_text("A penalty holds A to 4 cores.")


def seat_students(server, new_page, lesson, count=3):
    """Their pages, in the order of A, B and LA."""
    teacher, pages = server.teacher(), [new_page() for _role in range(count)]
    room = new_room(teacher, lesson=lesson)
    for number, page in enumerate(pages):
        join(page, server.url, room["code"], f"student {number}")
        expect(page.locator("#stage")).to_contain_text("You are in")
    teacher.control(room["page"], "start")
    for page in pages:
        read_briefing(page)
    return sorted(pages, key=role_on)


def test_each_round_shows_what_the_administrator_answered(server, new_page):
    heavy, light, administrator = seat_students(server, new_page, "ask-for-more")
    heavy.get_by_label("Ask for the cap to be lifted").check()
    move(heavy, "run:32")
    move(administrator, "grant:0")
    move(light, "run:16")
    move(administrator, "keep:0")
    for page in (heavy, light, administrator):
        expect(page.locator("#history")).to_contain_text("Granted A’s request")


def test_staying_away_keeps_a_booking(server, new_page):
    spec = LESSONS["reserve-or-on-demand"].to_json()
    spec["rules"]["regimes"][0]["need_chance"] = 0
    own = server.teacher().as_a_page("POST", "/api/v1/lessons", json={"name": "Idle", "spec": spec})
    heavy, light = seat_students(server, new_page, own.json()["slug"], 2)
    move(heavy, "run:32")
    light.get_by_label("Book 16 cores for the next round").check()
    light.locator("[name=prediction]").first.check()
    light.locator("#stage .primary").click()
    for page in (heavy, light):
        page.get_by_role("button", name="Next round").click()

    move(heavy, "run:32")
    light.locator("form.no-job [name=prediction]").first.check()
    light.locator("#stage .primary").click()
    expect(light.locator("#status")).to_contain_text("Round 2")
    expect(light.locator("[data-score=B]")).to_contain_text("and book the next round")


def test_a_b_with_no_job_predicts_and_learns_whether_it_was_right(server, new_page):
    spec = LESSONS["no-punishment"].to_json()
    spec["rules"]["regimes"][0]["need_chance"] = 0
    own = server.teacher().as_a_page("POST", "/api/v1/lessons", json={"name": "Idle", "spec": spec})
    heavy, light = seat_students(server, new_page, own.json()["slug"], 2)
    light.locator("[name=prediction][value='2']").check()
    light.get_by_role("button", name="Predict").click()
    move(heavy, "run:4")
    expect(light.locator("form.no-job")).to_contain_text("start next round?")
    light.locator("[name=prediction][value='1']").check()
    light.get_by_role("button", name="Confirm").click()
    expect(light.locator(".verdict.wrong")).to_contain_text("but A chose “4 workers”")
    for page in (heavy, light):
        page.get_by_role("button", name="Next round").click()
    move(heavy, "run:1")
    light.locator("form.no-job [name=prediction]").first.check()
    light.get_by_role("button", name="Confirm").click()
    expect(light.locator(".verdict.right")).to_contain_text("1 worker")
    expect(heavy.locator(".verdict")).to_have_count(0)


def test_the_administrators_move_leaves_a_half_made_prediction_alone(server, new_page):
    _heavy, light, administrator = seat_students(server, new_page, "bigger-server")
    light.locator("[name=prediction][value='64']").check()
    move(administrator, "keep:0")
    expect(light.locator("[data-seat=LA]")).to_contain_text("Has decided")
    expect(light.locator("[name=prediction][value='64']")).to_be_checked()


def test_the_administrator_starts_with_three_rules_and_gains_more(server, new_page):
    page = new_page()
    play_alone(page, server, "open-server", "LA")
    read_briefing(page)
    for offered in (3, 4, 5):
        expect(page.locator("[name=move][value^=switch]")).to_have_count(offered)
        move(page, "keep:0")
        page.get_by_role("button", name="Next round").click()


def test_a_student_finds_the_gap_in_a_batch_queue(server, new_page):
    page = new_page()
    play_alone(page, server, "padding", "B")
    pick(page, "run:40")
    expect(page.locator(".picture [data-user=B]")).to_contain_text("waits 70 ticks")
    expect(page.locator(".picture")).to_have_attribute(
        "aria-label", re.compile("D starts at tick 0")
    )
    move(page, "run:20")
    expect(page.locator("#stage h2")).to_have_text("You waited in line for 20 ticks.")
    page.reload()
    expect(page.locator("#history")).to_contain_text("20 ticks requested")
