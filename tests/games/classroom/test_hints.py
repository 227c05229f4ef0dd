"""What a room tells a player about a move before it is made."""

import json

import pytest

from server_sim.play.choices import Choice
from server_sim.play.hints import Hints, levers_offered_after
from server_sim.play.previews import as_hinted
from server_sim.play.trials import Situation, run_trial
from server_sim.play.visibility import observe
from tests.support.exports import exported, rows_in
from tests.support.lessons import LESSONS, edited


def options_as_sent(lecture, hints):
    state = lecture.group_state()
    sight = observe(state.game.rules, state.round_state, "A")
    return [as_hinted(option, hints) for option in state.game.previewer.options(sight, None)]


@pytest.mark.parametrize(
    ("hints", "told"),
    [(Hints.NONE, set()), (Hints.EFFECTS, {"cores"}), (Hints.POINTS, {"cores", "points", "done"})],
)
def test_a_browser_gets_no_more_than_the_hints_allow(new_class, hints, told):
    sent = json.dumps(options_as_sent(new_class(), hints))
    assert {key for key in ("cores", "points", "done") if f'"{key}"' in sent} == told


def test_the_effects_are_the_cores_that_the_round_then_gives(new_class):
    lecture = new_class(slugs=["bigger-server"])
    [option] = [o for o in options_as_sent(lecture, Hints.EFFECTS) if o["choice"]["workers"] == 64]
    beside_b = option["forecasts"][1]["jobs"]
    lecture.play_round(64, beside_b["B"]["workers"])
    bands = lecture.view("A")["history"][-1]["chart"]["timeline"]["bands"]
    assert bands[0]["cores"][0] == pytest.approx(beside_b["A"]["cores"], abs=0.01)


def test_a_new_room_shows_effects_and_exports_that(new_class):
    lecture = new_class()
    lecture.play_round()
    assert {row["hints"] for row in rows_in(exported(lecture.room, "moves.csv"))} == {"effects"}


@pytest.mark.parametrize("slug", LESSONS)
def test_la_starts_with_three_levers_at_most_and_has_all_halfway(slug):
    offered = list(levers_offered_after(LESSONS[slug].rules).values())
    assert offered.count(0) == min(3, len(offered))
    assert max(offered, default=0) <= 0.5


def test_a_job_that_arrives_late_is_previewed_with_the_cores_that_it_then_gets():
    rules = edited("bigger-server", light__start=10).rules
    moves = Situation(frozenset(), 1, Choice(workers=16), Choice(workers=8))
    assert run_trial(rules, moves)[0].first_step.cores == {"A": 16, "B": 8}
