import random
import subprocess
import sys
from types import ModuleType

import numba
import pytest

from server_sim import InputError, Scenario, jit
from server_sim.engine import machine
from server_sim.simulation import Simulation
from tests.support.random_scenarios import random_queued_scenario, random_scenario


def two_rounds(scenario):
    first = Simulation(scenario)
    results = [first.result(), first.penalties()]
    second = Simulation(scenario, first.penalties())
    return [*results, second.result(), second.penalties()]


@pytest.mark.parametrize("draw", [random_scenario, random_queued_scenario])
def test_the_compiled_loop_gives_exactly_what_plain_python_does(draw, monkeypatch):
    for seed in range(100):
        try:
            scenario = Scenario.parse(draw(random.Random(seed)))
        except InputError:
            continue
        with monkeypatch.context() as patched:
            patched.setattr(machine, "MAX_PLAIN_JOBS", -1)
            compiled = two_rounds(scenario)
        assert compiled == two_rounds(scenario), seed


def test_only_a_large_scenario_imports_numba():
    script = """
import sys
from server_sim import simulate
for count in (200, 201):
    jobs = [{"name": n, "work": 9, "workers": 1, "start": 9 * n} for n in range(count)]
    simulate({"server": {"cores": 4}, "actors": jobs, "policies": [{"kind": "batch_queue"}]})
    print("numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False", b"True"]


def uncompiled():
    """A module of three functions, and a call that has yet to compile them."""
    module = ModuleType("fresh")
    exec(
        "def one(): return 1\ndef other(): return 1\ndef two(): return one() + other()",
        vars(module),
    )
    jit.offer_to_compiled_code(module)
    two = module.two
    return module, numba.njit(lambda: two())


def test_the_compiler_reports_its_progress_and_only_the_first_time():
    (module, call), seen = uncompiled(), []
    with jit.reporting_compilation([module], seen.append):
        assert call() == 2
    assert (seen[0], seen[-1] > 0, seen) == (0, True, sorted(seen))
    with jit.reporting_compilation([module], pytest.fail):
        assert call() == 2


def test_a_run_can_be_cancelled_while_it_compiles_and_the_next_one_works():
    module, call = uncompiled()

    def cancel(fraction):
        if fraction:
            raise TimeoutError

    with pytest.raises(TimeoutError), jit.reporting_compilation([module], cancel):
        call()
    assert call() == 2
