"""By keyboard, by ear, and in Danish."""

import gettext
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, new_room, sign_in
from tests.support.courses import QUIZ, asking
from tests.support.games import DILEMMA
from tests.support.scenarios import essay

pytestmark = pytest.mark.slow

CATALOGUES = Path(__file__).parents[2] / "frontend/locale/da/LC_MESSAGES"


def tab_to(page, selector):
    for _press in range(30):
        if page.locator(f":is({selector}):focus").count():
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The keyboard does not reach {selector}")


def test_a_whole_game_is_played_by_keyboard_and_each_turn_is_announced(server, new_page):
    teacher, page = server.teacher(), new_page(DESKTOP)
    room = new_room(teacher, lesson="memory", rounds=2)
    page.goto(server.url)
    tab_to(page, "#code")
    page.keyboard.type(room["code"] + "\n")
    expect(page.get_by_label("Nickname")).to_be_focused()
    page.keyboard.type("Otter\n")
    heard = page.locator("#announcer")
    expect(heard).to_have_text("You are in, Otter")
    teacher.control(room["page"], "start")
    expect(heard).to_contain_text("Memory. You are A, the heavy user.")
    for _card in range(3):
        tab_to(page, "[data-briefing]")
        page.keyboard.press("Enter")
    for number in (1, 2):
        expect(heard).to_contain_text(f"Round {number} of 2. Your turn. How many workers")
        expect(page.locator("#stage")).to_be_focused()
        for key in ("Tab", "ArrowDown", "ArrowDown", "Tab", "Enter"):
            page.keyboard.press(key)
        if number == 1:
            expect(heard).to_contain_text(re.compile(r"B.* You scored .* points"))
            expect(page.locator("#picture [role=img]")).to_have_accessible_name(
                re.compile(r"A server with 32 cores. A \(you\): 32 workers, on")
            )
            teacher.control(room["page"], "pause")
            expect(heard).to_contain_text("paused")
            teacher.control(room["page"], "resume")
            expect(heard).to_have_text("The game goes on.")
        tab_to(page, "#stage > button")
        page.keyboard.press("Enter")
    expect(heard).to_contain_text("The game is over.")
    assert page.evaluate("document.getAnimations().length") == 0


def english_sentences():
    """Of three words or more, up to any value, and only those that Danish says otherwise."""
    found = set()
    for file in CATALOGUES.glob("*.mo"):
        with file.open("rb") as opened:
            for english, danish in gettext.GNUTranslations(opened)._catalog.items():
                pieces = re.split(
                    r"%\(\w+\)s|<[^>]+>", english if isinstance(english, str) else english[0]
                )
                found |= {
                    each.strip()
                    for each in pieces
                    if len(each.split()) > 2 and each.strip() not in danish
                }
    return found


def pages_of_a_course(made, visit, page, student):
    course = made("courses", {"title": "-"})
    steps = [{"lesson": "no-punishment", "asks_lessons_questions": True}, asking(QUIZ)]
    homework = made("assignments", {"course": course["id"], "title": "-", "steps": steps})
    yield visit(f"/enrol/{course['code']}/", on=student)
    student.locator("[name=name]").fill("Ø")
    for button in ("form .primary", ".entries .button", "[name=start]"):
        with student.expect_navigation():
            student.locator(button).click()
        yield student
    student.locator("[name=choice]").first.check()
    with student.expect_navigation():
        student.locator("form .primary").click()
    yield student
    for path in ("/courses/example/", "/lti/", course["page"], f"{course['page']}settings/"):
        yield visit(path)
    yield visit(f"{course['page']}students/")
    yield visit(homework["page"], ".tally")
    yield visit(f"{homework['page']}edit/", ".part .part")
    yield visit(f"{course['page']}gradebook/", "#sheet td")


def every_page(server, page, student):
    """Goes to each, and yields the page that shows it once it stands still."""
    teacher = sign_in(page, server)
    teacher.headers["Accept-Language"] = page.evaluate("navigator.language")

    def made(path, body):
        return teacher.as_a_page("POST", f"/api/v1/{path}", json=body).json()

    def visit(path, ready="h1", on=page):
        on.goto(server.url + path)
        on.locator(ready).first.wait_for(state="attached")
        return on

    for path in ("/", "/sign-in/", "/nowhere/", "/learn/", "/teach/", "/run-a-server/"):
        yield visit(path, on=student)
    yield visit("/story/someone-else/", "[name=guess]", on=student)
    student.locator("[name=guess]").last.check()
    for button in ("[data-next]", "[data-to]", "[data-next]", "[data-next]"):
        student.locator(button).first.click()
        yield student
    lesson = next(
        each
        for each in teacher.as_a_page("GET", "/api/v1/lessons").json()
        if each["slug"] == "shutdown"
    )
    own = made("lessons", {"name": "-", "spec": lesson["spec"]})
    [sequence, *_more] = teacher.as_a_page("GET", "/api/v1/sequences").json()
    commons = {"scenario": essay(), "heavy_workers": [16, 32], "heavy_nice": [0]}
    runs = [
        made("simulations", essay({"kind": "fair_share"})),
        made("solutions", {"game": DILEMMA.to_json()}),
        made("triggers", {"parties": [{"cooperate": 2, "deviate": 3.2, "punish": 0}]}),
        made("advice", {"commons": commons, "with_usual_levers": False}),
        made("tournaments", {"commons": commons, "rounds": 2, "repeats": 2}),
        made("sweeps", {"scenario": essay(heavy={"work_spread": 0.1}), "seeds": 2}),
    ]
    plain = [
        "/lessons/",
        "/lessons/import/",
        f"/sequences/{sequence['id']}/",
        "/rooms/new/",
        "/rooms/",
    ]
    for path in (*plain, "/runs/", "/imports/", "/account/", "/catalog/", "/sandbox/file/"):
        yield visit(path)
    teacher.submit("/teachers/", label="-")
    for path in ("/account/password/", "/teachers/", "/status/", "/rehearsal/"):
        yield visit(path)
    forms = ["/solver/", "/solver/threats/", "/solver/policies/", "/solver/tournament/"]
    for path in (*forms, "/sequences/new/", "/catalog/servers/new/"):
        yield visit(path, ".setting")
    for path in ("/sandbox/", "/sandbox/scaling/"):
        yield visit(path, ".main-svg")
    for run in runs:
        yield visit(run["page"], "#run-status[data-status=done]")
    yield visit("/machines/")
    page.locator("[name=name]").fill("stats")
    page.keyboard.press("Enter")
    page.locator("#service summary").click()
    yield page
    visit("/machines/demo/", ".main-svg")
    page.locator("[name=core_hours]").fill("8")
    page.keyboard.press("Enter")
    page.locator("#answer summary").last.click()
    yield page
    yield visit("/logs/")
    page.locator("[action$='sample/'] button").click()
    page.locator("#who .main-svg").first.wait_for()
    page.locator("#understood summary").click()
    yield page
    page.locator("[value=advise]").click()
    page.locator("#best .main-svg").first.wait_for(timeout=60_000)
    page.evaluate("document.querySelectorAll('.folded').forEach((each) => (each.open = true))")
    page.locator("#ranking .main-svg").first.wait_for()
    yield page
    yield visit(f"/lessons/{own['id']}/", "#verdict .callout")
    visit(f"/lessons/{own['id']}/edit/", ".payoff-table")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    yield page
    yield visit("/check/", "#steps li")
    yield from pages_of_a_course(made, visit, page, student)
    if page.viewport_size == DESKTOP["viewport"]:
        # These are English, and made for a desk.
        yield visit("/api/v1/docs", ".opblock")
        yield visit("/admin/catalog/lesson/1/change/")

    room = new_room(
        teacher,
        lesson="memory",
        rounds=2,
        has_chat=True,
        asks_student_id=True,
        title="-",
        has_timer=True,
        move_seconds=600,
    )
    yield visit(f"/join/{room['code']}/", on=student)
    student.locator("[name=nickname]").fill("Ø")
    student.keyboard.press("Enter")
    student.locator("#stage .toy").wait_for()
    yield student
    yield visit(f"{room['page']}projector/", "#arrivals .face")
    teacher.control(room["page"], "start")
    for _card in range(3):
        student.locator("[data-briefing]").wait_for()
        yield student
        student.locator("[data-briefing]").click()
    student.locator("[name=move]").last.check()
    student.locator("#chat input").fill("?")
    student.keyboard.press("Enter")
    yield student
    visit(room["page"], "#chat [data-id]").locator("#more summary").click()
    yield page
    page.locator("#players button").click()
    yield page
    student.locator("#stage form .primary").click()
    student.locator(".main-svg").first.wait_for()
    yield student
    teacher.control(room["page"], "end-lesson")
    student.locator("#summary li").first.wait_for()
    yield student
    yield visit(f"{room['page']}projector/", ".reveal")
    while not page.locator("#wall .idea").count():
        page.keyboard.press("ArrowRight")
        yield page
    for end in ("debrief/", "review/"):
        yield visit(room["page"] + end, ".main-svg")


@pytest.mark.parametrize(
    ("device", "scheme", "locale"),
    [(PHONE, "light", "da-DK"), (DESKTOP, "dark", "en-GB")],
    ids=["phone", "desktop"],
)
def test_no_page_has_a_serious_fault_or_is_left_in_english(
    server, new_page, device, scheme, locale
):
    pages = [new_page(device, color_scheme=scheme, locale=locale) for _person in range(2)]
    english = english_sentences() if locale == "da-DK" else ()
    axe, faults = Axe(), []
    for page in every_page(server, *pages):
        expect(page.locator("[aria-busy]")).to_have_count(0)
        found = axe.run(page).response["violations"]
        serious = (each for each in found if each["impact"] in ("serious", "critical"))
        faults += [(page.url, each["id"], each["nodes"][0]["html"][:200]) for each in serious]
        text = page.locator("body").inner_text()
        faults += [(page.url, "English", each) for each in english if each in text]
        if page.evaluate("document.documentElement.scrollWidth") > device["viewport"]["width"]:
            faults.append((page.url, "too wide"))
    assert not faults, "\n".join(map(str, faults))
