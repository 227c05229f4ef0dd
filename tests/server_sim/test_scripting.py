"""What someone in a notebook tries first."""

import numpy as np
import pytest

from server_sim import InputError, Scenario, simulate, sweep
from server_sim.policies import CoreCap, FairShare
from server_sim.theory import Game, ServerGame, equilibria, rank_policies, run_tournament, solve
from tests.support.scenarios import job

SCENARIO = {"server": {"cores": 32}, "actors": [job("A", 3200, 96), job("B", 320, 16)]}
COMMONS = {"scenario": SCENARIO, "heavy_workers": [16, 96], "heavy_nice": [0]}


def test_plain_data_does_as_well_as_the_class_and_anything_else_is_named():
    assert simulate(SCENARIO) == simulate(Scenario.parse(SCENARIO))
    assert solve(ServerGame.parse(COMMONS)) == solve({"commons": COMMONS})
    with pytest.raises(TypeError, match="expected a Scenario or a dict, not str"):
        simulate("scenario.yaml")


def test_numpys_arrays_and_whole_numbers_are_read():
    matrix = np.array([[3, 0], [5, 1]])
    as_lists = Game.parse({"A": matrix.tolist(), "B": matrix.T.tolist()})
    assert equilibria({"A": matrix, "B": [list(row) for row in matrix.T]}) == equilibria(as_lists)
    axis = {"parameter": "server.cores", "values": np.arange(8, 10)}
    rows = sweep({"scenario": SCENARIO, "axes": [axis]}).rows()
    assert [(row["server.cores"], row["duration"]) for row in rows] == [
        (cores, pytest.approx(3520 / cores)) for cores in (8, 9)
    ]


@pytest.mark.parametrize("written", ["A.workers", "actors.A.workers", "actors[A].workers"])
def test_an_axis_that_names_an_actor_is_told_that_actors_place(written):
    with pytest.raises(InputError, match=r"did you mean “actors\[0\].workers”"):
        sweep({"scenario": SCENARIO, "axes": [{"parameter": written, "values": [1]}]})


def test_a_chance_of_need_that_would_be_ignored_is_refused():
    with pytest.raises(InputError, match=r"give commons\.need_chance"):
        solve({"commons": COMMONS, "need_chance": 0.1})


def test_a_candidate_can_be_a_policy_or_a_list():
    candidates = [FairShare(), [CoreCap(cores=8), {"kind": "fair_share"}]]
    advice = rank_policies(
        {"commons": COMMONS, "candidates": candidates, "with_usual_levers": False}
    )
    assert {row["policies"] for row in advice.rows()} == {
        "no policy",
        "fair_share",
        "core_cap + fair_share",
    }
    assert [row["LA"] for row in advice.rows()] == [each.score for each in advice.ranking]
    assert len(repr(advice)) < 200


def test_a_tournament_takes_only_the_bots_that_are_named():
    plan = {"commons": COMMONS, "rounds": 2, "repeats": 2, "bots": ["grim", "bluffer"]}
    seated = {(row["role"], row["bot"]) for row in run_tournament(plan).rows()}
    assert seated == {("A", "grim"), ("B", "grim"), ("B", "bluffer")}
    with pytest.raises(InputError, match="both A and B"):
        run_tournament(plan | {"bots": ["bluffer"]})
