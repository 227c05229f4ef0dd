import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from games.classroom.models import Room, Seat
from games.classroom.services.rooms import controls
from games.experiments import runs
from games.experiments.models import Run
from tests.support.api import api
from tests.support.exports import rows_in
from tests.support.lessons import LESSONS
from tests.support.scenarios import essay, job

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
    controls.end(lecture.room.pk)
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


def test_a_server_that_swaps_for_ever_shows_its_memory_and_no_end(client, keep):
    server = {"cores": 32, "memory_gb": 80, "when_memory_is_full": "swap"}
    actors = [job(name, work, 32, worker_memory_gb=2) for name, work in (("A", 3200), ("B", 320))]
    page = keep(server=server, actors=actors)
    [summary] = rows_in(client.get(f"{page}summary.csv").getvalue())
    assert [summary[key] for key in ("peak_memory_gb", "duration", "cost")] == ["128", "", ""]
    assert len(rows_in(client.get(f"{page}timeline.csv").getvalue())) == 2
    shown = runs.snapshot(Run.objects.get().pk)["display"]
    assert shown["summary"]["cost_so_far"][-1] == [shown["chart"]["timeline"]["edges"][-1]] * 2


def test_two_runs_never_get_the_same_title(client, keep):
    for work in (3200, 1600, 800):
        keep(heavy={"work": work})
    assert found(client) == [f"2 jobs on 32 cores{number}" for number in ("", " (2)", " (3)")]
    assert "A: work 1600, workers 32" in client.get("/runs/").text


def test_search_finds_the_names_of_servers_jobs_and_policy_sets(client, keep):
    cap = {"kind": "core_cap", "cores": 7}
    api(client, "post", "servers", {"name": "Esrum", "spec": {"cores": 48}})
    api(client, "post", "policy-sets", {"name": "Night rules", "spec": {"policies": [cap]}})
    keep()
    client.post(keep(cap, server={"cores": 48}, heavy={"name": "Alignment"}), {"title": "mine"})
    for name in ("esrum", "alignment", "night rules"):
        assert found(client, q=name) == ["mine"], name


def test_a_room_is_found_by_each_lesson_that_it_has_played(new_class, signed_in):
    room = new_class(title="Monday").room
    api(signed_in, "post", f"rooms/{room.uid}/controls/end-lesson")
    assert api(signed_in, "post", f"rooms/{room.uid}/parts", {"lesson": "memory"}).status_code < 300
    for slug in ("open-server", "memory"):
        assert "Monday" in signed_in.get("/rooms/", {"q": LESSONS[slug].name}).text


def test_a_solo_game_is_listed_with_its_role_and_score(client, frozen, sent, queued):
    client.post("/play/", {"role": "B"})
    controls.end(Room.objects.get().pk)
    Seat.objects.filter(role="B").update(score=12.34)
    assert "as B, against bots · 12.3 points" in client.get("/rooms/").text


def test_a_sweep_shows_its_ranges(client, queued):
    axes = [
        {"parameter": "actors[0].workers", "start": 8, "stop": 64, "steps": 8},
        {"parameter": "server.cores", "values": [16, 32]},
    ]
    page = api(client, "post", "sweeps", {"scenario": essay(), "axes": axes}).json()["page"]
    for shown in (client.get(page).text, client.get("/runs/").text):
        assert ("from 8 to 64, in 8 values" in shown, "= 16; 32" in shown) == (True, True)


def test_the_advice_says_which_job_is_a(client, queued):
    actors = [job("Quick look", 320, 32), job("Alignment", 3200, 32)]
    run = api(client, "post", "advice", {"commons": {"scenario": essay(actors=actors)}}).json()
    assert (
        "A runs the job “Alignment”, and the light user B runs “Quick look”"
        in client.get(run["page"]).text
    )


def test_a_note_from_an_older_tab_does_not_undo_a_newer_one(client, keep):
    opened = client.get(page := keep()).context["labels"].initial
    assert client.post(page, opened | {"note": "newer"}).status_code == 302

    refused = client.post(page, opened | {"note": "older"})
    assert "The newer version has: “newer”" in refused.text
    assert Run.objects.get().note == "newer"
    client.post(page, refused.context["labels"].data)
    assert Run.objects.get().note == "older"
