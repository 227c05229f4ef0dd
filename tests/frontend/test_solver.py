import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from games.classroom.models import Room
from games.experiments.models import Run
from server_sim.theory import read_game
from server_sim.theory.normal_form import nash
from tests.support.api import api, problems_of
from tests.support.exports import rows_in
from tests.support.games import DILEMMA, commons, essays, random_game

PAGE = {"X-CSRFToken": "the test client is let through"}
SMALL = commons({"kind": "overload_penalty", "cores": 4}, heavy_workers=[16, 96], heavy_nice=[0])
QUESTIONS = {
    "table": ("solutions", essays("private-need").to_json(), "equilibria"),
    "demand": ("solutions", essays("demand").to_json(), "payoffs"),
    "server": ("solutions", {"commons": SMALL}, "payoffs"),
    "trigger": ("triggers", {"parties": [{"cooperate": 2, "deviate": "16/5", "punish": 0}]}, "map"),
    "advice": ("advice", {"commons": SMALL, "with_usual_levers": False}, "ranking"),
    "tournament": ("tournaments", {"commons": SMALL, "rounds": 2, "repeats": 2}, "standings"),
}


@pytest.mark.parametrize(("path", "body", "table"), QUESTIONS.values(), ids=QUESTIONS)
def test_an_answer_is_kept_exported_imported_and_repeated(signed_in, work, path, body, table):
    run = api(signed_in, "post", path, body).json()
    work()
    assert rows_in(signed_in.get(f"{run['page']}{table}.csv").getvalue())
    file = io.BytesIO(signed_in.get(f"{run['page']}all.json").getvalue())
    copy = signed_in.post("/api/v1/imports", {"file": file}, headers=PAGE).json()
    again = api(signed_in, "post", f"runs/{copy['id']}/repeat").json()
    work()
    assert api(signed_in, "get", f"runs/{again['id']}").json()["is_identical"]
    form = signed_in.get(signed_in.get(run["page"]).context["form_page"])
    assert (
        form.context["given"]["earlier"]
        == api(signed_in, "get", f"runs/{run['id']}/parameters").json()
    )


def test_a_form_does_not_start_from_someone_elses_run(signed_in, client, queued):
    run = api(signed_in, "post", "solutions", {"game": DILEMMA.to_json()}).json()
    assert client.get(f"/solver/?run={run['id']}").status_code == 404
    assert client.get("/solver/?run=x").status_code == 404


def test_a_file_goes_in_and_comes_out_for_gambit(signed_in, work):
    file = SimpleUploadedFile("g.csv", b";=C;D\n=C;3,3;0,5\nD;5,0;1,1")
    game = signed_in.post("/api/v1/games", {"file": file}, headers=PAGE).json()
    page = api(signed_in, "post", "solutions", {"game": game}).json()["page"]
    work()
    assert read_game(signed_in.get(f"{page}game.nfg").getvalue()).payoffs == DILEMMA.payoffs
    assert rows_in(signed_in.get(f"{page}payoffs.csv").getvalue())[0]["move"] == "'=C"


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({}, "game"),
        ({"game": {"A": [[0] * 21] * 21, "B": []}}, "game"),
        ({"game": DILEMMA.to_json(), "idle": essays("b-idle").game.to_json()}, "idle"),
        ({"game": DILEMMA.to_json(), "agreement": ["C", "X"]}, "agreement"),
        ({"game": DILEMMA.to_json(), "discount_b": 1}, "discount_b"),
        ({"commons": commons(need_chance=-1)}, "commons.need_chance"),
    ],
)
def test_a_bad_question_is_refused_before_any_run(signed_in, body, path):
    assert list(problems_of(api(signed_in, "post", "solutions", body))) == [path]
    assert not Run.objects.exists()


def test_a_large_game_does_not_hold_the_short_queue(signed_in, queued):
    for size in (4, 15, 18):
        api(signed_in, "post", "solutions", {"game": random_game(0, size, size, 9).to_json()})
    # The largest is searched in four parts, and only joined on the short queue.
    queues = [Run.objects.get(pk=pk).queue for pk in queued]
    assert queues == ["short", "long", *["long"] * 4]


def test_a_limit_met_on_the_way_is_explained(signed_in, work, monkeypatch):
    monkeypatch.setattr(nash, "MAX_EQUILIBRIA", 1)
    api(signed_in, "post", "solutions", essays("b-idle").to_json())
    work()
    assert (
        Run.objects.get().error == "It cannot be done: the game has more than 1 extreme equilibria."
    )


def test_a_teacher_picks_the_bots(signed_in, lesson):
    signed_in.post("/rooms/new/", {"lesson": lesson.pk, "b": "trigger", "trigger_rounds": 2})
    api(signed_in, "post", "rooms", {"bots": {"LA": "Best policy"}})
    by_script, by_form = (room.current_part().games[0].lesson.bots for room in Room.objects.all())
    assert (by_form.a, by_form.b, by_form.trigger_rounds) == ("best_response", "trigger", 2)
    assert by_script.la == "best_policy"
    assert signed_in.post("/play/", {"role": "B", "a": "strict"}).status_code == 400


def test_a_rooms_moves_are_fitted_for_its_teacher_alone(new_class, signed_in, client, work):
    lecture = new_class()
    address = f"/rooms/{lecture.room.uid}/rationality/"
    assert signed_in.post(address).status_code == 409
    lecture.play_round()
    assert client.post(address).status_code == 404
    page = signed_in.post(address).url
    work()
    rows = rows_in(signed_in.get(f"{page}estimates.csv").getvalue())
    assert {row["players"]: row["decisions"] for row in rows} == {"all": "2", "A": "1", "B": "1"}
