"""Play in Chromium, off the happy path."""

import json
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, join, move, new_room, pick, plotted, role_on, weighed
from tests.support.lessons import LESSONS
from tests.support.server import Client

pytestmark = pytest.mark.slow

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
    page = new_page(DESKTOP, reduced_motion="no-preference")
    play_now(page, server)
    page.wait_for_function("() => window.Plotly")
    # Every frame is noted, so it holds on a machine too busy to draw more than two.
    page.evaluate("""() => {
        const draw = window.Plotly.react;
        window.ends = [];
        window.Plotly.react = (plot, ...rest) => {
            const traces = rest[0].data ?? rest[0];
            if (plot.closest("[data-chart=cores]")) window.ends.push(traces[0].x.at(-1) ?? 0);
            return draw(plot, ...rest);
        };
    }""")
    move(page, "run:8")
    assert set(plotted(page, "cores")["A"]["own"]) == {8}
    assert page.evaluate("window.ends[0]") < 100 == page.evaluate("window.ends.at(-1)")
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
    teacher.control(console, "start")
    pick(page, "run:64", nice=10)

    late = Client(server.url)
    with late.socket(late.join(code, "Heron")) as socket:
        otter = socket.until()["seats"]["A"]["player"]
        expect(page.locator("[data-seat=B]")).to_contain_text("Heron")
    expect(page.locator("#stage form .primary")).to_have_text("Start 64 workers at nice 10")

    teacher.as_a_page("DELETE", f"/api/v1{console}players/{otter}")
    page.get_by_role("link", name="Join again").click()
    expect(page.get_by_label("Nickname")).to_be_visible()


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
    expect(seated["LA"].locator("#stage")).to_contain_text("assume that A starts 8 workers")
    expect(seated["LA"].locator(".forecast").first).to_contain_text("A gets 25% done")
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
    assert "Got 25% done: a cap on cores" in finish_round("switch_on:overload_penalty")
    heavy.get_by_label("Ask for the cap to be lifted").check()
    pick(heavy, "run:32")
    expect(heavy.locator(".forecast").last).to_contain_text("A is penalised next round")
    move(heavy, "run:32")
    assert "Asking for more cost 2." in finish_round("keep:0")
    expect(heavy.locator("#stage")).to_contain_text("A penalty holds A to 4 cores.")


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
            if message["type"] == "state" and message["options"]:
                if not message["awaits"]:
                    held.append(
                        json.dumps(
                            {"type": "forecasts", "about": "it", "options": message["options"]}
                        )
                    )
                    message["awaits"] = "it"
                message["options"] = [{"choice": each["choice"]} for each in message["options"]]
            held.append(text) if message["type"] == "forecasts" else browser_side.send(
                json.dumps(message)
            )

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
    expect(page.locator(".forecast").first).to_contain_text("points")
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
        page.locator("#how-to-play .list").wait_for()
        teacher.control(room["page"], "start")
        pick(page, "run:32")
        page.locator(".forecast").first.wait_for()
        usable = weight()
        network.send("Network.setBlockedURLs", {"urls": []})
        move(page, "run:32")
        page.locator(".main-svg").first.wait_for()
        whole = weight()
    teacher.control(room["page"], "end")
    print(f"{locale}: usable after {usable} bytes, and whole after {whole}")
    assert 30_000 < usable < 100_000 < whole < 700_000


def seat_students(server, new_page, lesson, count=3):
    """Their pages, in the order of A, B and LA."""
    teacher, pages = server.teacher(), [new_page() for _role in range(count)]
    room = new_room(teacher, lesson=lesson)
    for number, page in enumerate(pages):
        join(page, server.url, room["code"], f"student {number}")
        expect(page.locator("#stage")).to_contain_text("You are in")
    teacher.control(room["page"], "start")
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
    light.get_by_role("button", name="Stay away, and book the next round").click()
    move(heavy, "run:32")
    for page in (heavy, light):
        page.get_by_role("button", name="Next round").click()

    expect(light.get_by_role("button", name="Stay away, and give up the booking")).to_be_visible()
    light.locator("#stage .primary").click()
    move(heavy, "run:32")
    expect(light.locator("#status")).to_contain_text("Round 2")
    expect(light.locator("[data-score=B]")).to_contain_text("and book the next round")
