"""Play in Chromium, off the happy path."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, join, move, pick, plotted, role_on
from tests.support.server import Client

FIRST_MOVE = {"A": "run:32", "B": "run:16", "LA": "keep:0"}


def play_now(page, server, who="heavy user"):
    page.goto(server.url)
    page.get_by_role("button", name=f"Play the {who}").click()
    expect(page.locator("#stage form")).to_be_visible()


@pytest.mark.parametrize(
    ("role", "who"), [("A", "heavy user"), ("B", "light user"), ("LA", "administrator")]
)
def test_one_click_puts_a_visitor_in_any_role_against_bots(server, new_page, role, who):
    page = new_page()
    play_now(page, server, who)
    assert role_on(page) == role
    expect(page.locator("#seats .pill")).to_have_text(["Bot", "Bot"])
    move(page, FIRST_MOVE[role])
    page.get_by_role("button", name="Next round").click()
    expect(page.locator("#status")).to_contain_text("Round 2 of 8")


def test_a_round_plays_out_over_time_and_has_a_table_behind_it(server, new_page):
    page = new_page(DESKTOP)
    play_now(page, server)
    page.evaluate("""() => setInterval(() => {
        const drawn = document.querySelector("[data-chart=cores] .plot")?.data?.[0].x.at(-1);
        if (drawn) (window.ends ??= new Set()).add(drawn);
    }, 10)""")
    page.wait_for_function("() => window.Plotly")
    move(page, "run:8")
    assert set(plotted(page, "cores")["A"]["own"]) == {8}
    assert page.evaluate("Math.min(...window.ends)") < 100
    chart = page.locator("[data-chart=cores]")
    expect(chart.locator(".xtitle, .ytitle")).to_have_text(["Time (ticks)", "Cores"])
    chart.get_by_text("Show the numbers").click()
    expect(chart.locator("tbody td").nth(1)).to_have_text("8")


def test_the_game_goes_on_when_plotly_cannot_be_loaded(server, new_page):
    page = new_page()
    page.route("**/plotly-cartesian*", lambda route: route.abort())
    play_now(page, server)
    move(page, "run:32")
    expect(page.get_by_role("button", name="Next round")).to_be_visible()
    expect(page.locator("#plots")).to_contain_text("The plots did not load")


def test_a_socket_that_died_in_silence_is_replaced(server, new_page):
    page, lines = new_page(), []

    def relay(browser_side):
        line = {"dead": False}
        lines.append(line)
        server_side = browser_side.connect_to_server()
        server_side.on_message(lambda text: line["dead"] or browser_side.send(text))

    page.route_web_socket("**/socket*", relay)
    play_now(page, server)
    lines[0]["dead"] = True
    move(page, "run:32")
    expect(page.get_by_role("button", name="Next round")).to_be_visible()
    assert len(lines) == 2


def test_a_lost_message_is_made_up_for(server, new_page):
    page = new_page()

    def relay(browser_side):
        def unless_pushed(text):
            if json.loads(text)["type"] != "state" or "history" in json.loads(text):
                browser_side.send(text)

        browser_side.connect_to_server().on_message(unless_pushed)

    page.route_web_socket("**/socket*", relay)
    play_now(page, server)
    move(page, "run:32")
    expect(page.get_by_role("button", name="Next round")).to_be_visible()


def test_a_latecomer_does_not_disturb_a_half_made_choice_and_can_be_removed(server, new_page):
    teacher, page = server.teacher(), new_page()
    console, code = teacher.new_room()
    join(page, server.url, code, "Otter")
    teacher.submit(f"{console}start/")
    pick(page, "run:64", nice=10)

    late = Client(server.url)
    with late.socket(late.join(code, "Heron")) as socket:
        otter = socket.until()["seats"]["A"]["player"]
        expect(page.locator("[data-seat=B]")).to_contain_text("Heron")
    expect(page.locator("#stage form .primary")).to_have_text("Start 64 workers at nice 10")

    teacher.submit(f"{console}remove/{otter}/")
    page.get_by_role("link", name="Join again").click()
    expect(page.get_by_label("Nickname")).to_be_visible()
