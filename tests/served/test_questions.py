"""Questions in a class, on the phone, the console and the projector."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, join, move, new_room, press, sign_in

pytestmark = pytest.mark.slow


def answer(phone, heading, place):
    expect(phone.locator("#questions .eyebrow")).to_contain_text(heading)
    phone.locator("#questions [name=choice]").nth(place).check()
    press(phone, "Send")


def test_a_class_answers_before_and_after_a_lesson(server, new_page):
    console, wall, phone = new_page(DESKTOP), new_page(DESKTOP), new_page()
    client = sign_in(console, server)
    wall.context.add_cookies(console.context.cookies())
    room = new_room(client, lesson="no-punishment", rounds=1, asks_lessons_questions=True)
    console.goto(server.url + room["page"])
    wall.goto(f"{server.url}{room['page']}projector/")
    join(phone, server.url, room["code"], "Otter")

    press(console, "Ask 4 questions")
    answer(phone, "Comprehension check", 1)
    expect(phone.get_by_text("and that is right")).to_be_visible()
    expect(wall.locator(".tally")).to_contain_text("1 answer")
    press(phone, "Next")
    answer(phone, "Prediction", 2)
    answer(phone, "3 of 4", 0)
    phone.reload()
    answer(phone, "4 of 4", 0)
    expect(console.locator("#answered")).to_have_text("Have answered: 1 of 1.")
    expect(wall.locator(".tally .right")).to_have_count(0)
    console.locator("#show-answers").click()
    press(console, "Start the game")
    move(phone, "run:4")

    press(console, "Ask 2 questions")
    answer(phone, "1 of 2", 1)
    answer(phone, "2 of 2", 0)
    expect(phone.get_by_text("Waiting for the others")).to_be_visible()
    press(console, "Close, and show the answers")
    expect(phone.get_by_text("A gains 1.2 points")).to_be_visible()
    expect(wall.locator(".tally .right")).to_contain_text("What B losesBefore0%After100%")

    press(console, "Ask your own question")
    press(console, "Why does A still do it?")
    console.get_by_role("button", name="Ask", exact=True).click()
    phone.locator("#reflection").fill("It costs <A> nothing")
    press(phone, "Send")
    expect(wall.locator(".tally")).to_contain_text("1 answer")
    expect(wall.locator("blockquote")).to_have_count(0)
    console.get_by_label("It costs <A> nothing").check()
    expect(wall.locator("blockquote")).to_have_text("It costs <A> nothing")
    press(console, "Close the questions")
    press(console, "Put the questions away")
    expect(phone.locator("#game")).to_be_visible()

    console.goto(f"{server.url}{room['page']}debrief/")
    expect(console.locator(".tally .right").filter(has_text="Before")).to_have_count(2)
