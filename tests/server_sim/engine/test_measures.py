"""Speed-up, cost and fairness."""

import numpy as np
import pytest

from tests.support.scenarios import finish_times, job, run


def test_going_from_25_to_32_workers_saves_21_875_percent():
    slow, fast = (run(job("A", 3200, workers)).duration for workers in (25, 32))
    assert 1 - fast / slow == pytest.approx(0.21875)


def test_a_serial_fraction_follows_amdahls_law():
    assert run(job("A", 1000, 10, serial_fraction=0.2)).duration == pytest.approx(200 + 80)


def test_a_vanishing_serial_fraction_counts_as_none():
    assert run(job("A", 1000, 10, serial_fraction=1e-320)).duration == pytest.approx(100)


def test_workers_give_their_cores_back_during_the_serial_part():
    result = run(job("A", 1000, 32, serial_fraction=0.5), job("B", 310, 31))
    assert result.actor("B").finished_at == pytest.approx(10)


def test_each_extra_worker_costs_its_overhead():
    assert run(job("A", 1000, 10, overhead=1)).duration == pytest.approx(1000 / 10 + 9)


def test_cost_is_fixed_plus_ticks_plus_policies():
    result = run(
        job("A", 6400, 32),
        fixed_cost=7,
        cost_per_tick=2,
        cost_changes=[{"at": 150, "cost_per_tick": 10}],
        policies=[{"kind": "forced_nice", "price": 0.5}],
    )
    assert result.cost == pytest.approx(7 + 150 * 2 + 50 * 10 + 2 * 0.5)


def test_slowdown_fairness_and_utilisation():
    result = run(job("A", 3200, 32), job("B", 320, 32, start=50))
    assert [actor.slowdown for actor in result.actors] == pytest.approx([1.1, 2])
    speeds = np.array([1 / 1.1, 1 / 2])
    assert result.jain_index == pytest.approx(speeds.sum() ** 2 / (2 * (speeds**2).sum()))
    assert result.utilisation == pytest.approx(1)


def test_a_run_with_a_set_length_reports_the_fraction_done():
    result = run(job("A", 3200, 8), ticks=100)
    assert finish_times(result) == {"A": None}
    assert result.actor("A").fraction_done == pytest.approx(0.25)


def test_a_thinned_chart_keeps_the_work_and_the_peak_of_memory():
    jobs = [job(f"J{n}", 5 + n % 7, 3, start=n / 2, worker_memory_gb=n % 11) for n in range(600)]
    result = run(*jobs)
    chart = result.chart().timeline
    assert len(chart.edges) <= 401 < len(result.timeline.edges)
    work = sum(np.diff(chart.edges) @ band.cores for band in chart.bands)
    assert work == pytest.approx(sum(each["work"] for each in jobs))
    memory = np.sum([band.memory_to_gb for band in chart.bands], axis=0)
    assert memory.max() == pytest.approx(result.peak_memory_gb)
