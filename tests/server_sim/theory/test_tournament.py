import numpy as np
import pytest

from server_sim.play.choices import Role
from server_sim.theory import Tournament, run_tournament
from server_sim.theory.tournament import _with_interval, replicator_dynamics
from tests.support.games import commons


def standings(*policies, **changes):
    small = commons(*policies, heavy_workers=[16, 96], heavy_nice=[0], light_workers=[16])
    plan = {"commons": small, "rounds": 6, "repeats": 2, **changes}
    return run_tournament(Tournament.parse(plan))


def scores(found, role):
    return {place.bot: place.score for place in found.places[role]}


def test_a_tournament_follows_from_its_seed():
    assert standings(seed=1) == standings(seed=1) != standings(seed=2)


def test_greed_pays_until_b_can_shut_down():
    unarmed = scores(standings(noise=0), Role.A)
    armed = standings({"kind": "right_to_shut_down", "applies_to": "B"}, noise=0)
    assert unarmed["greedy"] > unarmed["modest"]
    assert scores(armed, Role.A)["greedy"] < scores(armed, Role.A)["modest"]
    greedy = next(place for place in armed.places[Role.A] if place.bot == "greedy")
    assert greedy.against["grim"] == 0
    assert greedy.score == pytest.approx(np.mean(list(greedy.against.values())))


def test_the_interval_is_students():
    assert _with_interval(np.array([1.0, 2, 3])) == pytest.approx((2, -0.4841, 4.4841), abs=1e-4)


def test_defectors_take_over_both_populations_of_a_dilemma():
    first = np.array([[3.0, 0], [5, 1]])
    for shares in replicator_dynamics(first, first.T):
        assert shares[0].tolist() == [0.5, 0.5]
        assert shares.sum(axis=1) == pytest.approx(1)
        assert (np.diff(shares[:, 0]) < 0).all()
        assert shares[-1, 1] > 0.999
