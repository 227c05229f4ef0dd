import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import InputError, Scenario, Scheduler, Status, WhenMemoryIsFull
from server_sim.policies import policy_kinds
from tests.support.generated import job_lists, steps
from tests.support.scenarios import essay, finish_times, run

SLACK = 1e-6
CAPS = {"core_cap": 11, "cap_with_requests": 13, "escalating_penalty": 14, "process_cap": 12}

jobs_with_memory = job_lists(
    worker_memory_gb=st.floats(0, 2),
    product_memory_gb=st.floats(0, 30),
    serial_fraction=st.floats(0, 1),
    overhead=st.floats(0, 2),
    role=st.sampled_from(["A", "B"]),
)
# A batch queue refuses some of these, and has its own tests.
SHARING = [kind for kind in policy_kinds() if kind != "batch_queue"]
policy_lists = st.lists(st.sampled_from(SHARING), unique=True).map(
    lambda kinds: [example_of(kind) for kind in kinds]
)


def example_of(kind):
    policy = {"kind": kind, **policy_kinds()[kind].example}
    if kind in CAPS:
        return policy | {
            "applies_to": None,
            "workers" if "process" in kind else "cores": CAPS[kind],
        }
    return policy


def sums_by_user(jobs, values):
    sums = {}
    for job in jobs:
        user = job["user"] or job["name"]
        sums[user] = sums.get(user, 0) + values[job["name"]]
    return sums.values()


@given(
    st.sampled_from(Scheduler), st.sampled_from(WhenMemoryIsFull), jobs_with_memory, policy_lists
)
def test_every_run_ends_and_accounts_for_every_job(scheduler, when_full, jobs, policies):
    result = run(
        *jobs, policies=policies, scheduler=scheduler, memory_gb=100, when_memory_is_full=when_full
    )
    assert math.isfinite(result.duration + result.cost + result.peak_memory_gb)
    assert 0 < result.jain_index <= 1 + SLACK
    for actor in result.actors:
        assert actor.status != Status.OUT_OF_TIME
        assert (actor.finished_at is not None) == (actor.status == Status.FINISHED)
    if when_full == WhenMemoryIsFull.REFUSE:
        assert result.peak_memory_gb <= 100 + SLACK


@given(jobs_with_memory, policy_lists)
def test_no_user_passes_any_cap(jobs, policies):
    kinds = {policy["kind"] for policy in policies}
    result = run(*jobs, policies=policies)
    most = min((CAPS[kind] for kind in kinds & CAPS.keys()), default=math.inf)
    for index, (_start, _end, cores) in enumerate(steps(result)):
        assert sum(cores.values()) <= result.timeline.cores + SLACK
        assert max(sums_by_user(jobs, cores)) <= most + SLACK
        memory = {band.name: band.memory_to_gb[index] for band in result.timeline.bands}
        assert "memory_cap" not in kinds or max(sums_by_user(jobs, memory)) <= 32 + SLACK


@given(jobs_with_memory, policy_lists)
def test_the_order_of_policies_is_irrelevant(jobs, policies):
    one_way, the_other = (finish_times(run(*jobs, policies=p)) for p in (policies, policies[::-1]))
    assert one_way == pytest.approx(the_other)


@pytest.mark.parametrize(
    ("heavy", "policies", "message"),
    [
        ({"shuts_down": True}, [], "needs the policy “Right to shut down”"),
        ({"on_demand": True}, [], "needs the policy “On-demand server”"),
        ({"asks_for_more": True}, [], "needs the policy “Cap with requests”"),
        ({}, [{"kind": "forced_nice", "applies_to": "bobb"}], "no actor has the user or role"),
        ({}, [{"kind": "reservation", "cores": 33}], "33 cores are reserved"),
        ({}, [{"kind": "more_capacity", "cores": -32}], "would be sold"),
        ({}, [{"kind": "fair_share", "applies_to": "A"}], "changes the whole server"),
        ({}, [{"kind": "on_demand", "cores": 8}] * 2, "already applies to the same users"),
        ({}, [{"kind": "escalating_penalty", "cores": 8, "tiers": "0,5 0,8"}], "must be lower"),
        ({}, [{"kind": "proces_cap"}], "did you mean “process_cap”"),
    ],
)
def test_contradictions_are_named(heavy, policies, message):
    with pytest.raises(InputError, match=message):
        Scenario.parse(essay(*policies, heavy=heavy))


@pytest.mark.parametrize(
    ("policies", "message"),
    [
        ([{"kind": "core_cap", "cores": 32}], "caps nobody"),
        ([{"kind": "forced_nice"}, {"kind": "fair_share"}], "nice"),
        ([{"kind": "reservation", "cores": 16}, {"kind": "core_cap", "cores": 8}], "only 8"),
        ([{"kind": "more_capacity", "memory_gb": 8}], "has no limit"),
        ([{"kind": "on_demand", "cores": 8}], "No job uses this right"),
    ],
)
def test_a_policy_that_defeats_its_purpose_gets_a_caution(policies, message):
    [caution] = Scenario.parse(essay(*policies)).cautions()
    assert caution.place == ("policies", 0)
    assert message in caution.render()
