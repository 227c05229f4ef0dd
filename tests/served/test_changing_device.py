"""A student gets back in, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, join, move, new_room, sign_in

pytestmark = pytest.mark.slow


@pytest.fixture
def console(server, new_page):
    page = new_page(DESKTOP)
    page.teacher = sign_in(page, server)
    page.room = new_room(page.teacher, has_chat=True)
    page.goto(server.url + page.room["page"])
    return page


@pytest.fixture
def phone(server, console, new_page):
    """Otter's, who is A and has played one round."""
    join(page := new_page(), server.url, console.room["code"], "Otter")
    expect(console.locator("#players")).to_contain_text("Otter")
    console.teacher.control(console.room["page"], "start")
    move(page, "run:64")
    expect(page.locator("[data-score=A]")).to_contain_text("64 workers")
    return page


def open_student(console, name):
    console.locator("#players button", has_text=name).click()
    if not console.locator("#hand-over").is_visible():
        console.get_by_text("The student has another device").click()


def type_code(page, code):
    page.get_by_label("Personal code").fill(code)
    page.get_by_role("button", name="Get my seat back").click()


def expect_otters_seat(page):
    expect(page.locator(".role-title")).to_contain_text("You are A")
    expect(page.locator("#history")).to_contain_text("64 workers")


def test_the_personal_code_gets_the_seat_back_when_the_nickname_is_taken(console, phone, new_page):
    code, laptop = phone.locator("#personal-code strong").inner_text(), new_page(DESKTOP)
    laptop.goto(console.room["join_link"])
    laptop.get_by_label("Nickname").fill("Otter")
    laptop.get_by_role("button", name="Join").click()
    expect(laptop.get_by_text("Was that you, on another device?")).to_be_visible()
    type_code(laptop, code.lower())
    expect_otters_seat(laptop)
    expect(phone.get_by_text("Your seat is no longer on this device")).to_be_visible()


def test_the_teacher_hands_a_removed_students_seat_to_a_new_device(console, phone, new_page):
    open_student(console, "Otter")
    console.get_by_role("button", name="Remove").click()
    expect(phone.get_by_text("The teacher has removed you")).to_be_visible()
    # As the last seconds of a timer do, on a page that no longer has a game.
    phone.locator("#status").dispatch_event("urgent")

    open_student(console, "(removed)")
    console.get_by_role("button", name="Make a new personal code").click()
    (laptop := new_page()).goto(console.room["join_link"])
    laptop.get_by_text("Already joined on another device?").click()
    type_code(laptop, console.locator("#new-code strong").inner_text())
    expect_otters_seat(laptop)


def test_a_removed_student_joins_again_on_the_same_phone(console, phone):
    open_student(console, "Otter")
    console.get_by_role("button", name="Remove").click()
    expect(phone.get_by_text("The teacher has removed you")).to_be_visible()
    phone.goto(console.room["join_link"])
    expect(phone.get_by_label("Nickname")).to_have_value("Otter")
    phone.get_by_role("button", name="Join").click()
    expect_otters_seat(phone)


def test_the_teacher_merges_a_student_who_joined_twice(server, console, phone, new_page):
    phone.close()
    join(laptop := new_page(), server.url, console.room["code"], "Otter again")
    expect(laptop.locator(".role-title")).to_be_visible()
    open_student(console, "Otter again")
    console.get_by_label("The same student also joined as").select_option(label="Otter")
    console.get_by_role("button", name="Merge").click()
    expect(console.locator("#players li")).to_have_count(1)
    expect_otters_seat(laptop)


def test_a_new_nickname_replaces_the_old_one_in_open_chats(console, phone):
    phone.locator("#chat input").fill("Hello")
    phone.keyboard.press("Enter")
    expect(console.locator(".messages")).to_contain_text("Otter Hello")
    open_student(console, "Otter")
    console.get_by_label("Nickname").fill("Heron")
    console.locator("#student").get_by_role("button", name="Save").click()
    for page in (console, phone):
        expect(page.locator(".messages")).to_have_text(re.compile("Heron Hello$"))


def test_a_student_is_told_that_the_room_has_been_deleted(console, phone):
    console.teacher.control(console.room["page"], "end")
    console.teacher.submit(f"{console.room['page']}delete/")
    expect(phone.get_by_text("deleted")).to_be_visible()
