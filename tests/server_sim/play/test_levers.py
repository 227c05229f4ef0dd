"""Policies that reach beyond one round, or that add a move."""

import math
from dataclasses import replace

import pytest

from server_sim.play.choices import Action, Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.rounds import RoundState, menu, next_round
from tests.support.rules import reference_rules, score_round
from tests.support.scenarios import job, run

RULES = reference_rules()
NEED = Draw(need=True, urgency=1, worker_memory_factor=1)


def work_by_round(lever, workers, *, light=16, lifted_after=None):
    state, done = RoundState(1, NEED, frozenset([lever])), []
    for number, count in enumerate(workers, start=1):
        moves = {Role.A: Choice(workers=count), Role.B: Choice(workers=light)}
        if number == lifted_after:
            moves[Role.LA] = Choice(action=Action.SWITCH_OFF, lever=lever)
        state = replace(state, moves=moves)
        trial = score_round(RULES, state)[0].trial
        done.append(3200 * trial.heavy.done)
        state = next_round(RULES, state, NEED, trial.penalties)
    return done


def test_an_overload_is_paid_for_in_the_next_round_alone():
    assert work_by_round("overload", [32, 16, 16]) == pytest.approx([3200 * 2 / 3, 400, 1600])


def test_a_penalty_lapses_with_its_lever():
    assert work_by_round("overload", [32, 16], lifted_after=1)[1] == pytest.approx(1600)


def test_tiers_run_on_across_rounds_as_they_do_in_one_long_run():
    [policy] = RULES.policies(["tiers"])
    done = [
        1e4 * run(job("A", 1e4, 32), policies=[policy], ticks=t).actors[0].fraction_done
        for t in (100, 200)
    ]
    assert work_by_round("tiers", [32, 32], light=0) == pytest.approx([done[0], done[1] - done[0]])


def test_a_tier_is_lifted_after_its_time_within_the_limit():
    assert work_by_round("tiers", [32, 32, 16, 16], light=0)[2:] == pytest.approx([1000, 1300])


@pytest.mark.parametrize(("asks", "score"), [(False, 10 * math.sqrt(0.5)), (True, 10 - 2)])
def test_asking_lifts_the_cap_for_a_fee(asks, score):
    choice, levers = Choice(workers=32, asks=asks), frozenset(["asking"])
    assert choice in menu(RULES, levers, Role.A)
    assert (choice in menu(RULES, frozenset(), Role.A)) != asks
    state = RoundState(1, NEED, levers, moves={Role.A: choice, Role.B: Choice()})
    assert score_round(RULES, state)[0].scores[Role.A] == pytest.approx(score)
