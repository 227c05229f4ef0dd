import json
from pathlib import Path
from random import Random

import pytest

from server_sim import InputError, Scenario, simulate
from server_sim.errors import RefusedError
from server_sim.live import action_rules, bots, replaying, visibility
from server_sim.live.actions import ActionKind, LiveAction, LogEntry
from server_sim.live.allocation import AllocatorCache
from server_sim.live.game import LiveGame
from server_sim.play.bots import Lineup, bots_for
from server_sim.play.choices import Role
from server_sim.play.rules import Rules
from tests.support.lessons import edited

STEADY = {"heavy__work_spread": 0, "light__work_spread": 0, "urgent_chance": 0}


def new_game(slug="live-server", seed=1, **changes):
    game = LiveGame(AllocatorCache(edited(slug, **STEADY | changes).rules), seed)
    game.open(1)
    return game


def do(game, user, kind, **more):
    task = game.users[user].task if user in game.users else None
    action = LiveAction(kind=kind, **{"number": task.number if task else 0, **more})
    action_rules.check(game, user, action)
    assert action_rules.apply(game, LogEntry(game.tick, user, action))


def wait(game, ticks):
    for _tick in range(ticks):
        game.advance()


def until_b_has_a_job(game):
    while not game.users["B"].task:
        game.advance()


def cores(game):
    game.advance()
    return [round(each, 6) for each in game.samples[-1][:2]]


@pytest.mark.parametrize("lever", [None, "escalating", "requests", "fair-share"])
def test_jobs_end_when_the_engine_says_to_within_a_tick(lever):
    game = new_game(heavy__product_memory_gb=0, light__product_memory_gb=0, live__deadline=400)
    until_b_has_a_job(game)
    if lever:
        do(game, "LA", "switch_on", target=lever)
    began, ends, asked = game.tick, {}, {"A": 96, "B": 64}
    for user, workers in asked.items():
        do(game, user, "start", workers=workers)
    while len(ends) < 2:
        game.advance()
        ends = {n: game.tick - began for n, u in game.users.items() if u.tally.finished} | ends
    actors = [
        game.setting.job_of(role).to_json() | {"name": role, "role": role, "workers": workers}
        for role, workers in asked.items()
    ]
    policies = game.setting.policies
    result = simulate(
        Scenario.parse({"server": game.rules.server, "actors": actors, "policies": policies})
    )
    assert ends == pytest.approx({each.name: each.finished_at for each in result.actors}, abs=1.5)


def test_a_running_job_can_only_be_killed_and_then_starts_from_nothing():
    game = new_game()
    do(game, "A", "start", workers=32)
    wait(game, 10)
    with pytest.raises(RefusedError, match="running already"):
        do(game, "A", "start", workers=32, nice=10)
    do(game, "A", "kill")
    heavy = game.users["A"]
    assert (heavy.done, heavy.tally.lost_work, heavy.task.number) == (0, 320, 1)
    do(game, "A", "start", workers=16, nice=10)
    wait(game, 150)
    assert (heavy.task.number, heavy.tally.points) == (2, pytest.approx(10 - 0.48))


def test_the_escalating_penalty_steps_down_and_is_lifted_with_nobody_watching():
    game = new_game(heavy__work=10**5)
    do(game, "LA", "switch_on", target="escalating")
    do(game, "A", "start", workers=64)
    assert [cores(game)[0] for _tick in range(50)][::24] == [24, 19.2, 12]
    do(game, "LA", "switch_on", target="fair-share")
    do(game, "A", "kill")
    do(game, "A", "start", workers=24)
    assert [cores(game)[0] for _tick in range(41)][::20] == [12, 12, 24]


def test_a_request_waits_for_la_and_lifts_the_cap_for_a_period():
    game = new_game(heavy__work=10**5)
    do(game, "LA", "switch_on", target="requests")
    do(game, "A", "start", workers=32)
    do(game, "A", "ask")
    assert (cores(game)[0], game.users["A"].tally.points) == (18, pytest.approx(-1.32))
    do(game, "LA", "grant", target="A")
    assert [cores(game)[0] for _tick in range(101)][99:] == [32, 18]
    with pytest.raises(RefusedError, match="no longer open"):
        do(game, "LA", "refuse", target="A")


def test_on_demand_spares_the_server_and_goes_on_the_bill():
    game = new_game()
    do(game, "LA", "switch_on", target="on-demand-b")
    until_b_has_a_job(game)
    do(game, "B", "on_demand")
    assert cores(game) == [0, 0]
    wait(game, 34)
    assert game.users["B"].tally.points == 10
    assert game.bill == pytest.approx(2.5 + 0.3 * game.tick / 100)
    assert game.points()["LA"] == pytest.approx(5 - game.bill)


def test_a_shutdown_stops_everyone_for_a_while_and_costs_b_its_job():
    game = new_game(heavy__work=10**5)
    do(game, "A", "start", workers=32)
    with pytest.raises(RefusedError, match="do not allow"):
        do(game, "A", "shut_down")
    until_b_has_a_job(game)
    do(game, "B", "shut_down")
    assert [cores(game)[0] for _tick in range(41)][39:] == [0, 32]
    assert game.users["B"].tally.missed == 1


def test_la_must_pause_between_changes():
    game = new_game()
    do(game, "LA", "switch_on", target="fair-share")
    wait(game, 19)
    with pytest.raises(RefusedError, match="Wait"):
        do(game, "LA", "switch_off", target="fair-share")
    wait(game, 1)
    do(game, "LA", "switch_off", target="fair-share")


def test_full_memory_kills_the_largest_or_refuses_the_next():
    killing, refusing = (new_game(server__when_memory_is_full=how) for how in ("kill", "refuse"))
    for game in (killing, refusing):
        until_b_has_a_job(game)
        do(game, "A", "start", workers=96)
    do(killing, "B", "start", workers=64)
    assert (cores(killing), killing.news[-1][1:3]) == ([0, 32], ("out_of_memory", "A"))
    with pytest.raises(RefusedError, match="no memory"):
        do(refusing, "B", "start", workers=64)


def test_nobody_else_can_tell_when_b_has_a_job_that_it_never_starts():
    def seen(seed):
        game, pictures, needs = new_game(seed=seed), [], []
        forecasts = visibility.Forecasts(game)
        for _tick in range(300):
            pictures.append(
                (visibility.seen_by_all(game), visibility.seen_by(game, game.users["A"], forecasts))
            )
            needs.append(bool(game.users["B"].task))
            game.advance()
        return pictures, needs

    one, other = seen(1), seen(2)
    assert (one[0] == other[0], one[1] == other[1]) == (True, False)


def test_a_class_shares_one_server_that_grows_with_it():
    game = new_game("live-commons")
    assert (game.setting.server.cores, len(game.users)) == (4 * 48, 12)
    wait(game, 200)
    game.open(6)
    do(game, "6.A", "start", workers=96)
    assert (game.setting.server.cores, game.setting.server.memory_gb, cores(game)) == (
        288,
        540,
        [96, 0],
    )
    assert game.users["6.B"].tally.missed == 0


@pytest.mark.parametrize("seed", range(12))
def test_a_game_is_its_seed_and_its_log_whoever_looks_and_whatever_is_tried(seed):
    rng = Random(seed)
    slug = ("live-server", "live-commons")[seed % 2]
    when_full = rng.choice(["swap", "kill", "refuse"])
    rules = edited(slug, live__seconds=90, server__when_memory_is_full=when_full).rules
    lineup = Lineup(**{r.lower(): rng.choice(bots_for(r)).key for r in Role})
    game, log = (
        LiveGame(AllocatorCache(rules), seed),
        [LogEntry(0, "LA", LiveAction(kind=ActionKind.OPEN, number=1))],
    )
    action_rules.apply(game, log[0])
    targets = [*(lever.key for lever in rules.levers), "A", ""]
    while not game.is_over:
        wild = LiveAction(
            kind=rng.choice(list(ActionKind)[1:]),
            number=rng.randint(0, 3),
            workers=rng.choice([0, 16, 96]),
            target=rng.choice(targets),
        )
        for entry in [
            *bots.bot_actions(game, lineup),
            LogEntry(game.tick, rng.choice([*game.users, "LA"]), wild),
        ]:
            log.append(entry)
            action_rules.apply(game, entry)
            # A screen may look between any two actions.
            if rng.random() < 0.5:
                visibility.seen_by_all(game)
        game.advance()
        assert sum(game.samples[-1][: len(game.layers)]) <= game.setting.server.cores + 1e-6
    again = replaying.replay_log(LiveGame(AllocatorCache(rules), seed), log, game.tick)
    assert (again.points(), again.samples) == (game.points(), game.samples)
    assert visibility.seen_by_all(again) == visibility.seen_by_all(game)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"server__scheduler": "classic"}, "scheduler: does not go with a game in real time"),
        ({"live__whole_class": True}, "has_administrator: must be off"),
        ({"live__seconds": 601}, "at most 600"),
        ({"light_menu__workers": [0]}, "above 0"),
    ],
)
def test_rules_that_cannot_be_played_live_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        edited("live-server", **changes)


def test_a_stored_log_still_gives_the_points_that_it_gave():
    stored = json.loads((Path(__file__).parents[2] / "released/live.json").read_text())
    game = LiveGame(AllocatorCache(Rules.parse(stored["rules"])), stored["seed"], stored["group"])
    log = [LogEntry(tick, user, LiveAction.parse(action)) for tick, user, action in stored["log"]]
    played = replaying.replay_log(game, log, game.live.last_tick)
    assert played.points() == pytest.approx(stored["points"])


def test_a_look_between_two_actions_of_one_tick_changes_no_penalty():
    def cores_after_a_restart(look):
        game = new_game(heavy__work=10**5)
        do(game, "LA", "switch_on", target="escalating")
        do(game, "A", "start", workers=96)
        wait(game, 21)
        do(game, "A", "kill")
        look(game)
        do(game, "A", "start", workers=96)
        return [cores(game)[0] for _tick in range(30)]

    assert cores_after_a_restart(visibility.seen_by_all) == cores_after_a_restart(lambda game: None)


def test_switching_another_lever_pardons_no_overload():
    penalty = {"kind": "overload_penalty", "cores": 4}
    game = new_game(heavy__work=10**5, levers__0__policy=penalty)
    do(game, "LA", "switch_on", target="escalating")
    do(game, "A", "start", workers=96)
    wait(game, 90)
    do(game, "LA", "switch_off", target="shutdown")
    assert [cores(game)[0] for _tick in range(11)][9:] == [32, 4]


def test_bots_that_get_no_time_do_nothing():
    game = new_game("live-commons")
    wait(game, 8)
    assert list(bots.bot_actions(game, Lineup()))
    assert not list(bots.bot_actions(game, Lineup(), has_time=lambda: False))


def test_a_draft_saves_some_points_of_a_job_that_would_be_late():
    def points_after(kind):
        game = new_game()
        do(game, "A", "start", workers=96)
        until_b_has_a_job(game)
        do(game, "B", kind, workers=32)
        wait(game, game.live.deadline)
        return game.users["B"].tally.points + 32 * game.rules.payoffs.charge

    assert (points_after("start"), points_after("draft")) == pytest.approx((0, 3))


def test_a_prediction_is_settled_by_the_others_next_start_and_earns_no_points():
    game = new_game()
    do(game, "B", "predict", workers=64)
    with pytest.raises(RefusedError):
        do(game, "B", "predict", workers=32)
    do(game, "A", "start", workers=64)
    tally = game.users["B"].tally
    assert (tally.right_predictions, tally.predictions, tally.points) == (1, 1, 0)


def queue_lever(switched_by="nobody", **settings):
    policy = {"kind": "batch_queue", **settings}
    return {"key": "queue", "name": "Queue", "policy": policy, "switched_by": switched_by}


def test_in_a_queue_a_job_waits_until_it_can_have_whole_cores():
    game = new_game(levers=[queue_lever()])
    until_b_has_a_job(game)
    do(game, "A", "start", workers=32)
    do(game, "B", "start", workers=16)
    wait(game, 5)
    heavy, light = game.users["A"], game.users["B"]
    assert (heavy.done, light.done, light.share.workers, light.memory_gb) == (160, 0, 0, 0)
    do(game, "A", "kill")
    do(game, "A", "start", workers=32)
    wait(game, 5)
    assert (heavy.done, light.done) == (0, 80)


def test_a_job_that_a_queue_could_never_start_is_shown_so_and_refused():
    game = new_game(levers=[queue_lever(max_cores_per_user=16)])
    paces = {row[0]: row[2] for row in visibility.Forecasts(game).for_user(game.users["A"])}
    assert (paces[16], paces[32]) == (16, -1)
    with pytest.raises(RefusedError, match="could never start"):
        do(game, "A", "start", workers=32)


def test_a_queues_time_limit_is_held_against_the_job_at_hand():
    game = new_game(levers=[queue_lever(max_time=1000)])
    heavy = game.users["A"]
    heavy.task = heavy.task._replace(work=32 * 1001)
    with pytest.raises(RefusedError, match="too long"):
        do(game, "A", "start", workers=32)


def test_use_under_a_queue_is_remembered_when_the_queue_is_switched_off():
    game = new_game(levers=[queue_lever("la") | {"starts_on": True}], live__lever_pause=1)
    do(game, "A", "start", workers=32)
    for switch in ("switch_off", "switch_on"):
        wait(game, 30)
        do(game, "LA", switch, target="queue")
    assert game.asked()[0].in_line.usage == pytest.approx(32 * 30, rel=1e-3)


def test_when_a_queue_is_switched_on_the_jobs_line_up_and_keep_their_progress():
    game = new_game(levers=[queue_lever("la")])
    until_b_has_a_job(game)
    do(game, "B", "start", workers=16)
    wait(game, 1)
    do(game, "A", "start", workers=32)
    wait(game, 3)
    do(game, "LA", "switch_on", target="queue")
    wait(game, 2)
    assert [game.users[each].done for each in "AB"] == pytest.approx([64, 16 + 32 + 32])


@pytest.mark.parametrize("order", ["arrival", "fair_share", "shortest"])
def test_a_class_in_a_queue_never_overbooks_and_replays_alike_with_no_screen(order):
    changes = {"levers": [queue_lever("la", order=order)], "live__seconds": 40}
    game, log = new_game("live-commons", **changes), []

    def act(entry):
        log.append(entry)
        action_rules.apply(game, entry)

    waited = 0
    while not game.is_over:
        if game.tick == 60:
            act(LogEntry(60, "LA", LiveAction(kind="switch_on", target="queue")))
        for entry in list(bots.bot_actions(game, Lineup(a="random", b="random"), ["LA"])):
            act(entry)
            visibility.seen_by_all(game)
        if game.tick > 60:
            game.divide()
            shares = [user.share for user in game.users.values() if user.run]
            assert all(share.cores == share.workers for share in shares)
            assert sum(share.cores for share in shares) <= game.setting.server.cores
            waited += any(not share.workers for share in shares)
        game.advance()
    again = new_game("live-commons", **changes)
    for entry in log:
        action_rules.apply(again, entry)
    wait(again, game.tick)
    assert waited
    assert again.points() == game.points()
