import math
import random
from dataclasses import replace

import numpy as np
import pytest

from server_sim import Actor, InputError, Scenario, Server, simulate
from server_sim import policies as p
from server_sim.policies.sets import reshaped
from server_sim.traces import read_log, replay, usage_of
from server_sim.traces.replaying import jobs
from tests.support.logs import PUBLIC_LOGS, log_of, needs_public_logs
from tests.support.random_scenarios import WITH_A_QUEUE

# A replay refuses the policies that give users a move of their own.
NOT_REPLAYED = {"cap_with_requests", "right_to_shut_down"}
# Values that bite on the small random logs. A kind that is not here is tried with its example.
SETTINGS = {
    "forced_nice": [{"applies_to": "A", "nice": 7}],
    "process_cap": [{"workers": 11}],
    "core_cap": [{"cores": 6}],
    "memory_cap": [{"memory_gb": 9}],
    "reservation": [{"applies_to": "B", "cores": 5}, {"applies_to": "u0", "cores": 2}],
    "on_demand": [{"applies_to": "B", "cores": 3}],
    "more_capacity": [{"cores": 4}],
    "overload_penalty": [{"cores": 3}],
    "escalating_penalty": [{"cores": 9, "patience": 13, "lifted_after": 21}],
}
LEVERS = [
    policy(**settings)
    for kind, policy in p.policy_kinds().items()
    if kind not in {*NOT_REPLAYED, "batch_queue"}
    for settings in SETTINGS.get(kind, [policy.example])
]


def random_log(rng):
    def job(number):
        cores = rng.choice([1, 2, 4, 8, 24])
        when, length = (round(rng.uniform(1, most), 4) for most in (500, 60))
        nice, memory = rng.choice([0, 0, 5, -3]), cores * rng.choice([0, 0.5, 2.1])
        return f"u{number % 4}", when, cores, length, nice, memory

    return log_of(map(job, range(30)), "user,submit,cores,runtime,nice,memory_gb")


def in_the_engine(log, server, policies, factor, leaving):
    def actor(job):
        is_heavy = log.is_heavy[log.user[job]]
        return Actor(
            name=str(job),
            user=log.names[log.user[job]],
            role="A" if is_heavy else "B",
            work=log.work[job],
            workers=log.cores[job] * (factor if is_heavy else 1),
            start=log.submit[job],
            nice=int(log.nice[job]),
            worker_memory_gb=log.memory_gb[job] / log.cores[job],
            on_demand=bool(leaving[job] and not is_heavy and LEVERS[7] in policies),
        )

    actors = tuple(map(actor, range(len(log.user))))
    return simulate(Scenario(server=server, actors=actors, policies=policies, period=40))


@pytest.mark.parametrize("seed", range(120))
def test_jobs_that_share_lanes_end_when_they_do_in_a_scenario(seed):
    """Each lever alone, and then in random company."""
    rng = random.Random(seed)
    policies = LEVERS[seed : seed + 1] if seed <= len(LEVERS) else rng.sample(LEVERS, seed % 7)
    log, server, factor = random_log(rng), Server(cores=16, memory_gb=40), rng.choice([1, 4])
    leaving = np.array([rng.random() < 0.4 for _job in log.user])
    ours = replay(log, server, policies, gaming_factor=factor, on_demand=leaving, period=40)
    theirs = in_the_engine(log, server, policies, factor, leaving)
    assert ours.finish.tolist() == pytest.approx([a.finished_at for a in theirs.actors], rel=1e-7)
    assert ours.peak_memory_gb == pytest.approx(theirs.peak_memory_gb)
    has_no_extra_server = not any(policy.count_on_demand_cores() for policy in policies)
    capacity = log.work[~leaving | log.is_heavy[log.user] | has_no_extra_server].sum()
    capacity /= ours.utilisation
    assert ours.idle_while_wanted * capacity == pytest.approx(theirs.idle_while_wanted, abs=1e-4)
    seconds = capacity / reshaped(server, policies).cores
    assert ours.over_memory * seconds == pytest.approx(sum(b - a for a, b in theirs.over_memory))


@pytest.mark.parametrize("seed", range(30))
def test_a_replay_through_a_queue_starts_each_job_when_a_scenario_does(seed):
    rng = random.Random(seed)
    queue = p.BatchQueue(
        backfill=rng.choice(["easy", "none"]),
        order=rng.choice(["arrival", "fair_share", "shortest"]),
        half_life=100,
    )
    others = [each for each in LEVERS if each.kind in WITH_A_QUEUE and each.applies_to != "u0"]
    policies = [queue, *rng.sample(others, seed % 3)]
    log, server = random_log(rng), Server(cores=32, memory_gb=60)
    ours = replay(log, server, policies)
    theirs = in_the_engine(log, server, policies, 1, np.zeros(30, bool))
    waits = [math.inf if each.wait is None else each.wait for each in theirs.actors]
    assert ours.wait.tolist() == pytest.approx(waits)


def test_a_queue_plans_with_the_logged_requests_and_slowdown_is_bounded_at_ten_seconds():
    def through_a_queue(requested):
        rows = [("a", 0, 2, 100, 100), ("b", 1, 4, 50, 50), ("c", 2, 2, 2, requested)]
        log = log_of(rows, "user,submit,cores,runtime,requested_time")
        return replay(log, Server(cores=4), [p.BatchQueue()])

    modest, padded = through_a_queue(60), through_a_queue(600)
    assert (modest.wait.tolist(), padded.wait.tolist()) == ([0, 99, 0], [0, 99, 148])
    assert (modest.bounded_slowdown[2], padded.bounded_slowdown[2]) == (1, 15)


def test_fractional_workers_leave_no_job_waiting_for_ever():
    rng = random.Random(0)
    rows = [(f"u{n % 3}", 20 * n, rng.choice([1, 3, 7, 32]), 60) for n in range(500)]
    policies = [p.BatchQueue(), p.ProcessCap(workers=16)]
    assert np.isfinite(
        replay(log_of(rows), Server(cores=64), policies, gaming_factor=1.1).wait
    ).all()


@pytest.mark.parametrize(("gap", "cores"), [(1, 4096), (0, 64)], ids=["wide cluster", "job array"])
def test_a_queue_does_not_look_at_every_job_at_every_event(gap, cores, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_VISITS", 0.0)
    monkeypatch.setattr(jobs, "MORE_VISITS_FOR_A_JOB", 20)
    log = log_of(("a", gap * n, 3, 1000 + n % 97) for n in range(3000))
    assert np.isfinite(replay(log, Server(cores=cores), [p.BatchQueue()]).finish).all()


@needs_public_logs
@pytest.mark.parametrize(
    ("backfill", "is_exact", "wait", "slowdown"),
    [("easy", False, 6855, 90.8), ("easy", True, 6355, 71.1), ("none", False, 389_901, 7511)],
)
def test_the_kth_log_waits_as_in_an_independent_model(backfill, is_exact, wait, slowdown):
    log = read_log(PUBLIC_LOGS / "kth-sp2-1996.swf")
    log = replace(log, requested_time=log.runtime) if is_exact else log
    ended = replay(log, Server(cores=100), [p.BatchQueue(backfill=backfill)])
    means = ended.wait.mean(), ended.bounded_slowdown.mean()
    assert means == pytest.approx((wait, slowdown), rel=1e-3)


@pytest.mark.parametrize("kind", sorted(NOT_REPLAYED))
def test_a_policy_that_is_not_compared_with_the_engine_is_refused(kind):
    policy = p.policy_kinds()[kind]
    with pytest.raises(InputError, match="cannot be replayed"):
        replay(log_of([("a", 0, 32, 100)]), Server(cores=32), [policy(**policy.example)])


def test_slowdown_is_against_the_logged_run_time():
    log = log_of([("a", 0, 32, 100), ("b", 0, 32, 10)])
    assert replay(log, Server(cores=32)).slowdown.tolist() == pytest.approx([1.1, 2])
    assert replay(log, Server(cores=32), gaming_factor=4).slowdown[1] == pytest.approx(5)
    fair = replay(log, Server(cores=32), [p.FairShare()], gaming_factor=4)
    assert fair.slowdown[1] == pytest.approx(2)


@pytest.mark.parametrize(
    ("work", "heavy"),
    [([5, 3, 2], "a"), ([4, 3, 3], "ab"), ([1, 1, 1, 1], "ab"), ([1, 9], "b"), ([1], "a")],
)
def test_the_heavy_users_are_the_fewest_who_hold_half_the_work(work, heavy):
    log = log_of((name, 0, 1, seconds) for name, seconds in zip("abcd", work, strict=False))
    assert "".join(np.array(log.names)[log.is_heavy]) == heavy


def test_a_backlog_that_keeps_growing_is_overload_and_one_that_is_worked_off_is_not():
    steady = [("a", 100 * n, 8, 90) for n in range(200)]
    assert not replay(log_of(steady), Server(cores=8)).is_overloaded
    assert replay(log_of(steady), Server(cores=6)).is_overloaded
    assert replay(log_of(steady), Server(cores=8), [p.CoreCap(cores=6)]).is_overloaded
    assert not replay(log_of([("b", 0, 8, 2000), *steady]), Server(cores=8)).is_overloaded
    assert replay(log_of([("b", -(10**6), 1, 60), *steady]), Server(cores=6)).is_overloaded
    rush = [("a", 20_000 * (n / 200) ** 0.1, 8, 50) for n in range(200)]
    assert not replay(log_of(rush), Server(cores=8)).is_overloaded
    assert replay(log_of(rush), Server(cores=2)).is_overloaded


def test_a_job_that_cannot_fit_under_a_memory_cap_never_ends():
    log = log_of([("a", 0, 1, 10, 8), ("b", 0, 1, 10, 1)], "user,submit,cores,runtime,memory_gb")
    ended = replay(log, Server(cores=2), [p.MemoryCap(memory_gb=4)])
    assert (ended.finish.tolist(), ended.is_overloaded) == ([math.inf, 10], True)


def test_a_user_called_a_does_not_get_the_heavy_users_rule():
    log = log_of([("big", 0, 4, 100), ("A", 0, 4, 10)])
    ended = replay(log, Server(cores=8), [p.CoreCap(applies_to="A", cores=2)])
    assert ended.slowdown.tolist() == [2, 1]


@pytest.mark.parametrize("policy", [p.RightToShutDown(), p.CapWithRequests(cores=2)])
def test_what_turns_on_a_choice_is_refused(policy):
    with pytest.raises(InputError, match="cannot be replayed"):
        replay(log_of([("a", 0, 1, 1)]), Server(cores=2), [policy])


def test_it_gives_up_when_jobs_pile_up_past_its_limit(monkeypatch):
    monkeypatch.setattr(jobs, "MORE_VISITS_FOR_A_JOB", 0)
    monkeypatch.setattr(jobs, "MAX_VISITS", 100.0)
    with pytest.raises(InputError, match="pile up"):
        replay(log_of((f"u{n}", n, 8, 90) for n in range(50)), Server(cores=1))


def test_usage_by_group_by_user_and_by_hour():
    log = log_of(
        [
            ("big", "2026-03-02 09:00", 8, 7200),
            ("big", "2026-03-02 10:00", 2, 3600),
            ("small", "2026-03-15 23:00", 4, 1800),
        ]
    )
    usage = usage_of(log)
    big, small = usage.users
    assert (big.core_hours, big.typical_cores, big.peak_cores, small.share) == (18, 8, 10, 0.1)
    assert (usage.heavy.cores_when_active, usage.light.active) == (9, 1800 / log.span)
    assert sum(usage.heavy.cores_over_time) * usage.step == pytest.approx(18 * 3600, rel=0.01)
    assert usage.week[0][8:12] == [0, 4, 5, 0]
    assert usage.week[6][23] == pytest.approx(4 * 1800 / 5400, abs=0.01)


@needs_public_logs
def test_the_kth_log_has_its_known_load_and_crowd():
    log = read_log(PUBLIC_LOGS / "kth-sp2-1996.swf")
    ended = replay(log, Server(cores=100))
    running_at_each_arrival = np.arange(1, len(log.user) + 1) - np.searchsorted(
        np.sort(ended.finish), log.submit
    )
    assert round(ended.utilisation, 2) == 0.69
    assert (round(running_at_each_arrival.mean()), ended.most_jobs) == (17, 65)
    assert not ended.is_overloaded
    assert replay(log, Server(cores=64)).is_overloaded
