"""Real Chromium, and what people do in it."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import CHROMIUM

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 860}}
NO_BACKGROUND_TRAFFIC = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic", "--no-first-run"),
]

expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_BACKGROUND_TRAFFIC)
        yield browser
        browser.close()


def create_room(page, site, title, *, rounds, seconds=600):
    page.goto(f"{site}/rooms/new/")
    page.get_by_label("Title").fill(title)
    page.get_by_label("Start with a practice round").uncheck()
    page.get_by_text("Rounds and timers").click()
    page.get_by_label("Rounds", exact=True).fill(str(rounds))
    page.get_by_label("Seconds per move").fill(str(seconds))
    page.get_by_role("button", name="Create room").click()
    expect(page.locator("#room-code")).to_be_visible()
    return page.locator("#room-code").inner_text()


def join(page, site, code, nickname):
    page.goto(site)
    page.get_by_label("the code on the teacher’s screen").fill(code)
    page.get_by_role("button", name="Join").click()
    page.get_by_label("Nickname").fill(nickname)
    page.get_by_role("button", name="Join").click()
    page.wait_for_url("**/play/**")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def field(page, path):
    return page.locator(f"[data-path='{path}'] > :is(input:not([type=range]), select)")


def role_on(page):
    return re.match(r"You are (\w+)", page.locator(".role-title").inner_text())[1]


def play_alone(page, server, lesson, role, **more):
    """Opens a game against bots, at its briefing."""
    page.goto(f"{server.url}/learn/")
    token = page.locator("#play-now [name=csrfmiddlewaretoken]").input_value()
    form = {"csrfmiddlewaretoken": token, "lesson": lesson, "role": role, **more}
    made = page.request.post(f"{server.url}/play/", form=form, max_redirects=0)
    page.goto(server.url + made.headers["location"])


def read_briefing(page):
    """Waits for the game to begin, and turns any cards that come before it."""
    begun = "#game[data-phase]:not([data-phase=lobby])"
    while page.locator(begun).get_attribute("data-phase") == "briefing":
        page.locator("[data-briefing]").click()


def play_now(page, server, **more):
    """Opens `open-server` as A against bots, at the first move."""
    play_alone(page, server, "open-server", "A", **more)
    read_briefing(page)
    expect(page.locator("#stage form")).to_be_visible()


def pick(page, tile, nice=None):
    read_briefing(page)
    # A B with no job is asked for a prediction, and has the workers one tap away.
    page.locator("form.move").wait_for()
    if page.locator("form.no-job").count():
        page.locator("form.no-job .link").click()
    page.locator(f"[name=move][value='{tile}']").check()
    if nice is not None:
        page.locator(f"[name=nice][value='{nice}']").check()


def move(page, tile, nice=None):
    pick(page, tile, nice)
    page.locator("#stage form .primary").click()


def plotted(page, chart):
    """What Plotly holds once the plot stands still, by the name of each trace."""
    expect(page.locator(f"[data-chart={chart}] .main-svg").first).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    traces = page.locator(f"[data-chart={chart}] .plot").evaluate(
        "plot => plot.data.map(({name, x, y, customdata}) => ({name, x, y, own: customdata}))"
    )
    return {trace.pop("name"): trace for trace in traces}


def sign_in(page, server):
    """Returns the same teacher as a client, for what is quicker done without a browser."""
    teacher = server.teacher()
    cookies = teacher.cookies.items()
    page.context.add_cookies([{"name": n, "value": v, "url": server.url} for n, v in cookies])
    return teacher


def new_room(teacher, **given):
    return teacher.as_a_page("POST", "/api/v1/rooms", json={"has_timer": False, **given}).json()


@contextmanager
def weighed(page):
    """Yields a function for the bytes received, sockets and headers included, and the network."""
    sizes, network = [], page.context.new_cdp_session(page)
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    network.on(
        "Network.webSocketFrameReceived",
        lambda event: sizes.append(len(event["response"]["payloadData"].encode())),
    )
    network.send("Network.enable")
    yield (lambda: sum(sizes)), network
    network.detach()
