from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from server_sim import InputError, agents, quantities
from server_sim.agents.forecast_text import option_in_words
from server_sim.agents.text import move_in_words
from server_sim.bots import play
from server_sim.play.choices import Choice, Role, seat_of
from server_sim.play.hints import Hints
from server_sim.play.previews import Previewer, as_hinted
from tests.support.lessons import IN_ROUNDS, LESSONS


def turns_of(game, rng):
    """Plays at random, and yields each agent with what `last` gives it."""
    for agent in game.agent_iter():
        seen, reward, is_over, _truncated, _info = game.last()
        yield agent, seen, reward, is_over
        game.step(None if is_over else rng.choice(seen["action_mask"].nonzero()[0]))


def known_to(game, agent):
    return dict(zip(game.observation_names, game.observe(agent)["observation"], strict=True))


# PettingZoo's advice on style: it would rather have agents called player_0, all with one space.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("slug", IN_ROUNDS)
def test_every_lesson_in_rounds_passes_pettingzoos_own_tests(slug):
    api_test(agents.env(slug), num_cycles=30)
    seed_test(lambda: agents.env(slug), num_cycles=10)


@pytest.mark.parametrize("slug", IN_ROUNDS)
def test_the_moves_of_bots_give_the_same_points_here(slug):
    bots = {"a": "random", "b": "random"}
    if LESSONS[slug].rules.has_administrator:
        bots["la"] = lambda view: view.rng.choice(view.now.options).choice
    rounds, game = play(slug, seed=5, **bots), agents.env(slug)
    moves = iter([pair for each in rounds for pair in each.moves.items()])
    game.reset(seed=5)
    rewards = dict.fromkeys(game.agents, 0.0)
    for agent in game.agent_iter():
        _seen, reward, is_over, _truncated, _info = game.last()
        rewards[agent] += reward
        turn, move = (agent, None) if is_over else next(moves)
        assert seat_of(turn) == agent
        game.step(move and game.moves[agent].index(move))
    assert rewards == pytest.approx({s: sum(each.scores[s] for each in rounds) for s in rewards})


@pytest.mark.parametrize("slug", IN_ROUNDS)
def test_no_two_open_moves_have_the_same_words(slug):
    game = agents.env(slug)
    game.reset(seed=1)
    for agent, seen, _reward, _is_over in turns_of(game, Random(1)):
        legal = (game.moves[agent][at] for at in seen["action_mask"].nonzero()[0])
        words = [str(move_in_words(game.lesson.rules, move)) for move in legal]
        assert len(set(words)) == len(words)


def test_the_heavy_user_sees_the_same_whether_or_not_the_light_user_has_a_secret_job():
    def views(need_chance):
        lesson = LESSONS["private-need"].with_rules(regimes=[{"need_chance": need_chance}])
        game = agents.env(lesson, "ansi")
        game.reset(seed=2)
        turns = turns_of(game, Random(0))
        return [
            (seen["observation"].tolist(), reward, game.render().partition("Round 1")[2])
            for agent, seen, reward, is_over in turns
            if agent == "A" and not is_over
        ]

    assert len(views(0)) >= 4
    assert views(0) == views(1)


def test_the_light_user_sees_its_own_need_and_the_move_of_the_heavy_user():
    game = agents.env(LESSONS["no-punishment"].with_rules(regimes=[{"need_chance": 1}]))
    game.reset(seed=0)
    game.step(game.moves["A"].index(Choice(workers=4)))
    assert (known_to(game, "B")["need:B"], known_to(game, "B")["move:A:2"]) == (1, 1)
    assert known_to(game, "A")["need:B"] == 0
    game.step(1)
    assert known_to(game, "A")["previous:score:A"] == pytest.approx(3.2)


def test_points_that_would_tell_a_secret_come_when_the_game_is_over():
    game = agents.env(LESSONS["open-server"].with_rules(secrets_last="game", rounds=3))
    game.reset(seed=0)
    rewards = [reward for agent, _seen, reward, _over in turns_of(game, Random(0)) if agent == "LA"]
    assert rewards[:-1] == [0, 0]
    assert rewards[-1] == pytest.approx(sum(each.scores["LA"] for each in game.history("LA")))


@pytest.mark.parametrize("action", [-1, 3, None])
def test_an_illegal_action_is_refused_with_the_legal_ones(action):
    game = agents.env("no-punishment")
    game.reset(seed=0)
    with pytest.raises(ValueError, match=r"one of \[0, 1, 2\]"):
        game.step(action)
    assert np.all(game.observe("A")["action_mask"])


@pytest.mark.parametrize(("slug", "message"), [("live-server", "no rounds"), ("nope", "no lesson")])
def test_a_lesson_that_has_no_environment_says_why(slug, message):
    with pytest.raises(InputError, match=message):
        agents.env(slug)


@pytest.mark.parametrize(
    ("need_chance", "forecast"), [(0.5, "you get 27.43 to 32 cores"), (1, "you get 27.43 cores")]
)
def test_a_forecast_in_words_has_only_the_cases_that_can_happen(need_chance, forecast):
    lesson = LESSONS["overload-penalty"].with_rules(regimes=[{"need_chance": need_chance}])
    game = agents.env(lesson)
    game.reset(seed=1)
    greediest = Previewer(lesson.rules).options(game.sight("A"), None)[-1]
    forecasts = as_hinted(greediest, Hints.EFFECTS)["forecasts"]
    words = option_in_words(lesson.rules, Role.A, greediest.choice, forecasts)
    assert str(words) == f"start 96 workers ({forecast})"


def test_the_text_says_what_the_picture_shows_of_memory_and_of_a_round():
    game = agents.env("memory", "ansi")
    game.reset(seed=0)
    while not game.history("A"):
        game.step(game.observe(game.agent_selection)["action_mask"].nonzero()[0][-1])
    told, rules = game.render(), game.lesson.rules
    assert f"The server has {rules.server.memory_gb:g} GB of memory." in told
    assert "The job had to wait for memory." in told
    own = game.history(game.agent_selection)[0].scores[game.agent_selection]
    assert f"So far, you have {quantities.points(own)}." in told
