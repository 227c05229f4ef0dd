import math
import random

import pytest

from server_sim import InputError, Scenario, Status, simulate
from server_sim.policies import Policy
from tests.support.generated import steps
from tests.support.random_scenarios import random_queued_scenario
from tests.support.scenarios import essay, finish_times, job, run

SLACK = 1e-6


def queue(**settings):
    return {"kind": "batch_queue", **settings}


def timed(name, cores, ticks, start=0, **more):
    return job(name, cores * ticks, cores, start=start, **more)


def starts(*jobs, policies=(), cores=32, memory_gb=None, **settings):
    result = run(*jobs, policies=[queue(**settings), *policies], cores=cores, memory_gb=memory_gb)
    return [actor.started_at for actor in result.actors]


FIRST, WIDE = timed("first", 16, 50), timed("wide", 32, 20, 1)


def test_a_job_waits_for_whole_cores_and_then_runs_undisturbed():
    result = run(timed("A", 24, 100), timed("B", 16, 10), policies=[queue()])
    assert finish_times(result) == {"A": 100, "B": 110}
    assert (result.actor("B").wait, result.idle_while_wanted) == (100, 8 * 100)


@pytest.mark.parametrize(
    ("backfill", "requested", "start"), [("easy", 48, 2), ("easy", 49, 70), ("none", 10, 70)]
)
def test_a_job_goes_ahead_only_if_its_request_fits_in_the_gap(backfill, requested, start):
    short = timed("short", 8, 10, 2, requested_time=requested)
    assert starts(FIRST, WIDE, short, backfill=backfill) == [0, 50, start]


def test_long_jobs_may_share_only_the_cores_that_the_first_in_line_leaves_spare():
    long = [timed(name, 6, 500, 2) for name in "xy"]
    assert starts(FIRST, timed("wide", 24, 20, 1), *long) == [0, 50, 2, 70]


def test_a_running_jobs_padding_lets_another_job_delay_the_first_in_line():
    behind = timed("behind", 16, 90, 2)
    assert starts(FIRST, WIDE, behind)[1] == 50
    assert starts(FIRST | {"requested_time": 100}, WIDE, behind)[1] == 92


def test_a_request_below_the_run_time_is_raised_with_a_caution():
    jobs = [FIRST, WIDE, timed("hopeful", 8, 60, 2, requested_time=5)]
    scenario = Scenario.parse({"server": {"cores": 32}, "actors": jobs, "policies": [queue()]})
    hopeful = simulate(scenario).actor("hopeful")
    assert (hopeful.requested_time, hopeful.started_at) == (60, 70)
    [caution] = scenario.cautions()
    assert caution.place == ("actors", 2, "requested_time")


def test_the_default_request_counts_the_serial_part_and_the_overhead():
    [ran] = run(job("A", 800, 8, serial_fraction=0.1, overhead=2), policies=[queue()]).actors
    assert ran.requested_time == pytest.approx(ran.finished_at) == 80 + 14 + 90


def test_the_shortest_request_goes_first():
    line = [timed(f"J{ticks}", 32, ticks, 1) for ticks in (30, 10, 20)]
    assert starts(timed("first", 32, 5), *line, order="shortest") == [0, 35, 5, 15]


@pytest.mark.parametrize(("half_life", "next_up"), [(10_000, "bo"), (10, "ann")])
def test_fair_share_puts_the_user_with_the_least_decayed_use_first(half_life, next_up):
    """Ann has used five times as much as Bo, but long ago."""
    past = [timed("a", 32, 100, user="ann"), timed("b", 32, 20, 200, user="bo")]
    line = [timed(user, 32, 10, 210, user=user) for user in ("ann", "bo")]
    for jobs in (line, line[::-1]):
        result = run(*past, *jobs, policies=[queue(order="fair_share", half_life=half_life)])
        assert result.actor(next_up).started_at == 220


def test_a_job_that_waits_for_its_own_users_limit_holds_up_nobody():
    own = [timed(name, 16, 50, user="ann") for name in "xy"]
    assert starts(*own, timed("other", 16, 90), max_cores_per_user=16, backfill="none") == [
        0,
        50,
        0,
    ]


def test_a_backfilled_job_leaves_the_first_in_line_room_under_their_shared_limit():
    first, wide = timed("first", 24, 50), timed("wide", 16, 10, 1, user="ann")
    long = timed("long", 8, 500, 2, user="ann")
    assert starts(first, wide, long) == [0, 50, 2]
    assert starts(
        first, wide, long, policies=[{"kind": "core_cap", "applies_to": "ann", "cores": 20}]
    ) == [0, 50, 60]


def test_the_first_in_line_is_not_pushed_over_its_limit_and_so_out_of_its_place():
    line = [timed("head", 8, 10, 1, user="ann"), timed("own", 1, 20, 2, user="ann")]
    jobs = timed("first", 6, 50), *line, timed("long", 3, 1000, 3)
    assert starts(*jobs, cores=10, max_cores_per_user=8)[1] == 50


def test_the_plan_stands_still_during_a_shutdown():
    running = timed("a", 4, 15), timed("b", 4, 90)
    line = timed("head", 6, 10, 1), timed("long", 2, 1000, 10, shuts_down=True)
    assert starts(*running, *line, cores=10, policies=[{"kind": "right_to_shut_down"}])[2] == 105


@pytest.mark.parametrize("order", ["shortest", "fair_share"])
def test_a_line_that_is_far_out_of_order_is_sorted(order):
    """Both orders put the later half of these jobs first."""
    users = ["ann"] * 40 + ["bo"] * 40
    line = [timed(f"J{n}", 32, 100 - n, 1, user=user) for n, user in enumerate(users)]
    began = starts(timed("past", 32, 10**4, user="ann"), *line, order=order)[1:]
    expected = range(79, -1, -1) if order == "shortest" else [*range(40, 80), *range(40)]
    assert sorted(range(80), key=began.__getitem__) == list(expected)


def test_jobs_wait_for_memory_and_for_gpus_if_those_are_counted():
    pair = [timed(name, 4, 10, worker_memory_gb=10, product_memory_gb=20, gpus=2) for name in "xy"]
    assert starts(*pair) == starts(*pair, memory_gb=120, gpus=4) == [0, 0]
    assert starts(*pair, memory_gb=119) == starts(*pair, gpus=3) == [0, 10]


def test_reserved_cores_are_a_gap_that_only_their_users_can_fill():
    heavy = [timed(name, 16, 50, role="A") for name in "xy"]
    held = [{"kind": "reservation", "cores": 8}]
    assert starts(*heavy, timed("light", 16, 500, 1, role="B"), policies=held) == [0, 50, 1]


def test_a_cap_on_workers_makes_a_job_narrower_and_longer():
    result = run(timed("A", 96, 10), policies=[queue(), {"kind": "process_cap", "workers": 32}])
    assert (result.actor("A").workers, finish_times(result)) == (32, {"A": 30})


def test_nothing_starts_while_the_server_is_shut_down():
    stop = [{"kind": "right_to_shut_down"}]
    assert starts(timed("B", 4, 10, 30, shuts_down=True), policies=stop) == [100]


@pytest.mark.parametrize(
    ("asked", "settings", "status"),
    [
        ({"workers": 33}, {}, Status.TOO_MANY_CORES),
        ({"workers": 17}, {"max_cores_per_user": 16}, Status.TOO_MANY_CORES),
        ({"worker_memory_gb": 9}, {}, Status.NO_MEMORY),
        ({"gpus": 1}, {"gpus": 0}, Status.TOO_MANY_GPUS),
        ({"requested_time": 61}, {"max_time": 60}, Status.TOO_LONG),
    ],
)
def test_a_job_that_can_never_fit_says_so_and_holds_up_nobody(asked, settings, status):
    jobs = timed("unfit", 8, 10) | asked, timed("next", 8, 10)
    result = run(*jobs, policies=[queue(backfill="none", **settings)], memory_gb=64)
    assert [(a.status, a.started_at) for a in result.actors] == [(status, None), ("finished", 0)]
    assert result.is_stuck


def test_a_job_that_still_waits_when_time_is_up_is_not_stuck():
    result = run(FIRST, WIDE, policies=[queue()], ticks=30)
    assert (result.actor("wide").status, result.is_stuck) == (Status.OUT_OF_TIME, False)


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        ([{"kind": "fair_share"}], "order to fair_share"),
        ([{"kind": "forced_nice"}], "nice changes nothing"),
        ([{"kind": "overload_penalty", "cores": 4}], "never takes cores"),
        ([{"kind": "escalating_penalty", "cores": 4}], "never takes cores"),
        ([{"kind": "cap_with_requests", "cores": 4}], "never takes cores"),
        ([{"kind": "reservation", "cores": 4}] * 2, "one reservation"),
        ([queue()], "already applies"),
    ],
)
def test_what_makes_no_sense_beside_a_queue_is_refused_with_the_reason(others, reason):
    with pytest.raises(InputError, match=reason):
        Scenario.parse(essay(*others, queue()))


def test_the_classic_scheduler_is_refused():
    with pytest.raises(InputError, match="“classic”"):
        run(FIRST, policies=[queue()], scheduler="classic")


def test_a_plugin_that_reserves_twice_is_refused(unplug):
    class Twice(Policy):
        kind: str = "twice"

        def restrict(self, limits, actors):
            for actor in actors:
                limits.reserve([actor], 2)

    with pytest.raises(InputError, match="one reservation"):
        run(FIRST, WIDE, policies=[queue(), {"kind": "twice"}])


@pytest.mark.parametrize("seed", range(150))
def test_no_job_starts_early_or_is_disturbed_and_nothing_is_overbooked(seed):
    scenario = Scenario.parse(random_queued_scenario(random.Random(seed)))
    result, rules = simulate(scenario), scenario.policies[0]
    started = [
        (ran, asked)
        for ran, asked in zip(result.actors, scenario.actors, strict=True)
        if ran.started_at is not None and not asked.on_demand
    ]
    for ran, asked in started:
        assert ran.started_at >= ran.start
        if ran.finished_at and not result.timeline.outages:
            alone = asked.changed(workers=ran.workers).run_time
            assert ran.finished_at - ran.started_at == pytest.approx(alone)
        now = ran.started_at
        beside = [
            pair
            for pair in started
            if pair[0].started_at <= now < (pair[0].finished_at or math.inf)
        ]
        assert sum(each.workers for each, _asked in beside) <= result.timeline.cores
        assert rules.gpus is None or sum(each.gpus for _ran, each in beside) <= rules.gpus
        own = sum(each.workers for each, _asked in beside if each.user == ran.user)
        assert own <= (rules.max_cores_per_user or math.inf)
    assert all(sum(cores.values()) <= result.timeline.cores for _a, _b, cores in steps(result))
    assert result.peak_memory_gb <= result.timeline.memory_gb + SLACK
    assert scenario.ticks or Status.OUT_OF_TIME not in {each.status for each in result.actors}


def random_line(rng):
    def one(number):
        ticks = rng.randint(1, 60)
        needs = {"gpus": rng.choice([0, 0, 1, 4]), "product_memory_gb": rng.choice([0, 10, 60])}
        padded = ticks * rng.choice([1, 1, 2, 5])
        size = rng.choice([1, 2, 4, 8, 16, 24, 32])
        return timed(f"J{number}", size, ticks, rng.randint(0, 300), requested_time=padded, **needs)

    return sorted(map(one, range(40)), key=lambda each: each["start"])


@pytest.mark.parametrize("seed", range(40))
def test_a_backfilled_job_never_delays_the_first_in_line(seed):
    """A job starts no later than the requests promised when it came to be first in line."""
    jobs, sizes = (
        random_line(random.Random(seed)),
        {"workers": 32, "gpus": 4, "product_memory_gb": 100},
    )
    began = starts(*jobs, gpus=4, memory_gb=100)
    assert began != sorted(began), "some job should have been backfilled"
    for at, first in enumerate(jobs):
        now = max([first["start"], *began[:at]])
        if began[at] < now:
            continue
        running = [
            (start + each["requested_time"], each)
            for place, (each, start) in enumerate(zip(jobs, began, strict=True))
            if (start < now or place < at) and start + each["work"] / each["workers"] > now
        ]
        promised = min(
            time
            for time in (now, *(end for end, _each in running))
            if all(
                first[key] + sum(each[key] for end, each in running if end > time) <= size
                for key, size in sizes.items()
            )
        )
        assert began[at] <= promised


@pytest.mark.parametrize("seed", range(10))
def test_without_backfilling_jobs_start_in_order_of_arrival(seed):
    began = starts(*random_line(random.Random(seed)), gpus=4, memory_gb=100, backfill="none")
    assert began == sorted(began)
