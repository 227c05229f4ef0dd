import math

import pytest

from server_sim import Status
from tests.support.scenarios import finish_times, job, run


def on_100_gb(when_full, *jobs):
    return run(*jobs, memory_gb=100, when_memory_is_full=when_full)


def test_warn_marks_the_span_and_slows_nobody():
    result = on_100_gb("warn", job("A", 1000, 10, worker_memory_gb=8, product_memory_gb=40))
    assert finish_times(result) == {"A": 100}
    assert result.peak_memory_gb == pytest.approx(120)
    assert result.over_memory == [pytest.approx((50, 100))]


def test_swap_halves_the_speed_at_125_percent():
    result = on_100_gb("swap", job("A", 1000, 10, worker_memory_gb=12.5))
    assert result.actor("A").finished_at == pytest.approx(200)


def test_swap_slows_further_as_the_product_grows():
    result = on_100_gb("swap", job("A", 1000, 10, worker_memory_gb=10, product_memory_gb=25))
    # The fraction done follows f' = (1 - f/2) / 100.
    assert result.actor("A").finished_at == pytest.approx(200 * math.log(2))


@pytest.mark.parametrize(("worker_gb", "product_gb", "done"), [(15, 0, 0), (10, 100, 0.5)])
def test_swap_that_reaches_150_percent_ends_the_run(worker_gb, product_gb, done):
    hog = job("A", 1000, 10, worker_memory_gb=worker_gb, product_memory_gb=product_gb)
    [actor] = on_100_gb("swap", hog).actors
    assert (actor.status, actor.finished_at) == (Status.STALLED, None)
    assert actor.fraction_done == pytest.approx(done, abs=0.05)


def test_refuse_waits_until_the_job_fits_with_its_product():
    result = on_100_gb(
        "refuse",
        job("A", 1000, 10, worker_memory_gb=5, product_memory_gb=20),
        job("B", 100, 10, worker_memory_gb=1, product_memory_gb=21),
    )
    assert finish_times(result) == pytest.approx({"A": 100, "B": 110})
    assert result.idle_while_wanted == pytest.approx(10 * 100)


def test_refuse_admits_the_earlier_mover_first():
    big = {"worker_memory_gb": 6}
    result = on_100_gb(
        "refuse",
        job("later", 100, 10, start=2, **big),
        job("earlier", 100, 10, start=1, **big),
        job("first", 100, 10, **big),
    )
    assert finish_times(result) == pytest.approx({"first": 10, "earlier": 20, "later": 30})


def test_a_job_that_can_never_fit_says_so_and_holds_up_nobody():
    result = on_100_gb("refuse", job("A", 100, 10, worker_memory_gb=11), job("B", 100, 10))
    assert [actor.status for actor in result.actors] == [Status.NO_MEMORY, Status.FINISHED]


def test_kill_takes_the_largest_job_and_its_work():
    result = on_100_gb(
        "kill",
        job("A", 6400, 32, worker_memory_gb=3),
        job("B", 320, 32, worker_memory_gb=1, start=50),
    )
    assert (result.actor("A").status, result.actor("A").fraction_done) == (Status.KILLED, 0)
    assert result.actor("B").finished_at == pytest.approx(60)


def test_a_finished_job_holds_no_memory():
    result = on_100_gb("warn", job("A", 100, 10, product_memory_gb=50), job("B", 1000, 10))
    assert result.timeline.bands[0].memory_to_gb == pytest.approx([50, 0])
