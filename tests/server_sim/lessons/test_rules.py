"""What the lessons add to the game: tables, several Bs, requests, bookings and a random end."""

from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from server_sim import InputError
from server_sim.errors import RefusedError
from server_sim.lessons import instructions
from server_sim.play.bots import BOTS, bots_for
from server_sim.play.bots.matches import play_match
from server_sim.play.choices import ANSWER, Action, Choice, Role
from server_sim.play.draws import Draw, draw_game, practice_draw
from server_sim.play.previews import Previewer
from server_sim.play.rounds import RoundState, menu, next_round, on_turn, play
from server_sim.play.visibility import observe
from server_sim.theory import load_game
from tests.support.games import PUBLIC_GAMES, needs_public_games
from tests.support.lessons import IN_ROUNDS, LESSONS, edited
from tests.support.rules import score_round

NEED = Draw(True, 1, 1)


def opened(rules, draw=NEED, **moves):
    state = RoundState(1, draw, rules.first_levers)
    for turn, move in moves.items():
        state = play(rules, state, turn, Choice(workers=move) if isinstance(move, int) else move)
    return state


@needs_public_games
@pytest.mark.parametrize(
    ("slug", "file", "need"),
    [("escalation", "demand", True), ("shutdown", "b-needs", True), ("shutdown", "b-idle", False)],
)
def test_a_table_lesson_pays_what_the_essay_does(slug, file, need):
    rules, essay = edited(slug, payoffs__charge=0).rules, load_game(PUBLIC_GAMES / f"{file}.json")
    for row, heavy in enumerate(menu(rules, rules.first_levers, "A")):
        for column, light in enumerate(menu(rules, rules.first_levers, "B")):
            scores = score_round(rules, opened(rules, Draw(need, 1, 1), A=heavy, B=light))[0].scores
            assert list(scores.values()) == pytest.approx(essay.table()[row, column])


@pytest.mark.parametrize("slug", ["escalation", "no-punishment"])
def test_a_tables_plot_agrees_with_its_payoffs(slug):
    rules, of_light = edited(slug, payoffs__charge=0).rules, []
    for heavy in (1, 2, 4):
        for light in (1, 2, 4):
            outcome, chart = score_round(rules, opened(rules, A=heavy, B=light))
            [own], [other] = (band.cores for band in chart.timeline.bands)
            assert own == pytest.approx(outcome.scores["A"])
            assert other <= min(light, 4 - own + 1e-9)
            of_light.append((round(other, 9), outcome.scores["B"]))
    points = [score for _cores, score in sorted(of_light)]
    assert points == sorted(points)


def test_b_works_on_in_the_round_in_which_it_orders_a_shutdown():
    rules = LESSONS["delayed-punishment"].rules
    state = opened(rules, Draw(True, 3, 1), A=4, B=Choice(action=Action.SHUT_DOWN, workers=2))
    assert score_round(rules, state)[0].scores == pytest.approx({"A": 9.6, "B": 2})
    assert next_round(rules, state, NEED).server_down


def test_a_race_scores_the_time_alone_over_the_time_taken():
    rules = LESSONS["be-nice"].rules
    scores = score_round(rules, opened(rules, A=Choice(workers=32, nice=19), B=32))[0].scores
    assert scores == pytest.approx({"A": 1000 / 111 - 0.64, "B": 100 / 11 - 0.64})


def test_a_random_end_is_geometric_and_la_cannot_tell_it():
    rules = LESSONS["overload-penalty"].rules
    lengths = [len(draw_game(rules, seed)) for seed in range(1000)]
    assert min(lengths) == rules.rounds
    assert fmean(lengths) == pytest.approx(rules.rounds + 9, abs=0.8)
    assert "LA" in on_turn(rules, RoundState(max(lengths), NEED))


def test_several_bs_move_at_once_unseen_and_each_knows_its_own_need():
    rules = LESSONS["many-light-users"].rules
    state = opened(rules, Draw(True, 1, 1, (False, True)), A=32, B2=8)
    assert on_turn(rules, state) == ("B", "B3", "LA")
    sight = observe(rules, state, "B3")
    assert (set(sight.moves), sight.needs) == ({"A"}, {"B": None, "B2": None, "B3": True})
    state = play(rules, play(rules, state, "B", Choice(workers=8)), "B3", Choice())
    scores = score_round(rules, state)[0].scores
    assert (scores["B2"], scores["B3"]) == (0, 0)
    assert scores["LA"] == pytest.approx((scores["A"] + scores["B"]) / 3)


@pytest.mark.parametrize(("answer", "done"), [(Action.GRANT, 1), (Action.REFUSE, 0.5)])
def test_b_waits_for_las_answer_and_a_pays_either_way(answer, done):
    rules = LESSONS["ask-for-more"].rules
    asking = opened(rules, A=Choice(workers=32, asks=True))
    assert on_turn(rules, asking) == (ANSWER, "LA")
    assert on_turn(rules, opened(rules, A=32)) == ("B", "LA")
    with pytest.raises(RefusedError):
        play(rules, opened(rules, A=32), ANSWER, Choice(action=answer))
    state = play(rules, play(rules, asking, ANSWER, Choice(action=answer)), "B", Choice())
    assert score_round(rules, state)[0].scores["A"] == pytest.approx(10 * done**0.5 - 1.5)


def test_a_booking_holds_for_the_next_round_alone():
    rules = LESSONS["reserve-or-on-demand"].rules
    booked = next_round(rules, opened(rules, A=32, B=Choice(lever="reserve-b")), NEED)
    assert booked.levers == {"reserve-b"}
    assert (
        next_round(rules, replace(booked, moves={"A": Choice(), "B": Choice()}), NEED).levers
        == set()
    )


def test_a_lever_replaces_its_family_and_the_penalties_that_it_gave():
    rules = LESSONS["overload-penalty"].rules
    moves = {"A": Choice(workers=96), "B": Choice(workers=16)}
    state = RoundState(1, NEED, frozenset(["penalty-4"]), moves=moves)
    penalties = score_round(rules, state)[0].trial.penalties
    assert next_round(rules, state, NEED, penalties).penalties
    milder = play(rules, state, "LA", Choice(action=Action.SWITCH_ON, lever="penalty-16"))
    following = next_round(rules, milder, NEED, penalties)
    assert (following.levers, following.penalties) == ({"penalty-16"}, ())


@pytest.mark.parametrize(
    ("slug", "changes", "message"),
    [
        ("memory", {"has_administrator": False}, r"levers\[1\].switched_by: cannot be LA"),
        ("shutdown", {"light_count": 2}, "must be 1 with a table"),
        ("shutdown", {"levers__0__policy": {"kind": "fair_share"}}, "takes only a process cap"),
        ("shutdown", {"payoffs__table__rows": [1, 4, 2]}, "higher than the one before"),
        ("shutdown", {"payoffs__table__light__1": [1, 2]}, "needs 3 rows of 3 numbers"),
        ("overload-penalty", {"levers__1__family": None}, "another policy of this kind"),
    ],
)
def test_rules_that_cannot_be_played_say_why(slug, changes, message):
    with pytest.raises(InputError, match=message):
        edited(slug, **changes)


def test_instructions_are_made_from_the_lessons_numbers():
    rules = edited("memory", light__work=1234, regimes__0__need_chance=0.25).rules
    words = " ".join(map(str, instructions.instructions(rules)[Role.B]))
    assert "A report needs 12.3 cores" in words
    assert "25% of the rounds" in words


@pytest.mark.parametrize("slug", IN_ROUNDS)
def test_every_bot_makes_legal_moves_in_every_lesson(slug):
    rules = LESSONS[slug].rules
    previewer, draws = Previewer(rules), draw_game(rules, 3)[:4]
    for at in range(len(bots_for(Role.B))):
        bots = {role: bots_for(role)[(at + len(role)) % len(bots_for(role))] for role in Role}
        rounds = list(play_match(previewer, bots, draws, Random(at), levers=rules.first_levers))
        assert len(rounds) == len(draws)
        for state, _scores in rounds:
            assert all(
                move in menu(rules, state.levers, turn) for turn, move in state.moves.items()
            )


@pytest.mark.parametrize(("lever", "workers"), [("penalty-4", 16), ("penalty-16", 32)])
def test_the_farsighted_bot_shares_only_under_a_harsh_penalty(lever, workers):
    rules = LESSONS["overload-penalty"].rules
    bots = {Role.A: BOTS["farsighted"], Role.B: BOTS["best_response"]}
    [(state, _scores)] = play_match(
        Previewer(rules), bots, [NEED], Random(0), levers=frozenset([lever])
    )
    assert state.moves["A"].workers == workers


def test_the_lessons_own_bots_keep_the_cap_and_ask_only_when_urgent():
    lesson = LESSONS["ask-for-more"]
    bots, draws = {role: lesson.bots.bot(role) for role in Role}, [NEED, Draw(True, 4, 1)] * 20
    rules = edited("ask-for-more", rounds=40).rules
    states = [
        s
        for s, _ in play_match(Previewer(rules), bots, draws, Random(0), levers=rules.first_levers)
    ]
    assert [state.moves["A"].asks for state in states] == [False, True] * 20
    assert {state.is_refused for state in states[1::2]} == {False, True}


@pytest.mark.parametrize("slug", [slug for slug in IN_ROUNDS if LESSONS[slug].rules.switches])
def test_las_first_preview_assumes_a_move_that_a_can_make(slug):
    rules = LESSONS[slug].rules
    state = RoundState(1, practice_draw(rules), rules.first_levers)
    [keep, *_others] = Previewer(rules).options(observe(rules, state, "LA"), None)
    assert keep.forecasts[0].situation.heavy in menu(rules, rules.first_levers, "A")


def test_a_chance_can_be_typed_as_a_percentage():
    rules = edited("shutdown", regimes__0__need_chance="70 %", continue_chance="12,5%").rules
    assert (rules.regimes[0].need_chance, rules.continue_chance) == (0.7, 0.125)
