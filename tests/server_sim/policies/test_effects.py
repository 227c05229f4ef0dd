import pytest

from server_sim import Status
from tests.support.scenarios import finish_times, job, run

A, B = job("A", 3200, 32), job("B", 320, 32)


def test_forced_nice_is_the_same_as_choosing_it():
    forced = run(A, B, policies=[{"kind": "forced_nice", "applies_to": "A"}])
    assert finish_times(forced) == finish_times(run({**A, "nice": 19}, B))


def test_forced_nice_is_a_floor():
    nicest = {**A, "nice": 19}
    forced = run(nicest, B, policies=[{"kind": "forced_nice", "applies_to": "A", "nice": 5}])
    assert finish_times(forced) == finish_times(run(nicest, B))


def test_a_process_cap_is_shared_among_a_users_jobs_by_their_workers():
    result = run(
        job("big", 1200, 30, user="ann", worker_memory_gb=1),
        job("small", 400, 10, user="ann", worker_memory_gb=1),
        policies=[{"kind": "process_cap", "workers": 16}],
    )
    assert [band.cores[0] for band in result.timeline.bands] == pytest.approx([12, 4])
    assert finish_times(result) == pytest.approx({"big": 100, "small": 100})
    assert result.peak_memory_gb == pytest.approx(16)


def test_a_policy_for_a_role_covers_everyone_in_it_and_nobody_else():
    result = run(
        job("one", 80, 8, role="A"),
        job("two", 80, 8, role="A"),
        job("three", 80, 8, role="B"),
        policies=[{"kind": "process_cap", "workers": 2, "applies_to": "A"}],
    )
    assert finish_times(result) == pytest.approx({"one": 40, "two": 40, "three": 10})


def test_reserved_cores_idle_when_b_is_away():
    result = run(A, policies=[{"kind": "reservation", "cores": 16}])
    assert (result.duration, result.utilisation) == pytest.approx((200, 0.5))
    assert result.idle_while_wanted == pytest.approx(16 * 200)


def test_reserving_every_core_ends_the_run_and_says_why():
    result = run(A, policies=[{"kind": "reservation", "cores": 32}])
    assert result.actor("A").status == Status.NO_CORES


def test_on_demand_moves_the_job_off_the_server_and_bills_each_use():
    policy = {"kind": "on_demand", "applies_to": "B", "cores": 16, "price_per_use": 2}
    result = run(A, {**B, "on_demand": True}, policies=[policy], cost_per_tick=0)
    assert finish_times(result) == pytest.approx({"A": 100, "B": 20})
    assert (result.cost, len(result.extra_servers)) == (2, 1)
    assert run(A, B, policies=[policy], cost_per_tick=0).cost == 0


@pytest.mark.parametrize(("when", "outage"), [("at_once", (30, 100)), ("next_period", (100, 200))])
def test_a_shutdown_stops_everyone(when, outage):
    result = run(
        job("A", 6400, 32),
        {**B, "start": 30, "shuts_down": True},
        policies=[{"kind": "right_to_shut_down", "when": when}],
    )
    assert result.timeline.outages == [outage]
    assert result.duration == pytest.approx(210 + outage[1] - outage[0])


def test_a_core_cap_leaves_cores_idle_and_keeps_the_workers_memory():
    result = run({**A, "worker_memory_gb": 1}, policies=[{"kind": "core_cap", "cores": 8}])
    assert (result.duration, result.utilisation, result.peak_memory_gb) == (400, 0.25, 32)


def test_what_a_core_cap_takes_goes_to_the_others():
    cap = {"kind": "core_cap", "applies_to": "A", "cores": 8}
    assert finish_times(run(A, B, policies=[cap]))["B"] == pytest.approx(320 / 24)


@pytest.mark.parametrize(
    ("asks", "granted", "ends"), [(False, True, 800), (True, False, 800), (True, True, 500)]
)
def test_a_granted_request_lifts_the_cap_for_one_period(asks, granted, ends):
    policy = {"kind": "cap_with_requests", "cores": 8, "granted": granted}
    assert run(job("A", 6400, 32, asks_for_more=asks), policies=[policy]).duration == ends


def test_a_memory_cap_cuts_workers_to_fit_beside_the_product():
    hungry = {**A, "worker_memory_gb": 2, "product_memory_gb": 4}
    result = run(hungry, policies=[{"kind": "memory_cap", "memory_gb": 21}])
    assert (result.actor("A").workers, result.duration, result.peak_memory_gb) == (8, 400, 20)


def test_a_job_whose_product_passes_the_memory_cap_never_starts():
    result = run({**A, "product_memory_gb": 40}, policies=[{"kind": "memory_cap", "memory_gb": 32}])
    assert result.actor("A").status == Status.NO_MEMORY


def test_jobs_that_share_a_process_cap_are_not_each_charged_its_whole_memory():
    twins = [job(name, 800, 16, user="ann", worker_memory_gb=1) for name in "xy"]
    cap = [{"kind": "process_cap", "workers": 16}]
    result = run(*twins, policies=cap, memory_gb=20, when_memory_is_full="refuse")
    assert finish_times(result) == pytest.approx({"x": 100, "y": 100})


def test_fair_share_makes_extra_workers_worthless():
    result = run({**A, "workers": 3200}, B, policies=[{"kind": "fair_share"}])
    assert finish_times(result) == pytest.approx({"A": 110, "B": 20})


def test_cores_and_memory_are_bought_separately_and_selling_earns():
    deal = {"cores": 32, "memory_gb": -64, "price_per_core": 1, "price_per_gb": 0.25}
    policies = [{"kind": "more_capacity", **deal}]
    result = run({**A, "workers": 64}, policies=policies, memory_gb=128, cost_per_tick=0)
    assert (result.duration, result.timeline.memory_gb, result.cost) == (50, 64, (32 - 16) / 2)


def test_an_overload_caps_the_greedy_for_the_next_period_only():
    policies = [{"kind": "overload_penalty", "cores": 4}]
    result = run(job("A", 6400, 32), job("B", 64, 8), policies=policies)
    # 3,200 - 64 done in the first period, and 400 in the second.
    assert result.duration == pytest.approx(200 + (6400 - 3136 - 400) / 32)


def test_filling_a_server_that_nobody_else_wants_is_no_overload():
    assert (
        run(job("A", 6400, 32), policies=[{"kind": "overload_penalty", "cores": 4}]).duration == 200
    )


def test_overuse_lowers_the_cap_in_tiers_that_expire():
    greedy = job("greedy", 20 * 20 + 16 * 20 + 10 * 10, 32, user="ann")
    modest = job("modest", 10 * 30 + 20 * 5, 20, user="ann", start=50)
    result = run(greedy, modest, policies=[{"kind": "escalating_penalty", "cores": 20}])
    assert result.timeline.edges == pytest.approx([0, 20, 40, 50, 80, 85])
    total = [
        sum(step) for step in zip(*(band.cores for band in result.timeline.bands), strict=True)
    ]
    assert total == pytest.approx([20, 16, 10, 10, 20])


@pytest.mark.parametrize("kind", ["overload_penalty", "escalating_penalty", "cap_with_requests"])
def test_a_billion_periods_cost_no_more_events_than_a_few(kind):
    result = run(job("A", 1e12, 64), job("B", 1e12, 8), policies=[{"kind": kind, "cores": 10}])
    assert len(result.timeline.edges) < 10
