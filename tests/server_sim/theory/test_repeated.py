from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim.theory import (
    Automaton,
    GameProblem,
    RepeatedGame,
    Trigger,
    deviations,
    punishing_cost,
    read_game,
    solve,
)
from server_sim.theory.repeated.discounting import discounted_values
from tests.support.games import DILEMMA, essays, random_game

GRIM = Automaton(0, lambda state, *_: state, lambda state, a, b: state | a | b)
discounts = st.fractions(0, Fraction(99, 100), max_denominator=100)


@pytest.mark.parametrize(
    ("deviate", "rounds", "least"),
    [("3.2", 1, 0.6), ("3.2", 2, 0.421954), ("3.2", None, 0.375), (4, 1, None), (0, 1, 0)],
)
def test_the_least_patience_that_deters(deviate, rounds, least):
    found = Trigger(cooperate=2, deviate=deviate, punish=0).min_discount(rounds)
    assert found == pytest.approx(least, abs=5e-7)


def test_the_boundary_is_exact_and_counts_as_stable():
    trigger = Trigger(cooperate=2, deviate=3.2, punish=0)
    assert trigger.min_discount(1) == Fraction(3, 5)
    at = [Fraction(each) for each in ("0.6", "0.5999", "0.375")]
    assert list(map(trigger.min_rounds, at)) == [1, 2, None]


@given(st.lists(st.integers(-9, 9), min_size=3, max_size=3), discounts, st.integers(1, 12))
def test_stability_is_the_comparison_of_the_two_sums(payoffs, discount, rounds):
    cooperate, deviate, punish = payoffs
    staying = cooperate / (1 - discount)
    punished = sum(discount**t * punish for t in range(1, rounds + 1))
    leaving = deviate + punished + discount ** (rounds + 1) * staying
    trigger = Trigger(cooperate=cooperate, deviate=deviate, punish=punish)
    assert trigger.temptation(discount, rounds) == leaving - staying
    if cooperate >= punish:
        least = trigger.min_discount(rounds)
        assert (staying >= leaving) == (least is not None and discount >= least - 1e-12)


def test_rare_need_makes_punishing_cheap():
    assert punishing_cost(10, Fraction(1, 4), Fraction(9, 10), 3) == Fraction("6.0975")


@given(
    st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 9), st.integers(0, 9)), min_size=1),
    discounts,
)
def test_discounted_values_solve_their_equations(states, discount):
    rewards = {at: Fraction(each[0]) for at, each in enumerate(states)}
    onward = {at: {} for at in rewards}
    for at, (_reward, *targets) in enumerate(states):
        for target in (each % len(states) for each in targets):
            onward[at][target] = onward[at].get(target, 0) + Fraction(1, 2)
    values = discounted_values(rewards, onward, discount)
    for at, value in values.items():
        assert value == rewards[at] + discount * sum(p * values[to] for to, p in onward[at].items())


def dilemma(discount_a, discount_b=None):
    patience = Fraction(discount_a), Fraction(discount_b or discount_a)
    return RepeatedGame(DILEMMA, patience, is_sequential=False)


def test_grim_holds_from_one_half_for_each_player_by_its_own_patience():
    assert deviations(dilemma("1/2"), [GRIM, GRIM]) == []
    [found] = deviations(dilemma("1/2", "1/3"), [GRIM, GRIM])
    assert (found.player, found.states, found.better, found.gain) == (1, (0, 0), 1, 1)


def test_tit_for_tat_is_an_equilibrium_but_its_threat_is_not_credible():
    first = Automaton(0, lambda state, *_: state, lambda _state, _a, b: b)
    second = Automaton(0, lambda state, *_: state, lambda _state, a, _b: a)
    found = deviations(dilemma("9/10"), [first, second])
    assert (0, 0) not in {each.states for each in found}
    assert (0, (1, 0), 0) in {(each.player, each.states, each.better) for each in found}


def threats(name="b-needs", **changes):
    repetition = solve(GameProblem.parse(dict(essays(name)) | changes)).repetition
    return {
        (threat.when, threat.or_ends): [
            (t.player, t.phase, t.better, t.gain) for t in threat.temptations
        ]
        for threat in repetition.threats
    }


def test_the_essays_trigger_follows_from_its_table():
    repetition = solve(essays("b-needs")).repetition
    heavy = repetition.stability.verdicts[0]
    assert (repetition.agreement, repetition.punishments[1]) == ((1, 1), 3)
    assert (heavy.cooperate, heavy.deviate, heavy.punish) == (2, Fraction("3.2"), 0)
    assert [row.index(True) for row in heavy.stable_at[:2]] == [30, 22]


def test_b_would_rather_not_punish_unless_that_ends_the_sharing():
    found = threats()
    assert found["next_round", False] == [(1, "punishing", 0, 10)]
    assert found["at_once", False] == [(1, "sharing", 1, 2)]
    assert found["next_round", True] == found["at_once", True] == []


@pytest.mark.parametrize(("discount", "is_credible"), [("0.2", True), ("0.19", False)])
def test_a_shutdown_at_once_deters_any_a_but_needs_a_patient_b(discount, is_credible):
    # B gives up 2 now, and keeps 10 in place of 2 ever after: δ/(1 − δ) ≥ 1/4.
    found = threats(discount_a=0, discount_b=discount)["at_once", True]
    assert [player for player, *_ in found] == ([] if is_credible else [1])


@pytest.mark.parametrize(("discount", "is_tempted"), [("0.6", False), ("0.59", True)])
def test_a_delayed_punishment_deters_only_a_patient_a(discount, is_tempted):
    found = threats(discount_a=discount)["next_round", True]
    assert [each[:3] for each in found] == [(0, "sharing", 2)] * is_tempted


@pytest.mark.parametrize("order", ["in_turn", "together"])
@pytest.mark.parametrize("seed", range(25))
def test_the_formula_and_the_automata_agree_on_who_is_tempted(seed, order):
    game = random_game(seed, 3, 3, 9)
    idle = random_game(seed + 100, 3, 3, 9) if seed % 2 else None
    puzzle = GameProblem(
        game=game, idle=idle, order=order, rounds=2, discount_a="0.4", discount_b="0.3"
    )
    repetition = solve(puzzle).repetition
    assert "ended" not in {t.phase for threat in repetition.threats for t in threat.temptations}
    for player, verdict in enumerate(repetition.stability.verdicts):
        gains = [
            float(each.gain)
            for each in repetition.threats[0].temptations
            if (each.player, each.phase) == (player, "sharing")
        ]
        assert gains == ([] if verdict.is_stable else [pytest.approx(verdict.temptation)])


def test_of_two_equal_punishments_b_takes_the_cheaper():
    game = read_game(";c;burn;d\nC;3,3;0,-9;0,4\nD;5,0;1,-9;1,1")
    repetition = solve(game).repetition
    assert (repetition.punishments, repetition.threats[0].temptations) == ((1, 2), [])
