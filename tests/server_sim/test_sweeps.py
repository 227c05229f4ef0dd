import pytest

from server_sim import InputError, Scenario, Sweep, simulate, sweep
from tests.support.scenarios import essay

WORKERS = {"parameter": "actors[0].workers", "values": [32, 96]}


def plan(*axes, scenario=None, **more):
    return Sweep.parse({"scenario": scenario or essay(), "axes": axes, **more})


def test_each_point_is_the_simulation_of_its_settings():
    points = sweep(
        plan(WORKERS, {"parameter": "server.scheduler", "values": ["linux", "Per user"]})
    )
    assert {point.values: point.measures["finished_at:B"] for point in points} == pytest.approx(
        {(32, "linux"): 20, (32, "per_user"): 20, (96, "linux"): 40, (96, "per_user"): 20}
    )


@pytest.mark.parametrize(
    ("parameter", "more", "values"),
    [
        ("server.cores", {"start": 1, "stop": 3, "steps": 10}, [1, 2, 3]),
        ("server.cores", {"start": 1, "stop": 8, "steps": 4, "spacing": "ratio"}, [1, 2, 4, 8]),
        ("actors[1].start", {"start": 0, "stop": "0,3", "steps": 4}, [0, 0.1, 0.2, 0.3]),
    ],
)
def test_a_range_gives_values_of_the_parameters_own_kind(parameter, more, values):
    assert plan({"parameter": parameter, **more}).grid() == [values]


def test_seeds_differ_and_each_can_be_run_again_alone():
    scenario = essay(heavy={"work_spread": 0.5}, seed=7)
    points = sweep(plan(scenario=scenario, seeds=3))
    assert len({point.measures["duration"] for point in points}) == 3
    alone = simulate(Scenario.parse(scenario | {"seed": 9}))
    assert (points[2].seed, points[2].measures["duration"]) == (9, alone.duration)


def test_a_contradiction_is_a_gap_with_its_reason():
    held = essay({"kind": "reservation", "cores": 16})
    small, stuck, fine = sweep(
        plan({"parameter": "server.cores", "values": [8, 16, 32]}, scenario=held)
    )
    assert "16 cores are reserved" in small.error
    assert (stuck.measures["duration"], stuck.measures["unfinished"]) == (None, 1)
    assert fine.measures["unfinished"] == 0


@pytest.mark.parametrize(
    ("axes", "more", "message"),
    [
        ([{**WORKERS, "parameter": "actors[0].worker"}], {}, "mean “actors[0].workers”"),
        ([{**WORKERS, "values": [8, -1]}], {}, "axes[0].values: must be at least 1"),
        ([{**WORKERS, "values": [float("nan")]}], {}, "axes[0].values"),
        ([{"parameter": "server.cores", "start": 0, "stop": 8}], {}, "axes[0].start"),
        ([{"parameter": "server.cores", "start": 1, "stop": 1e300}], {}, "axes[0].stop"),
        ([WORKERS, WORKERS], {}, "swept twice"),
        ([WORKERS], {"seeds": 5}, "every seed would give the same"),
        ([{**WORKERS, "values": list(range(1, 100))}], {"seeds": 999}, "the most is 20"),
        ([], {}, "give a parameter"),
    ],
)
def test_a_bad_sweep_is_refused_with_place_and_cause(axes, more, message):
    with pytest.raises(InputError) as raised:
        plan(*axes, **more)
    assert message in str(raised.value)
