"""A teacher's own lessons and sequences."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from games.catalog.models import Lesson, Sequence
from games.classroom.models import Room
from games.experiments.models import Run
from tests.support.api import api, problems_of
from tests.support.lessons import LESSONS, edited

pytestmark = pytest.mark.usefixtures("lesson", "queued")


def page_of(slug):
    return f"/lessons/{Lesson.objects.get(slug=slug).uid}/"


@pytest.fixture
def own(signed_in):
    signed_in.post(f"{page_of('shutdown')}copy/")
    return Lesson.objects.get(owner__isnull=False)


def save(client, row, lesson):
    return api(client, "put", f"lessons/{row.uid}", {"name": "Mine", "spec": lesson.to_json()})


def test_the_presets_are_the_shipped_lessons():
    assert {row.slug: row.to_schema() for row in Lesson.objects.all()} == LESSONS


def test_a_teacher_who_edits_a_copy_sees_whether_the_claim_still_holds(signed_in, own, work):
    page = f"/lessons/{own.uid}/"
    assert "data-pending" in signed_in.get(page).text
    work()
    assert "The solver confirms this" in signed_in.get(page).text
    save(signed_in, own, edited("shutdown", continue_chance=0.2))
    assert api(signed_in, "get", f"lessons/{own.uid}/verdict").json()["holds"] is None
    work()
    assert "It does not hold" in signed_in.get(page).text
    assert signed_in.get("/runs/").context["page"].paginator.count == 0
    signed_in.post(f"{page}delete/")
    assert not Run.objects.exists()


@pytest.mark.parametrize("slug", ["open-server", "escalation"])
def test_an_export_is_imported_as_the_same_lesson(signed_in, slug):
    file = SimpleUploadedFile("mine.json", signed_in.get(f"{page_of(slug)}lesson.json").content)
    page = signed_in.post("/lessons/import/", {"file": file}).url
    assert (
        json.loads(signed_in.get(f"{page}lesson.json").content) | {"slug": slug}
        == LESSONS[slug].to_json()
    )


def test_a_bad_file_is_named_with_place_and_cause(signed_in):
    lesson = LESSONS["memory"].to_json()
    lesson["rules"]["regimes"][0]["need_chance"] = 7
    file = SimpleUploadedFile("mine.json", json.dumps(lesson).encode())
    page = signed_in.post("/lessons/import/", {"file": file}).text
    assert "mine.json: rules.regimes[0].need_chance: must be at most 1" in page


def test_a_lesson_too_large_to_preview_in_class_is_refused(signed_in, own):
    large = edited("many-light-users", light_count=4, light_menu__workers=list(range(12)))
    assert "the most is 1500" in problems_of(save(signed_in, own, large))["spec.rules.heavy_menu"]


def test_a_lesson_is_its_teachers_alone_until_it_is_shared(signed_in, own, django_user_model):
    colleague = Client()
    colleague.force_login(django_user_model.objects.create_user("colleague"))
    page = f"/lessons/{own.uid}/"
    assert {colleague.get(page + end).status_code for end in ("", "edit/", "lesson.json")} == {404}
    assert colleague.post("/play/", {"role": "A", "lesson": own.slug}).status_code == 404
    assert "lesson" in problems_of(api(colleague, "post", "rooms", {"lesson": own.slug}))
    assert own.name not in colleague.get("/rooms/new/").text + colleague.get("/lessons/").text
    assert save(signed_in, Lesson.objects.get(slug="memory"), LESSONS["memory"]).status_code == 404

    signed_in.post(f"{page}share/")
    link = f"/shared/{Lesson.objects.get(pk=own.pk).share_token}/"
    assert own.name in Client().get(link).text
    assert Client().post(f"{link}copy/").status_code == 409
    assert colleague.get(colleague.post(f"{link}copy/").url).status_code == 200


def test_a_teachers_words_stay_text(signed_in, own, work):
    lesson = LESSONS["memory"].to_json() | {"story": "<b>100%</b>", "questions": ["<b>%(x)s"]}
    lesson["rules"]["levers"][1]["name"] = "<b>5%s"
    lesson["claim"] = "open_server"
    api(signed_in, "put", f"lessons/{own.uid}", {"name": "<b>", "spec": lesson})
    signed_in.get(f"/lessons/{own.uid}/")
    work()
    for page in (f"/lessons/{own.uid}/", f"/lessons/{own.uid}/edit/", "/lessons/", "/rooms/new/"):
        response = signed_in.get(page)
        assert (response.status_code, "<b>" in response.text) == (200, False)


@pytest.mark.parametrize("minutes", [45, 90])
def test_a_shipped_sequence_fits_its_time(client, minutes):
    page = client.get(f"/sequences/{Sequence.objects.get(slug=f'{minutes}-minutes').uid}/")
    assert 0.9 * minutes <= page.context["minutes"] <= minutes


def test_a_sequence_holds_on_to_its_lessons(signed_in, own):
    steps = [{"lessons": [own.slug, "memory"], "rounds": 2}, {"lessons": ["nowhere"]}]
    body = {"name": "Mine", "spec": {"steps": steps}}
    assert list(problems_of(api(signed_in, "post", "sequences", body))) == ["spec.steps[1]"]
    steps.pop()
    slug = api(signed_in, "post", "sequences", body).json()["slug"]
    assert (
        "The sequence “Mine” uses it"
        in api(signed_in, "delete", f"lessons/{own.uid}").json()["detail"]
    )
    assert api(signed_in, "post", "rooms", {"sequence": slug}).status_code == 201
    assert [game.rules.rounds for game in Room.objects.get().current_part().games] == [2, 2]


def test_a_role_that_the_lesson_lacks_is_refused(client):
    assert "no seat for LA" in client.post("/play/", {"role": "LA", "lesson": "shutdown"}).text


def test_the_guide_says_when_an_edited_lessons_claim_no_longer_holds(signed_in, own, work):
    body = {"name": "Mine", "spec": {"steps": [{"lessons": [own.slug]}]}}
    guide = f"/sequences/{api(signed_in, 'post', 'sequences', body).json()['id']}/"
    assert "What it shows" in signed_in.get(guide).text

    save(signed_in, own, edited("shutdown", continue_chance=0.2))
    assert "has not yet been checked" in signed_in.get(guide).text
    work()
    shown = signed_in.get(guide).text
    assert ("no longer holds" in shown, "What it shows" in shown) == (True, False)


def test_treatments_that_no_room_can_open_are_not_saved(signed_in):
    body = {"name": "Mine", "spec": {"steps": [{"lessons": ["memory", "live-server"]}]}}
    assert "in real time" in problems_of(api(signed_in, "post", "sequences", body))["spec.steps[0]"]


def test_a_shared_sequence_is_copied_with_its_authors_own_lessons(
    signed_in, own, django_user_model
):
    body = {"name": "Mine", "spec": {"steps": [{"lessons": [own.slug]}, {"lessons": ["memory"]}]}}
    page = f"/sequences/{api(signed_in, 'post', 'sequences', body).json()['id']}/"
    link = signed_in.post(f"{page}share/", follow=True).context["share_link"]
    colleague = Client()
    colleague.force_login(user := django_user_model.objects.create_user("colleague"))

    colleague.post(f"{link}copy/")
    assert Lesson.objects.get(owner=user).to_schema().rules == own.to_schema().rules
    copy = {"sequence": Sequence.objects.get(owner=user).slug}
    assert api(colleague, "post", "rooms", copy).status_code == 201
