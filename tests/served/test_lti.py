"""Launches in a frame on another site, where the browser sends none of our cookies."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, press
from tests.support.courses import QUIZ, asking
from tests.support.lti import TEACHER, Platform, learner
from tests.support.server import wait_until

pytestmark = pytest.mark.slow

ADA = learner("7", "Ada Lovelace")


@pytest.fixture
def platform(server):
    with Platform(name="Canvas", tool=server.url, host="localhost") as platform:
        server.teacher().submit("/lti/", **platform.registration_form())
        platform.members.append(ADA)
        yield platform


def framed(page, platform, person, **hint):
    page.goto(
        f"{platform.url}/course?{urlencode({'launch': json.dumps({'person': person} | hint)})}"
    )
    return page.frame_locator("iframe")


def in_a_new_tab(page, frame):
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="Open Server Commons").click()
    return opened.value


def test_a_teacher_links_homework_and_a_students_grade_comes_back(server, platform, new_page):
    teachers, students = new_page(DESKTOP), new_page()
    tab = in_a_new_tab(teachers, framed(teachers, platform, TEACHER))
    press(tab, "Link the courses")
    expect(tab.locator("h1")).to_have_text("Economics")
    token = next(c["value"] for c in tab.context.cookies() if c["name"] == "server_sim_csrf")
    spec = {"course": tab.url.split("/")[-2], "title": "Quiz 1", "steps": [asking(QUIZ)]}
    tab.request.post(f"{server.url}/api/v1/assignments", data=spec, headers={"X-CSRFToken": token})

    asked = []
    teachers.on("request", lambda request: "/lti/" in request.url and asked.append(request))
    frame = framed(teachers, platform, TEACHER, is_choosing=True)
    frame.get_by_role("button", name="Quiz 1").click()
    expect(frame.get_by_text("The platform has the link")).to_be_visible()
    assert {request.header_value("cookie") for request in asked} == {None}

    homework = in_a_new_tab(
        students, framed(students, platform, ADA, custom=platform.links[0]["custom"])
    )
    press(homework, "Continue as Ada Lovelace")
    press(homework, "Start")
    homework.get_by_label("yes").check()
    press(homework, "Send")
    assert wait_until(lambda: platform.scores) == [("Quiz 1", "7", 10)]
    tab.get_by_role("link", name="Gradebook").click()
    expect(tab.locator("#platform")).to_contain_text("All grades have been sent")
