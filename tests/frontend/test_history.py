import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from games.classroom import rooms
from games.experiments.models import Run
from tests.support.api import api
from tests.support.exports import rows_in
from tests.support.scenarios import essay

pytestmark = pytest.mark.usefixtures("lesson")


@pytest.fixture
def keep(client, work):
    def keep(*policies, **more):
        page = api(client, "post", "simulations", essay(*policies, **more)).json()["page"]
        work()
        return page

    return keep


def found(client, **asked):
    return sorted(run.title for run in client.get("/runs/", asked).context["page"])


def link_to(client, page):
    return client.post(f"{page}share/", follow=True).context["share_link"]


def test_a_run_is_private_to_the_browser_that_made_it(client, keep):
    page, stranger = keep(), Client()
    assert rows_in(client.get(f"{page}actors.csv").getvalue())[1]["finished_at"] == "20"
    assert found(stranger) == []
    for path in ("", "actors.csv", "all.json", "all.xlsx"):
        assert stranger.get(page + path).status_code == 404
    for path in ("", "cancel/", "repeat/", "share/", "delete/"):
        assert stranger.post(page + path).status_code == 404
    assert stranger.get("/runs/compare/", {"run": [Run.objects.get().uid] * 2}).status_code == 404


def test_search_finds_titles_notes_tags_and_policies_in_any_case(client, keep):
    client.post(keep(), {"title": "Ærø", "tags": "Caps, 100%", "note": "for Tuesday"})
    client.post(keep({"kind": "fair_share"}), {"title": "second", "tags": "caps two"})
    assert found(client, q="æRØ tuesday") == found(client, q="%") == ["Ærø"]
    assert found(client, tag="CAPS") == ["Ærø"]
    assert found(client, q="fair") == ["second"]
    assert found(client, q="caps", status="done", kind="simulation") == ["second", "Ærø"]
    assert found(client, kind="sweep") == found(client, status="failed") == []


def test_a_note_that_is_too_long_is_not_lost(client, keep):
    page = client.post(keep(), {"title": "mine", "note": "x" * 10_001}).text
    assert "at most 10" in page
    assert "x" * 10_001 in page


def test_a_link_reads_but_cannot_write_and_stays_dead_once_withdrawn(client, keep):
    page, stranger = keep(), Client()
    client.post(page, {"title": "mine", "note": "a private thought"})
    link = link_to(client, page)
    shown = stranger.get(link)
    assert shown.context["snapshot"]["display"]["summary"]["duration"] == 110
    assert "private thought" not in shown.text
    assert page not in shown.text
    assert stranger.get(f"{link}actors.csv").status_code == 200
    assert stranger.post(f"{link}delete/").status_code == 404
    client.post(f"{page}share/", {"withdraw": ""})
    assert link_to(client, page) != link
    assert {stranger.get(link + path).status_code for path in ("", "actors.csv")} == {404}


def test_a_shared_room_names_no_student_and_waits_for_its_end(new_class, signed_in, client):
    lecture = new_class()
    lecture.play_round()
    page = f"/rooms/{lecture.room.uid}/"
    for action in ("share/", "delete/"):
        assert signed_in.post(page + action).status_code == 409
    rooms.end(lecture.room.pk)
    link = link_to(signed_in, page)
    for text in (client.get(link).text, client.get(f"{link}moves.csv").getvalue().decode()):
        assert "#1" in text
        assert "student 0" not in text
        assert lecture.room.code not in text
    signed_in.post(f"{page}delete/")
    assert (client.get(link).status_code, signed_in.get(page).status_code) == (404, 404)


def test_only_finished_simulations_are_compared(client, keep):
    keep()
    assert client.get("/runs/compare/", {"run": Run.objects.get().uid}).status_code == 400
    api(client, "post", "simulations", essay())
    both = {"run": list(Run.objects.values_list("uid", flat=True))}
    assert "two or three simulations that are done" in client.get("/runs/compare/", both).text


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("/sandbox/file/", "mine.yaml: server.cors: unknown key; did you mean “cores”?"),
        ("/imports/", "mine.yaml: is not whole, valid JSON"),
    ],
)
def test_a_bad_file_is_named_with_place_and_cause(client, page, message):
    file = SimpleUploadedFile("mine.yaml", b"server: {cors: 4}")
    assert message in client.post(page, {"file": file}).text
