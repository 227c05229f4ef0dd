"""A small course from roster to gradebook, in Chromium, on a server whose date is moved."""

import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, follow, move, press, read_briefing, role_on, sign_in
from tests.support.exports import rows_in
from tests.support.server import Server

pytestmark = pytest.mark.slow

# Copenhagen's clocks go forward in the night before Sunday 31 March 2030.
FRIDAY = datetime(2030, 3, 29, 9, tzinfo=UTC)
# It is half past twelve there by then. On winter time, homework due at noon would not be late.
SUNDAY = datetime(2030, 3, 31, 10, 30, tzinfo=UTC)
ROSTER = "First name;Last name;ID number\r\nAda;Lovelace;s1\r\nBø;Berg;s2\r\nCy;Young;s3\r\n"


def set_the_date(folder, moment):
    """For every Python process that has the folder on its path, and so for the workers too."""
    ahead = moment.timestamp() - time.time()
    line = f"import time, time_machine; time_machine.travel(time.time() + {ahead}).start()"
    (folder / "sitecustomize.py").write_text(line)


@pytest.fixture
def site(tmp_path):
    set_the_date(tmp_path, FRIDAY)
    with Server(tmp_path, PYTHONPATH=str(tmp_path), PYTHONDONTWRITEBYTECODE="1") as server:
        yield server
    assert [line for line in server.log().splitlines() if "After an outage" not in line] == []


def type_a_code(page, site, code):
    page.goto(site.url)
    page.get_by_label("the code on the teacher’s screen").fill(code)
    press(page, "Join")


def set_up_the_course(teacher, site):
    teacher.goto(f"{site.url}/courses/")
    teacher.get_by_label("Title").fill("Commons")
    press(teacher, "Create the course")
    course = teacher.url
    follow(teacher, "Add students")
    file = {"name": "moodle.csv", "mimeType": "text/csv", "buffer": ROSTER.encode("cp1252")}
    teacher.get_by_label("Or upload a file").set_input_files(file)
    press(teacher, "Check the list")
    press(teacher, "Import the roster")
    follow(teacher, "Schedule")
    follow(teacher, "Add a class")
    teacher.get_by_label("Title").fill("Week 1")
    teacher.get_by_label("What to play").select_option(label="No punishment")
    teacher.get_by_label("Start with a practice round").uncheck()
    teacher.get_by_text("Rounds and timers").click()
    teacher.get_by_label("Rounds", exact=True).fill("1")
    press(teacher, "Create room")
    return course


def hold_the_class(teacher, site, phones):
    code = teacher.locator("#room-code").inner_text()
    for phone, (name, student_id) in zip(phones, [("Ada", "S1"), ("Bø", "s2")], strict=True):
        type_a_code(phone, site, code)
        phone.get_by_label("Your full name").fill(name)
        phone.get_by_label("Your student id").fill(student_id)
        press(phone, "Join the course")
        expect(phone.get_by_label("Nickname")).to_have_value(name)
        press(phone, "Join")
        phone.wait_for_url("**/play/**")
    expect(teacher.locator("#players button")).to_have_count(2)
    press(teacher, "Start the game")
    for phone in phones:
        read_briefing(phone)
    for phone in sorted(phones, key=role_on):
        move(phone, "run:2")
    expect(teacher.locator("#to-debrief")).to_be_visible()


def set_homework(teacher, course):
    teacher.goto(course)
    follow(teacher, "Set homework")
    teacher.get_by_label("Title").fill("Homework 1")
    teacher.get_by_label("Due", exact=True).fill("2030-03-31T02:30")
    teacher.get_by_label("B", exact=True).uncheck()
    teacher.get_by_label("Ask the lesson’s own questions").uncheck()
    teacher.get_by_label("Rounds").fill("2")
    press(teacher, "Add your own questions")
    teacher.get_by_label("Kind of question").select_option("quiz")
    teacher.get_by_label("Question", exact=True).fill("Who pays when A takes it all?")
    for number, answer in enumerate("AB", start=1):
        teacher.get_by_label(f"Answer {number}", exact=True).fill(answer)
    teacher.get_by_label("Answer 2 is right").check()
    teacher.get_by_text("Attempts and late work").click()
    teacher.get_by_label("Percent taken off").fill("20")
    press(teacher, "Save")
    expect(teacher.locator(".errorlist")).to_contain_text("The clocks skip this time")
    teacher.get_by_label("Due", exact=True).fill("2030-03-31T12:00")
    press(teacher, "Save")
    expect(teacher.get_by_text("Due Sun 31 Mar, 12:00 CEST")).to_be_visible()


def begin_the_homework(page):
    follow(page, "Open it")
    press(page, "Start")
    press(page, "Play against bots")
    move(page, "run:4")
    page.locator("#stage > button").click()
    expect(page.locator("#status")).to_contain_text("Round 2 of 2")


def finish_the_homework(page):
    expect(page.locator("#status")).to_contain_text("Round 2 of 2")
    move(page, "run:2")
    page.locator("#stage > button").click()
    follow(page, "Go on with the homework")
    page.get_by_label("B", exact=True).check()
    press(page, "Send")
    expect(page.get_by_text("and that is right")).to_be_visible()
    follow(page, "Next")


def test_a_course_goes_from_roster_to_gradebook(site, new_page):
    teacher, ada, bo = new_page(DESKTOP, timezone_id="Europe/Copenhagen"), new_page(), new_page()
    client = sign_in(teacher, site)
    course = set_up_the_course(teacher, site)
    hold_the_class(teacher, site, [ada, bo])
    set_homework(teacher, course)

    for phone in (ada, bo):
        phone.goto(site.url)
        follow(phone, "Your course: Commons")
    personal_code = ada.locator(".personal-code").inner_text()
    for phone in (ada, bo):
        begin_the_homework(phone)
        follow(phone, "Stop for now")

    laptop = new_page(DESKTOP)
    type_a_code(laptop, site, personal_code)
    press(laptop, "Continue as Ada Lovelace")
    follow(laptop, "Go on")
    press(laptop, "Go on with the game")
    finish_the_homework(laptop)
    expect(laptop.get_by_text("Your points for this homework: 10 of 10")).to_be_visible()
    expect(laptop.locator("#played")).to_contain_text("what a purely selfish player would do")

    site.stop()
    set_the_date(site.folder, SUNDAY)
    site.start()
    bo.reload()
    expect(bo.get_by_text("Was due Sun 31 Mar, 12:00 CEST")).to_be_visible()
    follow(bo, "Go on")
    press(bo, "Go on with the game")
    finish_the_homework(bo)
    expect(bo.locator(".callout.success")).to_contain_text("Done late")

    teacher.goto(f"{course}gradebook/")
    rows = teacher.locator("#sheet tbody tr")
    expect(rows.locator("td:nth-child(2)")).to_have_text(
        ["100%15 / 15", "86.7%13 / 15", "0%0 / 15"]
    )
    rows.last.get_by_role("button", name="absent").click()
    teacher.get_by_label("Excused").check()
    press(teacher, "Save")
    expect(rows.last).to_contain_text("0 / 10")
    sheet = rows_in(client.get(f"{course}canvas.csv").content)[1:]
    assert [(row["Student"], row["Week 1"], row["Homework 1"]) for row in sheet] == [
        ("Ada Lovelace", "5", "10"),
        ("Bø Berg", "5", "8"),
        ("Cy Young", "EX", "0"),
    ]
    follow(teacher, "Homework 1")
    teacher.goto(f"{teacher.url}debrief/")
    expect(teacher.locator("#wall")).to_contain_text("2 of 3 have done it")
    expect(teacher.locator("#waiting")).to_have_count(0)
    teacher.keyboard.press("ArrowRight")
    expect(teacher.locator("#lesson")).to_have_text("No punishment: What you did")
