"""A public function takes the dict of each input, as the manual says."""

import inspect
from collections.abc import Callable
from typing import Any, get_args, get_origin, get_type_hints

import server_sim
from server_sim import Actor, Server, bots, lessons, scaling_curve, theory, traces
from server_sim.policies import CoreCap
from server_sim.schema import Schema
from tests.support.games import DILEMMA
from tests.support.logs import TWO_USERS, read


def parts_of(hint):
    within = () if get_origin(hint) is Callable else get_args(hint)
    return [hint, *(part for each in within for part in parts_of(each))]


def test_every_public_function_declares_it():
    modules = (server_sim, bots, lessons, theory, traces)
    public = (getattr(module, name) for module in modules for name in module.__all__)
    strict = [
        (function.__name__, parameter)
        for function in filter(inspect.isfunction, public)
        for parameter, hint in get_type_hints(function).items()
        if parameter != "return" and dict[str, Any] not in parts_of(hint)
        if any(inspect.isclass(each) and issubclass(each, Schema) for each in parts_of(hint))
    ]
    assert strict == []


def test_a_dict_gives_the_same_result():
    lesson = lessons.shipped_lessons()["open-server"]
    standoff = theory.TriggerProblem.parse(
        {"parties": [{"cooperate": 3, "deviate": 5, "punish": 1}]}
    )
    server, log = Server(cores=8), read(TWO_USERS)
    for function, *inputs in [
        (theory.write_nfg, DILEMMA),
        (theory.stability, standoff),
        (lessons.check_claim, lesson),
        (lambda *both: scaling_curve(*both).rows(), server, Actor(name="A", work=8, workers=2)),
        (lambda s, rule: list(traces.replay(log, s, [rule]).finish), server, CoreCap(cores=4)),
        (lambda question: traces.advise(log, question).rows(), traces.AdviceRequest(cores=16)),
    ]:
        assert function(*(each.to_json() for each in inputs)) == function(*inputs)
