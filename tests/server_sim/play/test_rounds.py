from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim.errors import RefusedError
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.draws import Draw, draw_game
from server_sim.play.previews import Previewer
from server_sim.play.rounds import RoundState, menu, next_round, on_turn, play
from server_sim.play.trials import Reason
from server_sim.play.visibility import observe
from tests.support.rules import LEVERS, reference_rules, score_round

RULES = reference_rules()
NEED = Draw(need=True, urgency=1, worker_memory_factor=1)
SHUT_DOWN = Choice(action=Action.SHUT_DOWN)


def played(heavy, light, levers=(), rules=RULES, draw=NEED):
    state = play(rules, RoundState(1, draw, frozenset(levers)), Role.A, Choice(workers=heavy))
    return play(rules, state, Role.B, Choice(workers=light) if isinstance(light, int) else light)


def test_b_moves_after_a_and_la_moves_meanwhile():
    state = RoundState(1, NEED)
    assert on_turn(RULES, state) == (Role.A, Role.LA)
    assert on_turn(RULES, play(RULES, state, Role.A, Choice(workers=8))) == (Role.B, Role.LA)
    assert on_turn(RULES, replace(state, number=RULES.rounds)) == (Role.A,)


@pytest.mark.parametrize("action", [Action.ON_DEMAND, Action.SHUT_DOWN])
def test_b_has_a_right_only_while_its_lever_is_on(action):
    with pytest.raises(RefusedError) as raised:
        played(8, Choice(action=action))
    assert raised.value.code == "illegal"
    assert played(8, Choice(action=action), ["demand", "stop"]).moves[Role.B].action == action


def test_a_lever_takes_effect_in_the_next_round():
    state = play(RULES, played(96, 16), Role.LA, Choice(action=Action.SWITCH_ON, lever="cap"))
    assert score_round(RULES, state)[0].trial.heavy.workers == 96
    assert next_round(RULES, state, NEED).levers == {"cap"}


def test_a_shutdown_at_once_gives_everyone_nothing():
    state = played(96, SHUT_DOWN, ["stop", "nice"])
    assert set(score_round(RULES, state)[0].scores.values()) == {0}
    assert not next_round(RULES, state, NEED).server_down


def test_a_delayed_shutdown_takes_the_next_round():
    state = played(96, SHUT_DOWN, ["stop-later"])
    assert score_round(RULES, state)[0].scores[Role.A] == pytest.approx(10)
    following = next_round(RULES, state, NEED)
    assert on_turn(RULES, following) == (Role.LA,)
    assert set(score_round(RULES, following)[0].scores.values()) == {0}


def test_la_scores_the_mean_of_those_with_work_less_the_prices():
    on_demand = played(32, Choice(action=Action.ON_DEMAND), ["demand", "nice"])
    assert score_round(RULES, on_demand)[0].scores[Role.LA] == pytest.approx(10 - 0.1 - 0.3 - 2)
    idle = played(8, 0, ["nice"], draw=Draw(need=False, urgency=3, worker_memory_factor=1))
    assert score_round(RULES, idle)[0].scores == pytest.approx({"A": 15, "B": 0, "LA": 14.9})


@pytest.mark.parametrize(
    ("heavy", "light", "levers", "changes", "reasons"),
    [
        (32, 0, [], {}, (Reason.FINISHED, Reason.SAT_OUT)),
        (96, 16, [], {}, (Reason.CROWDED, Reason.CROWDED)),
        (8, 8, [], {}, (Reason.FEW_WORKERS, Reason.FEW_WORKERS)),
        (96, 16, ["cap"], {}, (Reason.CAPPED, Reason.FINISHED)),
        (96, 0, ["reserve"], {}, (Reason.RESERVED, Reason.SAT_OUT)),
        (96, 16, [], {"worker_gb": 2}, (Reason.SWAPPING, Reason.SWAPPING)),
        (
            96,
            16,
            [],
            {"worker_gb": 1.2, "server": {"when_memory_is_full": "refuse"}},
            (Reason.FINISHED, Reason.LOCKED_OUT),
        ),
        (
            96,
            16,
            [],
            {"worker_gb": 2, "server": {"when_memory_is_full": "kill"}},
            (Reason.KILLED, Reason.FINISHED),
        ),
    ],
)
def test_each_job_gets_the_reason_for_how_far_it_got(heavy, light, levers, changes, reasons):
    rules = reference_rules(**changes)
    trial = score_round(rules, played(heavy, light, levers, rules))[0].trial
    assert (trial.heavy.reason, trial.light.reason) == reasons


@given(
    st.frozensets(st.sampled_from(sorted(LEVERS))),
    st.sampled_from(menu(RULES, frozenset(), Role.A)),
    st.builds(Draw, st.booleans(), st.sampled_from([1, 3]), st.sampled_from([0.02, 1, 3])),
)
def test_bs_preview_is_what_b_then_scores(levers, heavy, draw):
    state = play(RULES, RoundState(1, draw, levers), Role.A, heavy)
    for option in Previewer(RULES).options(observe(RULES, state, Role.B), None):
        outcome, _chart = score_round(RULES, play(RULES, state, Role.B, option.choice))
        assert [forecast.points for forecast in option.forecasts] == [outcome.scores[Role.B]]


def test_draws_follow_from_the_seed_and_the_chances():
    rules = reference_rules(rounds=200, urgent_chance=0.25, regimes=[{"need_chance": 0.8}])
    draws = draw_game(rules, 7)
    assert draws == draw_game(rules, 7) != draw_game(rules, 8)
    assert sum(draw.need for draw in draws) == pytest.approx(160, abs=20)
    assert sum(draw.urgency == 3 for draw in draws) == pytest.approx(50, abs=20)
