"""Makes the manual's pictures, by using a real server in Chromium: `make screenshots`."""

import re
import tempfile
from datetime import date, timedelta
from io import BytesIO
from itertools import count
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from server_sim import load_scenario, simulate
from server_sim.lessons import shipped_lessons
from server_sim.play.draws import draw_game
from tests.support.browser import (
    chromium,
    follow,
    join,
    move,
    pick,
    press,
    read_briefing,
    role_on,
    sign_in,
)
from tests.support.screens import SMALL_PHONE
from tests.support.server import Server
from tests.support.students import Hall

IMAGES = Path(__file__).parents[1] / "docs/images"
LAPTOP = {"viewport": {"width": 1100, "height": 700}}
GAP = 24
# The pictures show this address, and nothing connects to it.
CLASSROOM = "192.168.1.20"
ONE_NETWORK = f"""
from games.embedded import network
network.networks = lambda: {{"{CLASSROOM}": "Wi-Fi"}}
"""
ROSTER = "Name,Student ID\nAda Berg,s2301\nBo Dahl,s2302\nCleo Eriksen,s2303\nDev Falk,s2304"


def picture_of(page, selector=None, *, after_seconds=0.8):
    page.wait_for_timeout(1000 * after_seconds)
    return Image.open(BytesIO((page.locator(selector) if selector else page).screenshot()))


def side_by_side(pictures):
    width, height = pictures[0].size
    sheet = Image.new("RGB", (len(pictures) * (width + GAP) + GAP, height + 2 * GAP), "#2b2d36")
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (GAP + at * (width + GAP), GAP))
    return sheet


def in_256_colours(picture):
    return picture.convert("RGB").quantize(
        256, Image.Quantize.MEDIANCUT, kmeans=3, dither=Image.Dither.NONE
    )


def save(name, picture):
    in_256_colours(picture).save(IMAGES / f"{name}.png", optimize=True)
    print(f"{name}.png")


def letting_phones_in(server, new_page):
    teacher = new_page(LAPTOP)
    sign_in(teacher, server)
    teacher.goto(f"{server.url}/rooms/new/")
    teacher.get_by_label("Title").fill("Tuesday’s class")
    teacher.get_by_label("What to play").select_option(label="No punishment")
    save("new-room", picture_of(teacher, after_seconds=0.3))
    press(teacher, "Create room")
    expect(teacher.get_by_role("button", name="Let phones in")).to_be_visible()
    save("let-phones-in", picture_of(teacher).crop((0, 0, 1100, 480)))


def a_round(server, new_page):
    """The README's animation: A, B and LA on their phones, in the same round."""
    rules = shipped_lessons()["open-server"].with_rules(rounds=4).rules
    b_has_a_job = next(seed for seed in count() if draw_game(rules, seed)[0].need)
    room = Hall(server, 0, lesson="open-server", rounds=4, has_timer=False, seed=b_has_a_job)
    phones = [new_page(SMALL_PHONE) for _role in range(3)]
    for phone, nickname in zip(phones, ("Ada", "Bo", "Cleo"), strict=True):
        join(phone, server.url, room.room["code"], nickname)
        expect(phone.locator("#stage")).to_contain_text("You are in")
    room.teacher.control(room.room["page"], "start")
    seats = {role_on(phone): phone for phone in phones}
    heavy, light, administrator = phones = [seats[role] for role in ("A", "B", "LA")]
    frames = []

    def frame(seconds, after_seconds=0.8):
        heavy.wait_for_timeout(1000 * after_seconds)
        pictures = [picture_of(phone, after_seconds=0) for phone in phones]
        frames.append((side_by_side(pictures), 1000 * seconds))

    for phone in phones:
        read_briefing(phone)
    for workers in (8, 32, 96):
        pick(heavy, f"run:{workers}")
        frame(1.2)
    move(heavy, "run:96")
    pick(light, "run:16")
    pick(administrator, "switch_on:cap")
    frame(2.5)
    move(light, "run:16")
    move(administrator, "switch_on:cap")
    frame(5, after_seconds=4)
    save("a-round", frames[-1][0])
    first, *others = [in_256_colours(picture) for picture, _time in frames]
    times = [time for _picture, time in frames]
    first.save(IMAGES / "game.gif", save_all=True, append_images=others, duration=times, loop=0)
    room.teacher.control(room.room["page"], "end")


def a_class(server, new_page):
    """Scripted students play it, and choose at random."""
    hall = Hall(
        server,
        24,
        thinking=1.5,
        lesson="no-punishment",
        title="Tuesday’s class",
        seed=4,
        move_seconds=30,
    )
    teacher = new_page(LAPTOP, reduced_motion="reduce")
    sign_in(teacher, server)
    console = server.url + hall.room["page"]
    teacher.goto(f"{console}projector/")
    save("projector-lobby", picture_of(teacher))
    teacher.goto(console)
    with hall.playing():
        expect(teacher.locator("#groups")).to_contain_text("Round 2")
        save("console", picture_of(teacher, after_seconds=0))
    teacher.goto(f"{console}debrief/")
    expect(teacher.locator(".main-svg").first).to_be_visible(timeout=60_000)
    save("debrief", picture_of(teacher, after_seconds=2))


def homework(server, new_page):
    teacher, student = new_page(LAPTOP), new_page(SMALL_PHONE, reduced_motion="reduce")
    sign_in(teacher, server)
    teacher.goto(f"{server.url}/courses/")
    teacher.get_by_label("Title").fill("Economics of computing")
    press(teacher, "Create the course")
    course = teacher.url
    follow(teacher, "Add students")
    teacher.locator("textarea").fill(ROSTER)
    press(teacher, "Check the list")
    save("roster", picture_of(teacher))
    press(teacher, "Import the roster")
    teacher.goto(course)
    code = re.search(r"/enrol/(\w+)/", teacher.content())[1]
    follow(teacher, "Set homework")
    teacher.get_by_label("Title").fill("Week 1")
    teacher.get_by_label("Due", exact=True).fill(f"{date.today() + timedelta(7)}T12:00")  # noqa: DTZ011
    teacher.get_by_label("B", exact=True).uncheck()
    teacher.get_by_label("Ask the lesson’s own questions").uncheck()
    teacher.get_by_label("Rounds").fill("3")
    save("set-homework", picture_of(teacher))
    press(teacher, "Save")

    student.goto(f"{server.url}/enrol/{code}/")
    student.get_by_label("Your full name").fill("Ada Berg")
    student.get_by_label("Your student id").fill("s2301")
    press(student, "Join the course")
    screens = [picture_of(student)]
    follow(student, "Open it")
    screens.append(picture_of(student))
    press(student, "Start")
    press(student, "Play against bots")
    for _round in range(3):
        move(student, "run:4")
        expect(student.locator("#stage > button")).to_be_visible()
        result = picture_of(student)
        student.locator("#stage > button").click()
    follow(student, "Go on with the homework")
    save("homework-on-a-phone", side_by_side([*screens, result]))
    teacher.goto(f"{course}gradebook/")
    save("gradebook", picture_of(teacher).crop((0, 0, 1100, 560)))


def choosing_a_rule(server, new_page):
    page = new_page(LAPTOP)
    page.goto(f"{server.url}/logs/")
    save("logs", picture_of(page))
    page.locator("[action$='/logs/sample/'] button, [formaction$='/logs/sample/']").click()
    page.get_by_role("button", name="Find the best rule").wait_for(timeout=60_000)
    save("log-as-read", picture_of(page))
    press(page, "Find the best rule")
    expect(page.locator("#verdict h2")).to_be_visible(timeout=120_000)
    save("advice", picture_of(page))
    page.locator("#deploy > summary").click()
    page.locator("#deploy").evaluate("part => part.scrollIntoView()")
    save("deploy", picture_of(page))


def other_pages(server, new_page):
    page = new_page(LAPTOP)
    for name, path in {"sandbox": "sandbox/", "dashboard": "machines/demo/"}.items():
        page.goto(f"{server.url}/{path}")
        save(name, picture_of(page, after_seconds=3))
    figure = simulate(load_scenario(IMAGES.parents[1] / "examples/two-users.yaml")).plot(
        "allocation"
    )
    page.goto("about:blank")
    page.set_content(figure.update_layout(width=800, height=380).to_html())
    save("first-plot", picture_of(page, ".js-plotly-plot"))


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:

        def new_page(device, **options):
            page = browser.new_context(**device, locale="en-GB", **options).new_page()
            page.on("dialog", lambda dialog: dialog.accept())
            return page

        (plugin := Path(scratch, "one_network.py")).write_text(ONE_NETWORK)
        with Server(Path(scratch), SERVER_SIM_PLUGINS=str(plugin)) as server:
            letting_phones_in(server, new_page)
        with Server(Path(scratch), "--public-url", f"http://{CLASSROOM}:8000") as server:
            for scene in (a_round, a_class, homework, choosing_a_rule, other_pages):
                scene(server, new_page)
                for context in browser.contexts:
                    context.close()


if __name__ == "__main__":
    main()
