import re
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from games.courses.models import Course, Student
from games.lti import sync
from games.lti.models import CourseLink
from tests.support.courses import RIGHT, WRONG
from tests.support.lti import TEACHER, Platform, key_pair, learner

ADA, DI = learner("7", "Ada Lovelace"), learner("8", "Di Moe")
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"


@pytest.fixture
def new_platform(signed_in, queued):
    def new_platform(name):
        platform = running.enter_context(Platform(name=name, tool="http://testserver"))
        platform.get_registration().set_tool_key_set(signed_in.get("/lti/keys/").json())
        assert signed_in.post("/lti/", platform.registration_form()).status_code == 302
        return platform

    with ExitStack() as running:
        yield new_platform


@pytest.fixture
def platform(term, new_platform, signed_in):
    """Linked to the term's course."""
    platform = new_platform("Canvas")
    enter(signed_in, platform, TEACHER, {"course": term.course.uid})
    return platform


@pytest.fixture
def catch_up(work):
    def catch_up():
        sync.queue_those_due()
        work()

    return catch_up


def signed(platform, person, **hint):
    """What the platform has the browser post to us."""
    onward = Client().get(platform.start_of_launch(person, **hint))
    assert not onward.cookies
    return platform.signed_launch(dict(parse_qsl(urlsplit(onward.url).query)))


def launch(form):
    return Client().post("/lti/launch/", form, headers={"Sec-Fetch-Dest": "document"})


def enter(browser, platform, person, form=None, **hint):
    usual = {"course": "new", "title": "Economics", "time_zone": "UTC"}
    return browser.post(launch(signed(platform, person, **hint)).url, usual | (form or {}))


def test_a_student_lands_in_the_course_as_their_entry_on_the_roster(platform, term, client):
    page = client.get(enter(client, platform, ADA).url)
    assert page.context["student"] == term.ada
    assert client.get(f"/courses/{term.course.uid}/").status_code == 302


def test_a_teacher_gets_a_new_account_even_with_an_administrators_name(platform, term, client):
    page = client.get(enter(client, platform, TEACHER | {"user_id": "2", "name": "teacher"}).url)
    user = page.context["user"]
    assert (page.context["course"], user.is_superuser) == (term.course, False)
    assert user.username == "teacher@canvas"


def test_a_student_cannot_set_up_a_course(lesson, new_platform, client):
    assert enter(client, new_platform("Canvas"), ADA).status_code == 404
    assert not Course.objects.exists()


def test_a_launch_and_its_ticket_each_work_once(platform, client):
    form = signed(platform, ADA)
    ticket = launch(form).url
    assert "has been used" in launch(form).text
    assert client.post(ticket).status_code == 302
    other = Client()
    assert "has been used" in other.post(ticket).text
    assert "students" not in other.session


def test_a_token_cannot_be_replayed_with_a_new_login(platform):
    old, new = signed(platform, ADA), signed(platform, DI)
    assert launch(old | {"state": new["state"]}).status_code == 400


@pytest.mark.parametrize(
    "hint",
    [
        {"lifetime": -600},
        {"claims": {"aud": "another tool", "azp": "another tool"}},
        {"claims": {"iss": "https://example.org"}},
        {"claims": {CLAIM + "deployment_id": "2"}},
        {"claims": {CLAIM + "context": None}},
    ],
    ids=["expired", "for another tool", "another issuer", "another deployment", "no course"],
)
def test_a_launch_that_is_not_valid_is_refused_with_a_page_that_says_so(platform, hint):
    answer = launch(signed(platform, ADA, **hint))
    assert (answer.status_code, "It could not be opened" in answer.text) == (400, True)


@pytest.mark.parametrize("token", ["", "a.b.c", "e30.e30.", "W10.W10.W10"])
def test_a_token_that_is_no_token_is_refused(platform, token):
    assert launch(signed(platform, ADA) | {"id_token": token}).status_code == 400


def test_a_launch_that_another_key_has_signed_is_refused(platform, monkeypatch):
    own = platform.get_registration()
    key_id = own.get_kid()
    monkeypatch.setattr(own, "get_kid", lambda: key_id)
    own.set_platform_private_key(key_pair("Moodle")[0])
    answer = launch(signed(platform, ADA))
    assert (answer.status_code, "Signature verification failed" in answer.text) == (400, True)


def test_the_same_ids_on_two_platforms_are_different_people(platform, term, new_platform):
    other = new_platform("Moodle")
    for each in (other, platform):
        enter(Client(), each, TEACHER)
        enter(Client(), each, ADA)
    assert Student.objects.filter(lti_user_id="7").count() == 2
    theirs = User.objects.get(username="tove-lund@moodle")
    assert theirs not in term.course.co_teachers.all()
    assert Course.objects.get(owner=theirs) != term.course


def test_a_deep_link_opens_its_assignment_and_has_a_column_for_its_grades(platform, term, client):
    assignment = term.assign()
    choosing = launch(signed(platform, TEACHER, is_choosing=True)).url
    answer = Client().post(choosing, {"activity": assignment.uid}).text
    token = re.search(r'name="JWT" value="(.+?)"', answer)[1]
    [link] = platform.validate_deeplinking_resp({"JWT": token})
    assert (link["title"], link["lineItem"]["scoreMaximum"]) == ("Homework", 10)
    assert enter(client, platform, ADA, custom=link["custom"]).url == f"/homework/{assignment.uid}/"
    assert client.get(launch(signed(platform, ADA, is_choosing=True)).url).status_code == 403


def test_the_roster_follows_the_platforms_over_several_pages(platform, term, catch_up):
    platform.members += [ADA, DI]
    catch_up()
    present = term.course.students.filter(has_left=False)
    assert [each.lti_user_id for each in present.all()] == ["7", "", "", "8"]
    platform.members.remove(DI)
    sync.sync_now(CourseLink.objects.get())
    catch_up()
    assert [each.lti_user_id for each in present.all()] == ["7", "", ""]


def test_each_grade_is_sent_once_and_missing_work_when_it_falls_due(platform, term, catch_up):
    platform.members += [ADA, DI]
    assignment = term.assign()
    catch_up()
    term.time.shift(1)
    term.do(assignment, term.ada, RIGHT, WRONG)
    catch_up()
    term.time.shift(timedelta(days=2))
    catch_up()
    term.time.shift(1)
    term.adjust(assignment, term.ada, is_excused=True)
    catch_up()
    assert platform.scores == [
        ("Homework", "7", 7.5),
        ("Homework", "8", 0),
        ("Homework", "7", None),
    ]


def test_grades_wait_for_a_platform_that_is_down_and_the_teacher_is_told(
    platform, term, catch_up, signed_in
):
    platform.members, platform.is_down = [ADA], True
    term.do(term.assign(), term.ada)
    catch_up()
    gradebook = f"/courses/{term.course.uid}/gradebook/"
    assert "could not be sent: HTTP 503 Down for maintenance" in signed_in.get(gradebook).text
    platform.is_down = False
    catch_up()
    assert platform.scores == []
    term.time.shift(sync.FIRST_RETRY_AFTER)
    catch_up()
    assert platform.scores == [("Homework", "7", 10)]
    assert "All grades have been sent" in signed_in.get(gradebook).text


def test_a_refused_grade_is_shown_and_holds_up_no_other(platform, term, catch_up, signed_in):
    platform.members, platform.refuses = [ADA, learner("9", "Bo Berg")], {"7"}
    assignment = term.assign()
    for student in (term.ada, term.bo):
        term.do(assignment, student)
    catch_up()
    assert platform.scores == [("Homework", "9", 10)]
    assert "Ada Lovelace, Homework: HTTP 403" in signed_in.get(f"/courses/{term.course.uid}/").text


def test_a_platform_must_be_reached_over_tls(signed_in):
    form = {"name": "N", "issuer": "i", "client_id": "c", "deployment_ids": "1"}
    form |= dict.fromkeys(("login_url", "token_url", "keys_url"), "http://lms.example.org/x")
    assert "must begin with https://" in signed_in.post("/lti/", form).text
