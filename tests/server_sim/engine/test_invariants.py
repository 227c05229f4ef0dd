import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.generated import job_lists, steps
from tests.support.scenarios import finish_times, run

SLACK = 1e-6

servers = st.fixed_dictionaries(
    {"cores": st.integers(1, 64), "scheduler": st.sampled_from(["linux", "per_user"])}
)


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
