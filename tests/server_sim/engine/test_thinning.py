import random
from itertools import pairwise

import pytest

from server_sim.results import MAX_CHART_STEPS
from tests.support.scenarios import job, run


def totals(timeline, series):
    return [sum(step) for step in zip(*(getattr(b, series) for b in timeline.bands), strict=True)]


def work_in(timeline):
    steps = zip(pairwise(timeline.edges), totals(timeline, "cores"), strict=True)
    return sum((end - start) * cores for (start, end), cores in steps)


@pytest.mark.parametrize("seed", range(3))
def test_a_thinned_chart_keeps_a_brief_peak_and_all_the_work(seed):
    rng = random.Random(seed)
    jobs = [job(f"J{n}", 5, 1, start=rng.uniform(0, 1e4), worker_memory_gb=1) for n in range(600)]
    spike = job("spike", 0.01, 500, start=rng.uniform(0, 1e4), worker_memory_gb=1)
    result = run(*jobs, spike, cores=64)
    whole, thin = result.timeline, result.chart().timeline
    assert len(thin.edges) - 1 <= MAX_CHART_STEPS < len(whole.edges) / 2
    assert max(totals(thin, "memory_to_gb")) == pytest.approx(result.peak_memory_gb)
    assert max(totals(thin, "cores")) == pytest.approx(64)
    assert work_in(thin) == pytest.approx(work_in(whole))
    assert totals(thin, "work_left_to")[-1] == pytest.approx(0, abs=1e-6)
