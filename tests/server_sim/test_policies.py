import pytest

from server_sim import InputError, Status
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


@pytest.mark.parametrize(
    ("actor", "policy", "message"),
    [
        ({"shuts_down": True}, {"kind": "forced_nice"}, "needs a right_to_shut_down policy"),
        ({"on_demand": True}, {"kind": "forced_nice"}, "needs exactly one on_demand policy"),
        ({}, {"kind": "forced_nice", "applies_to": "bobb"}, "no actor has the user or role"),
        ({}, {"kind": "reservation", "cores": 33}, "33 cores are reserved"),
        ({}, {"kind": "proces_cap"}, "did you mean “process_cap”"),
    ],
)
def test_contradictions_are_named(actor, policy, message):
    with pytest.raises(InputError, match=message):
        run(A, {**B, **actor}, policies=[policy])
