"""A teacher builds a course and teaches it in Chromium, with a real worker for the debrief."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    DESKTOP,
    join,
    move,
    new_room,
    plotted,
    press,
    read_briefing,
    role_on,
    sign_in,
)

pytestmark = pytest.mark.slow


def test_a_teacher_edits_a_lesson_and_teaches_a_sequence_with_it(server, new_page):
    teacher = new_page(DESKTOP)
    client = sign_in(teacher, server)
    teacher.goto(f"{server.url}/lessons/")
    teacher.get_by_role("link", name="Escalation", exact=True).click()
    teacher.get_by_role("button", name="Make a copy").click()
    teacher.get_by_label("Name", exact=True).fill("Dear workers")
    teacher.get_by_text("Payoffs", exact=True).click()
    teacher.get_by_label("Charge per worker").fill("much")
    expect(teacher.locator(".errorlist")).to_contain_text("Must be an ordinary number")
    teacher.get_by_label("Charge per worker").fill("0,5")
    teacher.get_by_label("A’s points when A starts 2 and B 2").fill("5/2")
    expect(teacher.locator("#how-to-play")).to_contain_text("costs its user 0.5 points")
    teacher.get_by_role("button", name="Save").click()
    expect(teacher.locator("#verdict")).to_contain_text("It does not hold")

    teacher.goto(f"{server.url}/sequences/new/")
    teacher.get_by_label("Name").fill("Two lessons")
    teacher.get_by_role("button", name="Add a step").click()
    for at, name in enumerate(["Dear workers", "Ask for more"]):
        teacher.get_by_label("Lesson", exact=True).nth(at).select_option(label=name)
        teacher.get_by_label("Rounds", exact=True).nth(at).fill("1")
    teacher.get_by_label("Rotate the roles").uncheck()
    teacher.get_by_role("button", name="Save").click()
    teacher.get_by_role("link", name="Create a room").click()
    teacher.get_by_label("Group chat").check()
    teacher.get_by_text("Rounds and timers").click()
    teacher.get_by_label("No timers").check()
    teacher.get_by_role("button", name="Create room").click()
    code = teacher.locator("#room-code").inner_text()
    with teacher.expect_popup() as opened:
        teacher.get_by_role("link", name="Open the projector").click()
    wall, students = opened.value, [new_page(), new_page()]
    for page, nickname in zip(students, ("Otter", "Heron"), strict=True):
        join(page, server.url, code, nickname)
    expect(wall.locator("#tally")).to_have_text("2 students here")
    teacher.get_by_role("button", name="Otter").click()
    teacher.get_by_label("Nickname").fill("<i>Lynx")
    teacher.locator("#student").get_by_role("button", name="Save").click()
    expect(students[0].locator("#stage")).to_contain_text("You are in, <i>Lynx")

    teacher.get_by_role("button", name="Start the game").click()
    heavy, light = sorted(students, key=role_on)
    expect(heavy.locator("#status")).to_contain_text("Practice round")
    for page in students:
        read_briefing(page)
    light.get_by_label("Your message").fill("<b>2 each?")
    light.keyboard.press("Enter")
    for page in (heavy, teacher):
        expect(page.locator("#chat")).to_contain_text("<b>2 each?")
    expect(teacher.locator("#tally")).to_contain_text("1 undecided")
    teacher.get_by_role("button", name="Close the round").click()
    for page in students:
        page.get_by_role("button", name="Start for real").click()
    light.get_by_text("Reply in advance").click()
    light.get_by_label("Whatever A does").select_option(label="2 workers")
    move(heavy, "run:2")
    press(heavy, "See how it ended")
    expect(heavy.locator("#summary")).to_contain_text("As A, you scored 1.5 points a round.")
    for title, shown in (
        ("What you did", "100%"),
        ("What theory says", "A selfish A"),
        ("What happened", "scored 2.5 points a round"),
        ("Dear workers", "An arms race"),
        ("To discuss", "a reason to ask for less"),
    ):
        expect(wall.locator("#lesson")).to_have_text(title)
        expect(wall.locator("#wall")).to_contain_text(shown)
        assert "Heron" not in wall.content()
        teacher.get_by_role("button", name="Next slide").click()
    expect(wall.locator("#lesson")).to_have_text("Next: Ask for more")
    expect(wall.locator("#room-code")).to_be_visible()
    wall.keyboard.press("PageUp")
    expect(wall.locator("#lesson")).to_have_text("To discuss")

    late = new_page()
    join(late, server.url, code, "Wren")
    expect(late.locator("#stage")).to_contain_text("You are in")
    teacher.get_by_role("button", name="Next: Ask for more").click()
    for page in (heavy, light, late):
        page.locator("[data-briefing]").wait_for()
        read_briefing(page)
    heavy.get_by_label("Ask for the cap to be lifted").check()
    move(heavy, "run:32")
    move(late, "refuse:0")
    expect(light.locator("#stage")).to_contain_text("LA refused to lift A’s cap.")
    move(light, "run:16")
    press(heavy, "See how it ended")
    expect(heavy.locator("#summary h3")).to_have_text(["Ask for more", "Dear workers"])

    teacher.goto(f"{teacher.url}debrief/?part=1")
    assert plotted(teacher, "points")["The class"]["y"] == [2.5]
    expect(teacher.locator("#so-far tbody tr")).to_have_count(2)
    teacher.get_by_role("link", name="Group 1").click()
    teacher.get_by_role("link", name="Show names and chat").click()
    expect(teacher.locator("#chat")).to_contain_text("<b>2 each?")
    teacher.get_by_role("button", name="Replay it").click()
    expect(teacher.locator("#stage")).to_contain_text("Scores for the practice round")
    client.close()


def test_the_phone_check_tells_what_works_and_what_to_do(server, new_page):
    teacher, filtered = new_page(DESKTOP), new_page()
    sign_in(teacher, server)
    teacher.goto(f"{server.url}/check/")
    link = teacher.locator("#probe-link").get_attribute("href")
    filtered.route_web_socket("**/socket*", lambda socket: socket.close())
    filtered.goto(link)
    expect(teacher.locator("#outcome")).to_contain_text("WebSockets do not")
    new_page().goto(link)
    expect(teacher.locator("#steps .pill")).to_have_text(["yes"] * 3)
    expect(teacher.locator("#outcome")).to_contain_text("That was this computer")


def test_students_of_one_room_each_read_their_own_language(server, new_page):
    teacher, english, danish = server.teacher(), new_page(), new_page(locale="da-DK")
    room = new_room(teacher, lesson="escalation", treatments=["escalation"], rounds=1)
    join(english, server.url, room["code"], "Otter")
    danish.goto(room["join_link"])
    danish.get_by_label("Kaldenavn").fill("Søren")
    danish.keyboard.press("Enter")
    expect(danish.locator("#stage")).to_contain_text("Søren")
    teacher.control(room["page"], "start")
    for page in (english, danish):
        read_briefing(page)
    for page in sorted(
        (english, danish), key=lambda page: page.get_attribute("#game", "data-role")
    ):
        move(page, "run:4")
    expect(english.locator("[data-score=A] .points")).to_have_text("1.6")
    expect(danish.locator("[data-score=A] .points")).to_have_text("1,6")
    danish.locator("#stage > .primary").click()
    expect(danish.locator("#summary")).to_contain_text("1,6")
    danish.get_by_role("button", name="English").click()
    expect(danish.locator("#summary")).to_contain_text("you scored 1.6")
