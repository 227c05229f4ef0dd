"""The story, played in Chromium."""

import pytest
from playwright.sync_api import expect

from server_sim import story
from tests.support.screens import SMALL_PHONE

pytestmark = pytest.mark.slow


def take_a_step(page, tried):
    """Guesses the first answer, and presses the last move that has not been tried."""
    if page.locator("[name=guess]").count():
        page.locator("[name=guess]").first.check()
    while not page.locator("[data-next]").is_enabled():
        page.locator(".told p").first.wait_for()
        moves = page.locator("[data-to]").evaluate_all("all => all.map((each) => each.dataset.to)")
        if moves:
            move = next(
                each for each in reversed(moves) if (page.url, each) not in tried or len(moves) == 1
            )
            tried.add((page.url, move))
            page.locator(f"[data-to='{move}']").click()
    assert page.locator(".story-screen").bounding_box()["height"] < 700
    page.locator("[data-next]").click()
    page.locator("#step[data-kind]").wait_for()


@pytest.mark.parametrize("locale", ["en-GB", "da-DK"])
def test_a_visitor_plays_from_the_home_page_to_the_end(server, new_page, locale):
    page, tried, ideas = new_page(SMALL_PHONE, locale=locale), set(), set()
    page.goto(server.url)
    page.locator(".hero .primary").click()
    page.locator("#step[data-kind]").wait_for()
    while page.locator("[data-next]").count():
        take_a_step(page, tried)
        ideas.update(page.locator(".idea h2").all_inner_texts())
    assert page.url.endswith("/story/real-server/")
    assert len(ideas) == len(story.TITLES)


def test_the_story_goes_on_where_it_was_left(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/story/arms-race/")
    page.get_by_label("Nobody").check()
    page.get_by_role("button", name="Find out").click()
    page.get_by_role("button", name="Double my workers").click()
    page.goto(f"{server.url}/story/")
    expect(page.locator("h1")).to_have_text("Fighting back")
    expect(page.locator(".told")).to_contain_text("It worked!")
