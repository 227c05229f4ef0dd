"""One model and its baselines, all on the same fresh arrivals."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from server_sim.engine.arrays import Floats
from server_sim.i18n import phrase as _
from server_sim.io.tables.options import ReadOptions
from server_sim.labs.clasp.arrivals import Arrivals, read_arrivals
from server_sim.labs.clasp.baselines import baseline_policies
from server_sim.labs.clasp.dynamics import arrivals_at
from server_sim.labs.clasp.model import Model, SpeedPolicy
from server_sim.labs.clasp.optimum import least_power
from server_sim.labs.clasp.rollouts import Rollouts, roll_out
from server_sim.labs.lab import File, reading_of
from server_sim.labs.outcome import (
    Curve,
    Outcome,
    Row,
    Seed,
    Watch,
    seeded_rng,
    unwatched,
    with_interval,
)
from server_sim.labs.shipped_files import shipped_model
from server_sim.progress import part
from server_sim.schema import About, Number, Schema, WholeNumber
from server_sim.traces import Log

LOADS = (1.5, 2.0, 2.5, 3.0, 3.5)
JUMPS, STEPS_BETWEEN_JUMPS, WINDOW, JUMPING_ROLLOUTS = (2.0, 3.2, 1.5, 4.3, 2.5), 3000, 100, 200
SHOWN_OVER_TIME = ("clasp", "dual_ascent", "fixed_0.25", "fixed_0.6")
# How near the target it must be, as a share of it, to have recovered.
NEAR = 0.2
TRACE_POINTS = 30

MEASURES = {
    "setting": "The load; all for the mean over the loads; jumps; trace for your own arrivals; "
    "or a condition for the controllers",
    "violation_rate": "The jobs dropped over those that arrived",
    "worst_violation_rate": "The same in the seed, or for all the load, where it was highest",
    "power": "The mean power; full speed is 1",
    "over_optimum": "The power over the least that keeps the promise, less 1",
    "over_clasp": "The power over CLASP's on the same arrivals, less 1",
    "recovery_steps": "The mean steps from a jump until the rate is within a fifth of the target",
    "tracking_error": "The mean distance of a run's rate from the target, over 300 steps at a time",
    "error_over_dual_ascent": "The tracking_error over that of dual_ascent on the same arrivals",
    "power_over_dual_ascent": "The power over that of dual_ascent on the same arrivals",
    "integral_gain": "The gain that tuning chose for the summed error",
    "proportional_gain": "The gain that tuning chose for the recent error",
    "derivative_gain": "The gain that tuning chose for the change in that error",
}


class Evaluation(Schema):
    """The settings for comparing CLASP with its baselines.

    Attributes:
        seed: The seed of the random draws.
        steps: The steps to simulate at each load.
        seeds: How many seeds to average over.
        trace_load: The mean jobs in a step of your own arrivals, which sets the step's length.
        reading: How to read a file whose columns or dates are unclear.
    """

    seed: Seed = 0
    steps: Annotated[WholeNumber, Field(ge=1000, le=1_000_000), About(_("Steps at each load"))] = (
        200_000
    )
    seeds: Annotated[WholeNumber, Field(ge=2, le=30), About(_("Seeds to average"))] = 10
    trace_load: Annotated[
        Number,
        Field(ge=0.5, le=4),
        About(_("Load of your own arrivals"), _("The mean jobs in a step, which sets its length.")),
    ] = 2.5
    reading: ReadOptions = ReadOptions()


class Trace(BaseModel):
    arrivals: int
    steps: int
    seconds_in_a_step: float
    too_many: int
    unreadable: int


class Evaluated(Outcome):
    target: float
    steps: int
    seeds: int
    trace: Trace | None = None


def evaluate(
    evaluation: Evaluation | None = None,
    watch: Watch = unwatched,
    model: Model | None = None,
    input: File | Log | None = None,
) -> Evaluated:
    """Compares a model with the baselines and the optimum, on fresh arrivals.

    Args:
        evaluation: The settings.
        watch: Called with the fraction done, and a function for the outcome so far or None.
        model: A trained model. By default, the shipped one.
        input: Real arrivals to test on too: a `traces.Log`, or a log or table open for bytes.

    Returns:
        Each method's power and dropped jobs, at each load.
    """
    asked, model = evaluation or Evaluation(), model or shipped_model("clasp", Model)
    with reading_of("input"):
        trace = read_arrivals(input, asked.trace_load, asked.reading) if input else None
    found, target = (
        Evaluated(target=model.target, steps=asked.steps, seeds=asked.seeds),
        model.target,
    )

    def progress(fraction: float) -> None:
        watch(fraction, None)

    policies = baseline_policies(model, np.array(LOADS), asked.seed, part(progress, 0, 0.6))
    rolled_out: dict[str, list[Rollouts]] = {method: [] for method in policies}
    for at, load in enumerate(LOADS):
        progress(0.6 + 0.3 * at / len(LOADS))
        draws = (seeded_rng("test", asked.seed, at, each) for each in range(asked.seeds))
        arrivals = [arrivals_at([load], asked.steps, rng) for rng in draws]
        for method, policy in policies.items():
            rolled_out[method].append(roll_out(policy, target, arrivals))
    found.results += _at_steady_loads(rolled_out, target)
    _add_jumps(found, policies, asked.seed)
    if trace:
        _add_trace(found, policies, trace)
    return Evaluated.model_validate(dict(found))


def _at_steady_loads(rolled_out: dict[str, list[Rollouts]], target: float) -> Iterator[Row]:
    least = np.array([least_power(load, target) or np.nan for load in LOADS])
    own = np.array([each.power[:, 0] for each in rolled_out["clasp"]])

    def row(rates: Floats, powers: Floats, of_clasp: Floats, optimum: float) -> Row:
        return {
            **with_interval("violation_rate", rates),
            **with_interval("power", powers),
            **({} if np.isnan(optimum) else with_interval("over_optimum", powers / optimum - 1)),
            **with_interval("over_clasp", powers / of_clasp - 1),
        }

    for method, by_load in rolled_out.items():
        rates = np.array([each.rate_of_each for each in by_load])
        powers = np.array([each.power[:, 0] for each in by_load])
        for at, load in enumerate(LOADS):
            which = {"method": method, "setting": load, "worst_violation_rate": rates[at].max()}
            yield which | row(rates[at], powers[at], own[at], least[at])
        which = {"method": method, "setting": "all", "worst_violation_rate": rates.mean(1).max()}
        yield which | row(rates.mean(0), powers.mean(0), own.mean(0), least.mean())
    for setting, power in (*zip(LOADS, least, strict=True), ("all", least.mean())):
        if not np.isnan(power):
            yield {
                "method": "optimum",
                "setting": setting,
                "violation_rate": target,
                "power": power,
            }


def _add_jumps(found: Evaluated, policies: dict[str, SpeedPolicy], seed: int) -> None:
    rng, target = seeded_rng("test", seed), found.target
    arrivals = [arrivals_at(JUMPS, STEPS_BETWEEN_JUMPS, rng) for _each in range(JUMPING_ROLLOUTS)]
    steps = np.arange(WINDOW, len(JUMPS) * STEPS_BETWEEN_JUMPS + 1, WINDOW)
    uncapped = {
        f"{method}_uncapped": policies[method]._replace(highest_price=np.inf)
        for method in ("clasp", "dual_ascent")
    }
    for method, policy in ({each: policies[each] for each in SHOWN_OVER_TIME} | uncapped).items():
        rolled_out = roll_out(policy, target, arrivals, WINDOW)
        phases = zip(JUMPS[1:], rolled_out.rate_over_time.reshape(len(JUMPS), -1)[1:], strict=True)
        near = [
            abs(rates - target) <= NEAR * target for at, rates in phases if least_power(at, target)
        ]
        recovers = near and all(each.any() for each in near)
        recovery = WINDOW * np.mean([each.argmax() + 1 for each in near]) if recovers else None
        found.results.append(_whole(method, "jumps", rolled_out) | {"recovery_steps": recovery})
        if method in (*SHOWN_OVER_TIME, "clasp_uncapped"):
            found.curves += _over_time("jumps", method, steps, rolled_out)


def _add_trace(found: Evaluated, policies: dict[str, SpeedPolicy], trace: Arrivals) -> None:
    steps = len(trace.counts)
    found.trace = Trace(
        arrivals=int(trace.counts.sum()) + trace.too_many,
        steps=steps,
        seconds_in_a_step=trace.seconds_in_a_step,
        too_many=trace.too_many,
        unreadable=trace.unreadable,
    )
    window = steps // TRACE_POINTS
    ends = np.arange(window, steps + 1, window)
    for method, policy in policies.items():
        found.results.append(
            _whole(method, "trace", roll_out(policy, found.target, [trace.counts]))
        )
        if method in SHOWN_OVER_TIME:
            rolled_out = roll_out(policy, found.target, [trace.counts], window)
            found.curves += _over_time("trace", method, ends, rolled_out)


def _whole(method: str, setting: str, rolled_out: Rollouts) -> Row:
    figures = {"violation_rate": rolled_out.rate_of_each.mean(), "power": rolled_out.power.mean()}
    return {"method": method, "setting": setting, **figures}


def _over_time(setting: str, method: str, steps: object, rolled_out: Rollouts) -> list[Curve]:
    series = {
        "rate": rolled_out.rate_over_time,
        "price": rolled_out.price.mean(0),
        "power": rolled_out.power.mean(0),
    }
    if method == "clasp":
        series["load"] = rolled_out.arrived.mean(0)
    return [
        Curve.of(f"{setting}_{name}", method, np.asarray(steps), y) for name, y in series.items()
    ]
