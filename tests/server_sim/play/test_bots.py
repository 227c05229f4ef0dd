from random import Random

import pytest

from server_sim import InputError
from server_sim.play.bots import BOTS, Lineup, bots_for
from server_sim.play.bots.base import Bot
from server_sim.play.bots.matches import play_match
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.draws import Draw, draw_game
from server_sim.play.previews import Previewer
from server_sim.play.rounds import menu
from server_sim.theory.server_game.simulated import label_of
from tests.support.rules import reference_rules

PREVIEWER = Previewer(reference_rules(rounds=60))
MODEST, GREEDY, STOP = (
    Choice(workers=32, nice=10),
    Choice(workers=96),
    Choice(action=Action.SHUT_DOWN),
)
WORKS = Choice(workers=16)


def scripted(*moves):
    return Bot("script", "", "", (), lambda view: moves[view.now.sight.number - 1])


def played(role, bot, others, *, levers=("stop",), needs=None, previewer=PREVIEWER):
    """The moves of `bot`, against a list of moves or another bot."""
    count = len(others) if isinstance(others, list) else 60
    other = scripted(*others) if isinstance(others, list) else BOTS[others]
    seats = {Role.A: other, Role.B: other} | {role: BOTS[bot]}
    draws = [Draw(need, 1, 1) for need in needs or [True] * count]
    rounds = play_match(
        previewer, seats, draws, Random(0), levers=frozenset(levers), trigger_rounds=2
    )
    return [state.moves.get(role) for state, _scores in rounds]


ONE_WRONG = [MODEST, GREEDY, MODEST, MODEST, MODEST]


@pytest.mark.parametrize(
    ("bot", "stops"),
    [
        ("modest", "....."),
        ("best_response", "....."),
        ("tit_for_tat", ".x..."),
        ("trigger", "..xx."),
        ("grim", ".xxxx"),
    ],
)
def test_b_answers_one_wrong(bot, stops):
    assert played(Role.B, bot, ONE_WRONG) == [STOP if each == "x" else WORKS for each in stops]


@pytest.mark.parametrize(
    ("bot", "grabs"),
    [
        ("modest", "....."),
        ("greedy", "xxxxx"),
        ("best_response", "xxxxx"),
        ("tit_for_tat", "..x.."),
        ("trigger", "..xx."),
        ("grim", "..xxx"),
    ],
)
def test_a_answers_one_shutdown(bot, grabs):
    moves = played(Role.A, bot, [WORKS, STOP, WORKS, WORKS, WORKS])
    assert moves == [GREEDY if each == "x" else MODEST for each in grabs]


def test_a_answers_a_delayed_shutdown_once_the_server_is_back():
    moves = played(Role.A, "tit_for_tat", [STOP, None, WORKS, WORKS], levers=["stop-later"])
    assert moves == [MODEST, None, GREEDY, MODEST]


def test_with_no_right_to_shut_down_an_idle_b_punishes_with_workers():
    moves = played(Role.B, "tit_for_tat", [MODEST, GREEDY], levers=(), needs=[False] * 2)
    assert moves == [Choice(), WORKS]


@pytest.mark.parametrize(
    ("bot", "idle_move"), [("bluffer", WORKS), ("greedy", WORKS), ("modest", Choice())]
)
def test_some_bs_run_with_no_job(bot, idle_move):
    assert played(Role.B, bot, [MODEST] * 2, needs=[True, False]) == [WORKS, idle_move]


def test_the_forgiving_bot_lets_about_one_wrong_in_three_go():
    assert 12 <= played(Role.B, "forgiving", "greedy").count(WORKS) <= 28


def test_the_random_bot_uses_its_whole_menu():
    assert set(played(Role.B, "random", "modest")) == set(menu(PREVIEWER.rules, {"stop"}, Role.B))


@pytest.mark.parametrize(("opponent", "habit"), [("modest", GREEDY), ("tit_for_tat", MODEST)])
def test_the_learner_finds_out_what_it_can_get_away_with(opponent, habit):
    assert played(Role.A, "learner", opponent)[10:].count(habit) >= 45


def levers_switched(bot, **changes):
    rules = reference_rules(rounds=60, **changes)
    rules = rules.model_copy(
        update={"levers": tuple(e for e in rules.levers if e.key in ("nice", "fair", "demand"))}
    )
    moves = played(
        Role.LA, bot, "best_response", levers=(), needs=[True] * 6, previewer=Previewer(rules)
    )
    return [move.lever for move in moves if move.lever]


def test_the_administrators():
    assert levers_switched("hands_off") == []
    assert levers_switched("strict") == ["nice", "fair"]
    assert levers_switched("best_policy") == ["nice"]


def test_the_best_policy_foresees_the_hole_in_nice():
    tiny = {"worker_gb": 0.01, "menu": (8, 32, 96, 6720)}
    assert "nice" not in levers_switched("best_policy", **tiny)


@pytest.mark.parametrize("seed", range(12))
def test_every_bot_makes_only_legal_moves_under_any_levers(seed):
    rng = Random(seed)
    rules = reference_rules(
        menu=(8, 96), rounds=5, urgent_chance=0.3, secrets_last=rng.choice(["round", "game"])
    )
    seats = {role: (own := bots_for(role))[seed % len(own)] for role in Role}
    levers = frozenset(rng.sample([lever.key for lever in rules.levers], 4))
    draws = draw_game(rules, seed)
    for state, _scores in play_match(Previewer(rules), seats, draws, rng, levers=levers, noise=0.3):
        for role, move in state.moves.items():
            assert move in menu(rules, state.levers, role), label_of(move)


@pytest.mark.parametrize("bot", [bot.key for bot in bots_for(Role.A)])
def test_a_bot_in_as_seat_cannot_tell_bs_need(bot):
    def last_move(need):
        return played(Role.A, bot, [WORKS] * 4, needs=[True, False, True, need])[-1]

    assert last_move(True) == last_move(False)


def test_a_bot_cannot_take_a_seat_that_it_cannot_play():
    with pytest.raises(InputError, match="a: must be one of best_response, farsighted"):
        Lineup.parse({"A": "bluffer"})
