"""Predicting another's move: a score of its own, which the others learn nothing of."""

import pytest

from games.classroom.services.rooms import controls
from server_sim.errors import RefusedError
from tests.support.exports import exported, rows_in


def test_the_result_tells_the_predictor_alone(new_class):
    lecture = new_class()
    lecture.predict("B", "A", "64")
    lecture.play_round(heavy=32)
    told = {role: lecture.view(role)["round"]["predictions"] for role in ("A", "B")}
    assert told == {"A": [], "B": [{"about": "A", "predicted": "64", "actual": "32"}]}


def test_a_prediction_sends_the_others_nothing_and_changes_no_screen(new_class, sent):
    lecture = new_class()
    lecture.move("A", 32)
    before = [lecture.view(role) for role in ("A", "LA")]
    sent.clear()
    lecture.predict("B", "A", "64", next_round=True)
    assert not any(sent.values())
    assert [lecture.view(role) for role in ("A", "LA")] == before


def test_one_about_the_next_round_is_scored_in_that_round_and_exported(new_class):
    lecture = new_class()
    lecture.move("A", 32)
    lecture.predict("B", "A", "64", next_round=True)
    lecture.play_round()
    lecture.next_round()
    lecture.play_round(heavy=64)
    [row] = rows_in(exported(lecture.room, "predictions.csv"))
    assert [row[key] for key in ("round", "role", "about", "is_right")] == ["2", "B", "A", "1"]


def test_b_is_asked_about_the_next_round_only_once_its_turn_has_come(new_class):
    questions = new_class().view("B")["questions"]
    assert [(each["about"], each["is_for_next_round"]) for each in questions] == [
        ("A", False),
        ("LA", False),
    ]


@pytest.mark.parametrize(("about", "answer", "code"), [("A", "32", "late"), ("LA", "7", "illegal")])
def test_a_move_that_is_made_or_impossible_cannot_be_predicted(new_class, about, answer, code):
    lecture = new_class()
    lecture.move("A", 32)
    with pytest.raises(RefusedError) as refusal:
        lecture.predict("B", about, answer)
    assert refusal.value.code == code


def test_a_prediction_can_be_made_during_a_pause(new_class):
    lecture = new_class()
    controls.pause(lecture.room.pk)
    lecture.predict("B", "A", "64")
    assert lecture.view("B")["questions"][0]["given"] == "64"
