import pytest

from server_sim import InputError
from server_sim.bots import play
from server_sim.lessons.debrief import GroupRound, debrief
from server_sim.lessons.equilibrium import LessonSolver
from server_sim.play.choices import Choice
from server_sim.play.draws import Draw
from server_sim.play.predictions import possible_answers
from server_sim.play.rounds import RoundState
from server_sim.play.trials import Reason, Situation
from tests.support.lessons import LESSONS, edited
from tests.support.rules import reference_rules

RULES = LESSONS["padding"].rules


def played(heavy, light, rules=RULES, levers=RULES.standing_levers):
    return LessonSolver(rules).played(Situation(levers, 1, heavy, light), Draw(True, 1, 1))


def requesting(heavy, light, **more):
    return played(*(Choice(workers=16, requested_time=each) for each in (heavy, light)), **more)


@pytest.mark.parametrize(
    ("heavy", "light", "starts"),
    [
        (20, 20, {"A": 0, "B": 0, "C": 20, "D": 40}),
        (20, 40, {"A": 0, "B": 40, "C": 20, "D": 40}),
        (80, 20, {"A": 0, "B": 20, "C": 50, "D": 0}),
        (80, 40, {"A": 0, "B": 70, "C": 50, "D": 0}),
    ],
)
def test_the_requests_decide_the_schedule(heavy, light, starts):
    trial = requesting(heavy, light).trial
    assert {slot.name: slot.start for slot in trial.schedule} == starts
    assert trial.light.wait == starts["B"]


def test_points_fall_with_the_wait_and_with_the_risk_of_a_short_request():
    assert requesting(20, 10).scores["A"] == pytest.approx(10 * 0.6)
    scores = requesting(80, 20).scores
    assert (scores["A"], scores["B"]) == pytest.approx((10 * 0.9, 10 * 10 / 30 * 0.8))


def test_with_no_queue_a_request_has_no_risk():
    assert requesting(20, 10, levers=frozenset()).trial.heavy.risk == 0


def test_a_request_above_the_time_limit_is_turned_away_with_no_wait_and_no_risk():
    rules = edited("padding", levers__0__policy__max_time=60).rules
    heavy = requesting(80, 20, rules=rules).trial.heavy
    assert (heavy.reason, heavy.done, heavy.wait, heavy.risk) == (Reason.TURNED_AWAY, 0, 0, 0)


def test_a_queue_and_a_lever_that_it_refuses_must_be_one_family():
    levers = [{"key": k, "name": k, "policy": {"kind": k}} for k in ("batch_queue", "forced_nice")]
    with pytest.raises(InputError, match="one family"):
        reference_rules(levers=levers)
    assert reference_rules(levers=[each | {"family": "rule"} for each in levers])


def test_the_cores_of_jobs_that_nobody_plays_are_not_wasted():
    work = 320 + 160 + 640 + 800
    assert requesting(20, 20).wasted_cores == pytest.approx(32 - work / 100)


def test_a_prediction_is_of_the_request():
    assert possible_answers(RULES, RULES.standing_levers, "A") == ("20", "40", "80")


@pytest.mark.parametrize(("bot", "requests"), [("best_response", (80, 20)), ("modest", (40, 40))])
def test_a_selfish_bot_pads_and_a_modest_one_leaves_b_its_gap(bot, requests):
    moves = play("padding", a=bot, b="best_response")[0].moves
    assert (moves["A"].requested_time, moves["B"].requested_time) == requests


@pytest.mark.parametrize(
    ("workers", "reasons"),
    [(96, (Reason.TURNED_AWAY, Reason.FINISHED)), (32, (Reason.FINISHED, Reason.QUEUED))],
)
def test_a_queue_can_be_a_lever_in_a_game_of_workers(workers, reasons):
    lever = {"key": "queue", "name": "Queue", "policy": {"kind": "batch_queue"}}
    rules = reference_rules(levers=[lever])
    trial = played(Choice(workers=workers), Choice(workers=16), rules, frozenset(["queue"])).trial
    assert (trial.heavy.reason, trial.light.reason) == reasons


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"levers": []}, "heavy_menu.requested_times: needs a game in rounds"),
        ({"light_menu__requested_times": []}, "for both A and B"),
        ({"heavy_menu__workers": [8, 16]}, "must be one number"),
        ({"heavy_menu__requested_times": [19, 40]}, "at least the job’s run time, 20"),
        ({"regimes__0__need_chance": 0.5}, "B must always have a job"),
        ({"other_jobs__0__workers": 33}, r"other_jobs\[0\]: can never start"),
        ({"other_jobs__0__name": "B2"}, "also called"),
        ({"other_jobs__0__shuts_down": True}, "nobody plays"),
    ],
)
def test_a_lesson_that_could_not_be_played_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        edited("padding", **changes)


def test_the_debrief_tries_other_queues_and_shortest_first_makes_a_ask_for_less():
    moves = {"A": Choice(workers=16, requested_time=80), "B": Choice(workers=16, requested_time=20)}
    state = RoundState(1, Draw(True, 1, 1), RULES.standing_levers, moves=moves)
    one = GroupRound(1, state, {"A": 9, "B": 8 / 3}, {"A": 1, "B": 2}, frozenset())
    found = debrief(LESSONS["padding"], [one])
    by_name = {str(each.name): each for each in found.replays}
    assert list(by_name)[1:] == ["No rule", "No backfilling", "Shortest request first"]
    shortest = by_name["Shortest request first"]
    assert shortest.adapted.scores["A"] > shortest.same_moves.scores["A"]
    assert (found.heavy_choices.workers, found.heavy_choices.played) == ([20, 40, 80], [0, 0, 1])
    assert "A’s job took 20 ticks, and A requested 80 on average." in map(str, found.sentences)
