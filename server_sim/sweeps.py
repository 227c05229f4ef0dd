"""One scenario, run for every combination of one or two parameters and some seeds."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from server_sim.errors import InputError, path_to
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.results import Result
from server_sim.scenario import Scenario
from server_sim.schema import About, FirstVersion, Keyword, Number, Schema, WholeNumber, nearest
from server_sim.simulation import simulate

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_VALUES = 100
MAX_ACTORS = 200
MAX_SIMULATIONS = 20_000
MAX_ACTORS_MEASURED = 8

Value = int | float | str


class Axis(Schema):
    """One parameter that a sweep varies, with either a list of values or a range.

    Attributes:
        parameter: Its place in the scenario, such as `server.cores` or `actors[0].workers`.
        values: The values to try.
        start: The first value of the range.
        stop: The last value of the range.
        steps: How many values the range has.
        spacing: "even" for equal differences, or "ratio" for equal ratios.
    """

    parameter: Annotated[str, Field(max_length=80), About(_("Parameter"))]
    values: Annotated[tuple[Value, ...], Field(max_length=MAX_VALUES)] = ()
    start: Annotated[Number | None, About(_("From"))] = None
    stop: Annotated[Number | None, About(_("To"))] = None
    steps: Annotated[WholeNumber, Field(ge=2, le=MAX_VALUES), About(_("Steps"))] = 10
    spacing: Annotated[
        Literal["even", "ratio"],
        Keyword,
        About(_("Spacing"), choices={"even": _("Even steps"), "ratio": _("Even ratios")}),
    ] = "even"

    @model_validator(mode="after")
    def _has_values_or_a_range(self) -> Self:
        for key, end in (("start", self.start), ("stop", self.stop)):
            if self.values and end is not None:
                raise InputError.because(_("cannot be given along with values"), key)
            if not self.values and end is None:
                raise InputError.because(_("is missing"), key)
            if end is not None and abs(end) > 1e15:
                raise InputError.because(_("is too large"), key)
            if end is not None and self.spacing == "ratio" and end <= 0:
                raise InputError.because(_("must be more than 0 for even ratios"), key)
        return self

    @property
    def place(self) -> tuple[str | int, ...]:
        """The keys and indexes that lead to the parameter."""
        parts = re.findall(r"\w+", self.parameter)
        return tuple(int(part) if part.isdecimal() else part for part in parts)

    def asked_values(self, *, whole: bool) -> list[Value]:
        """Returns the list or the range. With `whole`, a range's values are rounded."""
        if self.start is None or self.stop is None:
            return list(self.values)
        space = np.geomspace if self.spacing == "ratio" else np.linspace
        spaced = space(self.start, self.stop, self.steps).tolist()
        return [round(value) if whole else float(f"{value:.6g}") for value in spaced]


class Sweep(Schema):
    """A plan to simulate one scenario for every combination of up to two parameters.

    Attributes:
        scenario: The scenario to vary.
        axes: The parameters, and their values.
        seeds: How many seeds to run at each combination, counting up from the scenario's own.
    """

    version: FirstVersion = 1
    scenario: Scenario
    axes: Annotated[tuple[Axis, ...], Field(max_length=2)] = ()
    seeds: Annotated[
        WholeNumber,
        Field(ge=1, le=1000),
        About(_("Seeds"), _("How often to repeat each point, if some job varies.")),
    ] = 1

    def grid(self) -> list[list[Value]]:
        """Returns each axis's values, as the scenario reads them and without repeats."""
        return [self._values(index, axis) for index, axis in enumerate(self.axes)]

    def points(self) -> list[tuple[tuple[Value, ...], int]]:
        """Returns the axes' values and the seed of each simulation."""
        seeds = range(self.scenario.seed, self.scenario.seed + self.seeds)
        return list(product(product(*self.grid()), seeds))

    def run(self, values: tuple[Value, ...], seed: int) -> "SweepPoint":
        """Simulates one point, with these `values` for the axes and this `seed`.

        A combination that contradicts itself gives a point with an `error`.
        """
        settings = {axis.place: value for axis, value in zip(self.axes, values, strict=True)}
        try:
            scenario = self._with(settings).model_copy(update={"seed": seed})
        except InputError as error:
            return SweepPoint(values=values, seed=seed, measures={}, error=str(error))
        return SweepPoint(values=values, seed=seed, measures=measures_of(simulate(scenario)))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        actors = self.scenario.actors
        if len(actors) > MAX_ACTORS:
            cause = _("a sweep takes at most %(most)s actors", most=MAX_ACTORS)
            raise InputError.because(cause, "scenario", "actors")
        if len({axis.place for axis in self.axes}) < len(self.axes):
            raise InputError.because(_("is swept twice"), "axes", 1, "parameter")
        if not self.axes and self.seeds == 1:
            raise InputError.because(_("give a parameter to sweep, or several seeds"), "axes")
        count = math.prod(map(len, self.grid())) * self.seeds
        if count > MAX_SIMULATIONS:
            cause = _(
                "makes %(count)s runs; the most is %(most)s", count=count, most=MAX_SIMULATIONS
            )
            raise InputError.because(cause, "seeds")
        varies = any(actor.work_spread or actor.start_spread for actor in actors)
        if self.seeds > 1 and not (varies or any("_spread" in a.parameter for a in self.axes)):
            cause = _("no job’s work or start varies, so every seed would give the same")
            raise InputError.because(cause, "seeds")
        return self

    def _values(self, index: int, axis: Axis) -> list[Value]:
        known = dict(_settings(self.scenario.to_json()))
        if axis.place not in known:
            cause = self._no_setting(axis.parameter, known)
            raise InputError.because(cause, "axes", index, "parameter")
        is_whole = isinstance(known[axis.place], int) or axis.place == ("ticks",)
        values = axis.asked_values(whole=is_whole)
        read = []
        for value in values:
            try:
                scenario = self._with({axis.place: value})
            except InputError as error:
                [problem, *_others] = error.problems
                # A clash with another setting may pass on the other axis, so it is left as a gap.
                if problem.place[: len(axis.place)] == axis.place:
                    key = "values" if axis.values else "start" if value == values[0] else "stop"
                    raise InputError.because(problem.cause, "axes", index, key) from None
                read.append(value)
            else:
                read.append(_at(scenario.to_json(), axis.place))
        return list(dict.fromkeys(read))

    def _no_setting(self, written: str, known: Iterable[tuple[Any, ...]]) -> Phrase:
        paths = {path_to(place): place for place in known}
        # People name an actor, and the nearest index may be another's.
        paths |= {
            f"{self.scenario.actors[place[1]].name}.{place[2]}": place
            for place in known
            if place[0] == "actors"
        }
        words = ".".join(re.findall(r"\w+", written)).removeprefix("actors.")
        if meant := paths.get(words) or paths.get(nearest(written, paths) or ""):
            return _(
                "is not a setting of the scenario; did you mean “%(path)s”?", path=path_to(meant)
            )
        return _("is not a setting of the scenario, such as server.cores or actors[0].workers")

    def _with(self, settings: dict[tuple[str | int, ...], Value]) -> Scenario:
        changed = self.scenario.to_json()
        for place, value in settings.items():
            _at(changed, place[:-1])[place[-1]] = value
        return Scenario.parse(changed)


class SweepPoint(BaseModel):
    """The result of one simulation in a sweep.

    Attributes:
        values: The value of each axis.
        seed: The seed that was used.
        measures: Figures by name, such as `duration`, `cost` and `slowdown:NAME`.
        error: Why the combination could not be simulated. It then has no measures.
    """

    values: tuple[Value, ...]
    seed: int
    measures: dict[str, float | None]
    error: str = ""


class SweepPoints(list[SweepPoint]):
    """The list of `SweepPoint` that `sweep` returns.

    Args:
        axes: The sweep's axes, which name the columns of `rows`.
        points: The results.
    """

    def __init__(self, axes: Sequence[Axis], points: Iterable[SweepPoint]) -> None:
        super().__init__(points)
        self._has_even_ratios = any(each.spacing == "ratio" and each.start for each in axes[:1])
        self.parameters = [axis.parameter for axis in axes]

    def rows(self) -> list[dict[str, Any]]:
        """Returns a flat dict for each point, with its parameters, its seed and its measures."""
        return [
            dict(zip(self.parameters, each.values, strict=True))
            | {"seed": each.seed, **each.measures, "error": each.error}
            for each in self
        ]

    def plot(self, measure: str = "mean_slowdown") -> "Figure":
        """Returns a Plotly figure of this `measure`, over the first parameter.

        It has a line for each value of the second. With several seeds, a point is their mean, and
        its bar is their range.
        """
        from server_sim import plots

        return plots.of_a_sweep(self.rows(), self.parameters, measure, self._has_even_ratios)


def sweep(plan: Sweep | dict[str, Any]) -> SweepPoints:
    """Simulates a scenario for every combination of its axes' values and its seeds.

    Args:
        plan: A `Sweep`, or its dict.

    Returns:
        A point for each simulation. The seed changes fastest, and the first axis slowest.

    Example:
        >>> scenario = {"server": {"cores": 1}, "actors": [{"name": "A", "work": 8, "workers": 4}]}
        >>> axis = {"parameter": "server.cores", "values": [2, 4]}
        >>> [row["duration"] for row in sweep({"scenario": scenario, "axes": [axis]}).rows()]
        [4.0, 2.0]
    """
    plan = Sweep.given(plan)
    return SweepPoints(plan.axes, (plan.run(values, seed) for values, seed in plan.points()))


def measures_of(result: Result) -> dict[str, float | None]:
    """A measure that an unfinished job would flatter is None."""
    slowdowns = [actor.slowdown for actor in result.actors if actor.slowdown is not None]
    unfinished = len(result.actors) - len(slowdowns)
    measures: dict[str, float | None] = {
        "duration": None if result.is_stuck else result.duration,
        "cost": None if result.is_stuck else result.cost,
        "mean_slowdown": None if unfinished else fmean(slowdowns),
        "worst_slowdown": None if unfinished else max(slowdowns),
        "jain_index": None if result.is_stuck else result.jain_index,
        "utilisation": result.utilisation,
        "idle_while_wanted": None if result.is_stuck else result.idle_while_wanted,
        "peak_memory_gb": result.peak_memory_gb,
        "unfinished": unfinished,
    }
    for actor in result.actors[:MAX_ACTORS_MEASURED]:
        measures[f"finished_at:{actor.name}"] = actor.finished_at
        measures[f"slowdown:{actor.name}"] = actor.slowdown
    return measures


def _at(document: Any, place: tuple[str | int, ...]) -> Any:
    for key in place:
        document = document[key]
    return document


def _settings(document: Any, place: tuple[str | int, ...] = ()) -> Iterator[tuple[Any, Any]]:
    if isinstance(document, dict | list):
        for key, value in document.items() if isinstance(document, dict) else enumerate(document):
            if key not in ("version", "name", "kind", "seed"):
                yield from _settings(value, (*place, key))
    elif not isinstance(document, bool):
        yield place, document
