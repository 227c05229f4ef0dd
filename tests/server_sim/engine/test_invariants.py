import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import Scheduler, Status, WhenMemoryIsFull
from tests.support.scenarios import finish_times, run

SLACK = 1e-6

servers = st.fixed_dictionaries(
    {"cores": st.integers(1, 64), "scheduler": st.sampled_from(["linux", "per_user"])}
)


def job_lists(**more):
    fields = {
        "work": st.floats(0.5, 5000),
        "workers": st.integers(1, 200),
        "nice": st.integers(-20, 19),
        "start": st.just(0) | st.floats(0, 100),
        "user": st.sampled_from([None, "ann", "bob"]),
        **more,
    }
    return st.lists(st.fixed_dictionaries(fields), min_size=1, max_size=6).map(
        lambda jobs: [{"name": f"job{number}", **each} for number, each in enumerate(jobs)]
    )


def steps(result):
    timeline = result.timeline
    for index, (start, end) in enumerate(pairwise(timeline.edges)):
        yield start, end, {band.name: band.cores[index] for band in timeline.bands}


@given(servers, job_lists())
def test_nobody_gets_more_than_exists_or_than_its_workers(server, jobs):
    for _start, _end, cores in steps(run(*jobs, **server)):
        assert sum(cores.values()) <= server["cores"] + SLACK
        assert all(0 <= cores[job["name"]] <= job["workers"] + SLACK for job in jobs)


@given(servers, job_lists())
def test_no_core_idles_while_work_waits(server, jobs):
    result = run(*jobs, **server)
    ends = finish_times(result)
    for start, _end, cores in steps(result):
        wanted = sum(job["workers"] for job in jobs if job["start"] <= start < ends[job["name"]])
        assert sum(cores.values()) == pytest.approx(min(wanted, server["cores"]))
    assert result.idle_while_wanted == pytest.approx(0, abs=SLACK)


@given(servers, job_lists())
def test_work_is_conserved(server, jobs):
    found = list(steps(run(*jobs, **server)))
    for job in jobs:
        done = sum((end - start) * cores[job["name"]] for start, end, cores in found)
        assert done == pytest.approx(job["work"])


@given(servers, job_lists(), st.randoms(use_true_random=False))
def test_the_order_of_actors_is_irrelevant(server, jobs, random):
    shuffled = random.sample(jobs, len(jobs))
    assert finish_times(run(*shuffled, **server)) == pytest.approx(
        finish_times(run(*jobs, **server))
    )


@given(servers, job_lists(start=st.just(0)), st.integers(1, 39))
def test_a_higher_nice_never_raises_ones_own_share(server, jobs, by):
    nicer = [{**jobs[0], "nice": min(19, jobs[0]["nice"] + by)}, *jobs[1:]]
    before, after = (run(*each, **server).timeline.bands[0].cores[0] for each in (jobs, nicer))
    assert after <= before + SLACK


@given(
    st.sampled_from(Scheduler),
    st.sampled_from(WhenMemoryIsFull),
    job_lists(
        worker_memory_gb=st.floats(0, 2),
        product_memory_gb=st.floats(0, 60),
        serial_fraction=st.floats(0, 1),
        overhead=st.floats(0, 2),
    ),
    st.lists(
        st.sampled_from(
            [
                {"kind": "forced_nice", "nice": 10},
                {"kind": "process_cap", "workers": 5},
                {"kind": "reservation", "cores": 16},
            ]
        ),
        max_size=2,
    ),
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
