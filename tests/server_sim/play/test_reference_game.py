"""Self-interested bots reach scores that were computed without this code."""

import pytest

from server_sim.play.bots.behaviours import best
from server_sim.play.choices import Role
from server_sim.play.draws import Draw
from server_sim.play.previews import Previewer
from server_sim.play.rounds import RoundState, play
from server_sim.play.visibility import observe
from tests.support.rules import reference_rules, score_round

DOUBLED = {"work": 6400, "menu": (16, 32, 64, 128, 192)}
TINY_WORKERS = {"worker_gb": 0.01, "menu": (8, 16, 32, 64, 96, 960, 6720)}
LOCKING_OUT = {
    "server": {"when_memory_is_full": "refuse"},
    "worker_gb": 2,
    "menu": (8, 16, 32, 48, 60),
}


@pytest.mark.parametrize(
    ("changes", "levers", "workers", "heavy", "light"),
    [
        ({}, [], 96, 9.258, 0.233),
        (DOUBLED, ["bigger"], 192, 13.587, 0.291),
        ({}, ["nice"], 32, 7.071, 10),
        (TINY_WORKERS, ["nice"], 6720, 9.275, 0.219),
        ({}, ["cap"], 16, 7.071, 10),
        ({}, ["reserve"], 16, 7.071, 10),
        ({}, ["demand"], 32, 10, 10),
        ({}, ["fair"], 32, 7.071, 10),
        (LOCKING_OUT, ["fair"], 60, 10, 0),
        (LOCKING_OUT, ["fair", "memory"], 32, 7.071, 10),
    ],
)
def test_a_round_with_need(changes, levers, workers, heavy, light):
    rules = reference_rules(**changes)
    state = RoundState(1, Draw(need=True, urgency=1, worker_memory_factor=1), frozenset(levers))
    for role in (Role.A, Role.B):
        options = Previewer(rules).options(observe(rules, state, role), None)
        state = play(rules, state, role, best(options).choice)
    scores = score_round(rules, state)[0].scores
    assert state.moves[Role.A].workers == workers
    assert (scores[Role.A], scores[Role.B]) == pytest.approx((heavy, light), abs=5e-4)
