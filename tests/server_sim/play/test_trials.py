from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim.play.choices import Role
from server_sim.play.rounds import menu
from server_sim.play.trials import Situation, Trials, run_trial
from tests.support.rules import LEVERS, reference_rules

RULES = reference_rules()
REMEMBERED = Trials(RULES)


@given(st.frozensets(st.sampled_from(list(LEVERS))), st.data())
def test_a_remembered_trial_is_the_one_that_would_be_run(levers, data):
    moves = (data.draw(st.sampled_from(menu(RULES, levers, role))) for role in (Role.A, Role.B))
    situation = Situation(levers, 1, *moves)
    remembered, fresh = REMEMBERED(situation), run_trial(RULES, situation)[0]
    assert remembered.price == pytest.approx(fresh.price)
    assert replace(remembered, price=fresh.price) == fresh
