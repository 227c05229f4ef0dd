import pytest

from server_sim import Actor, Server, scaling_curve
from server_sim.scaling import workers_that_fit


def points(server=None, **more):
    actor = Actor(name="A", work=3200, workers=25, **more)
    return {point.workers: point for point in scaling_curve(server or Server(cores=32), actor)}


def test_from_25_to_32_workers_saves_21_875_percent_and_more_saves_nothing():
    found = points()
    assert 1 - found[32].ticks / found[25].ticks == pytest.approx(0.21875)
    assert (found[1].gain, found[32].gain) == pytest.approx((0.5, 0))


def test_overhead_gives_a_best_number_of_workers():
    found = points(overhead=8)
    assert min(found.values(), key=lambda point: point.ticks).workers == (3200 / 8) ** 0.5


def test_memory_sets_a_limit():
    server = Server(cores=64, memory_gb=80, when_memory_is_full="refuse")
    memory = {"worker_memory_gb": 2, "product_memory_gb": 4}
    assert workers_that_fit(server, Actor(name="A", work=1, workers=1, **memory)) == 38
    found = points(server, **memory)
    assert (found[38].memory_gb, found[38].gain, found[39].ticks) == (80, None, None)
