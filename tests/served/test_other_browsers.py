"""A game in Firefox and in Safari's engine, and what a browser that is too old is told."""

import time

import pytest
from playwright.sync_api import expect

from tests.support import webdrivers
from tests.support.browser import new_room
from tests.support.live import live_room
from tests.support.needs import require

pytestmark = pytest.mark.slow

ENGINES = {"firefox": ("firefox-esr", "geckodriver"), "webkit": ("webkit2gtk-driver", "xvfb")}


@pytest.fixture(scope="module", params=ENGINES)
def phone(request):
    require(*ENGINES[request.param])
    with getattr(webdrivers, request.param)() as browser:
        browser.driver.set_window_size(390, 900)
        yield browser


def join_and_begin(phone, server, teacher, room):
    phone.open(f"{server.url}/join/{room['code']}/")
    phone.find("[name=nickname]").send_keys("Søren")
    phone.click("form .primary")
    phone.wait_for_text("#stage", "You are in")
    phone.note_errors()
    teacher.control(room["page"], "start")
    begun = "#game[data-phase]:not([data-phase=lobby])"
    while phone.find(begun).get_attribute("data-phase") == "briefing":
        phone.click("[data-briefing]")


def test_a_student_plays_a_game_in_rounds(phone, server):
    teacher = server.teacher()
    join_and_begin(phone, server, teacher, new_room(teacher, rounds=2))
    for workers, onwards in ((96, "Next round"), (8, "See how it ended")):
        phone.click(f"label:has([name=move][value='run:{workers}'])")
        phone.click("#stage form .primary")
        phone.wait_for_text("#stage .primary", onwards)
        phone.wait_for_text("#picture [data-user=A]", f"{workers} workers")
        phone.find("[data-chart=cores] .main-svg")
        phone.click("#stage .primary")
    phone.wait_for_text(".idea h2", "The tragedy of the commons")
    assert phone.errors() == []
    assert not phone.driver.find_element("id", "old-browser").is_displayed()


def test_a_student_plays_in_real_time(phone, server):
    teacher = server.teacher()
    join_and_begin(phone, server, teacher, room := live_room(teacher, seconds=60))
    phone.find(".starts button")
    time.sleep(0.5)  # The page takes a tap that comes at once for one on what stood there before.
    phone.click(".starts [data-workers='96']")
    phone.wait_for_text("#live .picture [data-user=A]", "96 workers")
    teacher.control(room["page"], "end")
    phone.find("#summary")
    assert phone.errors() == []


@pytest.mark.parametrize("feature", ["color-mix(", ":has("])
def test_a_browser_that_lacks_a_feature_is_told_that_it_is_too_old(server, new_page, feature):
    def as_an_old_browser_reads_it(route):
        route.fulfill(
            body=route.fetch().text().replace(feature, f"{feature[:-1]}-unknown("),
            content_type="text/css",
        )

    page = new_page()
    page.route("**/*.css", as_an_old_browser_reads_it)
    page.goto(server.url)
    expect(page.get_by_text("This browser is too old")).to_be_visible()
