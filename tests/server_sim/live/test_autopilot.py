import pytest

from server_sim import InputError, Scenario
from server_sim.live import action_rules, bots
from server_sim.live.allocation import AllocatorCache
from server_sim.live.game import LiveGame
from server_sim.play.bots import Lineup
from tests.server_sim.live.test_game import do, new_game, until_b_has_a_job, wait
from tests.support.lessons import edited

AUTOPILOT = {"kind": "autopilot", "price_per_core": 1}


def crowded(light_workers, **changes):
    game = new_game(
        heavy__work=10**6, heavy__worker_memory_gb=0, levers__4__policy=AUTOPILOT, **changes
    )
    do(game, "LA", "switch_on", target="autopilot")
    do(game, "A", "start", workers=96)
    until_b_has_a_job(game)
    do(game, "B", "start", workers=light_workers)
    wait(game, 64)
    return game.users["B"].tally.finished, game.bill


def test_it_buys_just_the_work_that_the_server_does_not_do():
    assert crowded(16) == (1, pytest.approx((560 - 64 * 32 * 16 / 112) / 100))


def test_it_buys_nothing_for_a_job_that_is_in_time_or_cannot_be_saved():
    assert (crowded(64), crowded(8)) == ((1, 0), (0, 0))


def test_it_holds_its_target_and_saves_more_than_the_share_that_it_lets_go():
    def played(target):
        policy = AUTOPILOT | {"target": target}
        changes = {"live__seconds": 600, "live__mean_gap": 4, "light__work_spread": 0.5}
        game = LiveGame(
            AllocatorCache(edited("live-commons", levers__4__policy=policy, **changes).rules), 1
        )
        game.open(1)
        game.set_levers(frozenset({"autopilot"}))
        while not game.is_over:
            for entry in list(bots.bot_actions(game, Lineup(a="greedy", la="hands_off"))):
                action_rules.apply(game, entry)
            game.advance()
        return game.pilot.missed / game.pilot.jobs, game.bill

    (few, all_bought), (more, bill) = played(0), played(0.25)
    assert (few, more) == pytest.approx((0, 0.25), abs=0.03)
    assert bill < (1 - more) * all_bought


def test_the_bot_in_las_seat_can_switch_it_on():
    game = new_game(levers=[{"key": "pilot", "name": "Pilot", "policy": AUTOPILOT}])
    while not (game.pilot or game.is_over):
        for entry in list(bots.bot_actions(game, Lineup(a="greedy"))):
            action_rules.apply(game, entry)
        game.advance()
    assert (bool(game.pilot), game.users["B"].tally.missed) == (True, 1)


def test_it_is_refused_where_nothing_has_a_deadline():
    scenario = {"server": {"cores": 4}, "actors": [{"name": "A", "work": 1, "workers": 1}]}
    with pytest.raises(InputError, match="only in a game in real time"):
        Scenario.parse(scenario | {"policies": [AUTOPILOT]})
    with pytest.raises(InputError, match="only in a game in real time"):
        edited("live-server", live=None)
