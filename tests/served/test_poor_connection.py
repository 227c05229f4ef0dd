"""Play in Chromium over a connection that is slow, or that loses messages."""

import json
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    join,
    move,
    new_room,
    pick,
    play_now,
    read_briefing,
    weighed,
)

pytestmark = pytest.mark.slow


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


def test_a_move_that_never_left_the_phone_is_sent_on_the_next_connection(server, new_page):
    page, lost = new_page(), []

    def relay(browser_side):
        server_side = browser_side.connect_to_server()

        def lose_the_first_move(text):
            if '"move"' in text and not lost:
                lost.append(text)
                browser_side.close()
            else:
                server_side.send(text)

        browser_side.on_message(lose_the_first_move)

    page.route_web_socket("**/socket*", relay)
    play_now(page, server)
    move(page, "run:64")
    expect(page.locator("[data-score=A]")).to_contain_text("64 workers")
    assert len(lost) == 1


def test_dropped_and_doubled_messages_change_nothing(server, new_page):
    page, seen = new_page(), Counter()

    def unreliably(send):
        """The first move and the first result are dropped, and all else comes twice."""

        def forward(text):
            message = json.loads(text)
            is_result = message["type"] == "state" and message["round"]["trial"]
            seen[kind := "result" if is_result else message["type"]] += 1
            for _time in range(0 if kind in ("move", "result") and seen[kind] == 1 else 2):
                send(text)

        return forward

    def relay(browser_side):
        server_side = browser_side.connect_to_server()
        server_side.on_message(unreliably(browser_side.send))
        browser_side.on_message(unreliably(server_side.send))

    page.route_web_socket("**/socket*", relay)
    play_now(page, server)
    move(page, "run:32")
    page.get_by_role("button", name="Next round").click()
    expect(page.locator("#status")).to_contain_text("Round 2")
    export = page.request.get(page.url.replace("/play/", "/rooms/") + "moves.csv").text()
    assert (seen["move"], export.count(",player,")) == (2, 1)


def test_a_move_can_be_picked_before_its_forecasts_have_come(server, new_page):
    page, held = new_page(), []

    def relay(browser_side):
        def forward(text):
            message = json.loads(text)
            # They come with a state or after it, as the server has them. Each gets the same name.
            if message.get("options") and not message.get("awaits"):
                forecasts = {"type": "forecasts", "about": "it", "options": message["options"]}
                held.append(json.dumps(forecasts))
            if message["type"] == "state" and message["options"]:
                message["awaits"] = "it"
                message["options"] = [{"choice": each["choice"]} for each in message["options"]]
            if message["type"] != "forecasts":
                browser_side.send(json.dumps(message))

        lines.append(browser_side)
        browser_side.connect_to_server().on_message(forward)

    lines = []
    page.route_web_socket("**/socket*", relay)
    play_now(page, server)
    pick(page, "run:32")
    expect(page.get_by_text("Working out what it would do")).to_be_visible()
    while not held:
        page.wait_for_timeout(50)
    lines[0].send(held[0])
    expect(page.locator(".preview")).to_contain_text("If B comes")
    expect(page.locator("[name=move][value='run:32']")).to_be_checked()


@pytest.mark.parametrize("locale", ["en-GB", "da-DK"])
def test_the_student_page_is_light(server, new_page, locale):
    """As sent to a new browser. The form works while the plots' library is held back."""
    page, teacher = new_page(locale=locale), server.teacher()
    room = new_room(teacher)
    with weighed(page) as (weight, network):
        network.send("Network.setBlockedURLs", {"urls": ["*/vendor/plotly/*"]})
        page.goto(room["join_link"])
        page.locator("[name=nickname]").fill("Otter")
        page.keyboard.press("Enter")
        page.locator("#stage .toy").wait_for()
        teacher.control(room["page"], "start")
        pick(page, "run:32")
        page.locator("#picture .crowd").first.wait_for()
        usable = weight()
        network.send("Network.setBlockedURLs", {"urls": []})
        move(page, "run:32")
        page.locator(".main-svg").first.wait_for()
        whole = weight()
    teacher.control(room["page"], "end")
    print(f"{locale}: usable after {usable} bytes, and whole after {whole}")
    assert 30_000 < usable < 120_000 < whole < 700_000


def test_a_briefing_that_was_finished_offline_is_reported_later(server, new_page):
    page, sent = new_page(), []

    def relay(browser_side):
        server_side = browser_side.connect_to_server()

        def lose_the_first(text):
            sent.append(json.loads(text)["type"])
            is_lost = sent[-1] == "briefed" and sent.count("briefed") == 1
            browser_side.close() if is_lost else server_side.send(text)

        browser_side.on_message(lose_the_first)

    page.route_web_socket("**/socket*", relay)
    teacher = server.teacher()
    room = new_room(teacher, has_timer=True, move_seconds=600)
    join(page, server.url, room["code"], "Otter")
    expect(page.locator("#stage")).to_contain_text("You are in")
    teacher.control(room["page"], "start")
    read_briefing(page)
    expect(page.locator("#status .timer")).to_be_visible()
