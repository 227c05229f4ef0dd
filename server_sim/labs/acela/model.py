"""A saved predictor, and its answers. It needs no library beyond NumPy."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.labs.acela.data.tasks import KEYS, Tasks, Texts, groups_in
from server_sim.labs.acela.predictor.boosted_trees import Forest
from server_sim.labs.acela.predictor.conformal import MAX_SHIFT
from server_sim.labs.acela.predictor.features import Encoding, Recent
from server_sim.schema import FirstVersion, Schema

# With fewer, the longest is likely to be outdone, so it is doubled.
ENOUGH_FOR_A_WORST_CASE = 100
WORST_CASE = 0.99
OVERRUNS_COVERED = 0.995
# If jobs overrun their requests by more, those are guesses and no limits.
MAX_OVERRUN_OF_A_LIMIT = 1.5

_Seconds = Annotated[FiniteFloat, Field(gt=0)]


class Fallback(Schema):
    """What is safe with no trees: the request and its usual `overrun`, or the kind's worst case."""

    kind: str = ""
    worst: dict[str, _Seconds] = {}
    worst_of_all: _Seconds
    overrun: Annotated[FiniteFloat, Field(ge=1)] = 1.0
    are_limits: bool = False

    @classmethod
    def of(cls, history: Tasks) -> "Fallback":
        def worst(durations: Floats) -> float:
            is_enough = len(durations) >= ENOUGH_FOR_A_WORST_CASE
            return float(np.quantile(durations, WORST_CASE) if is_enough else 2 * durations.max())

        kind = next((name for name in KEYS if name in history.labels), "")
        groups = groups_in(history.label(kind))
        by_kind = {label: worst(history.duration[own]) for label, own in groups.items()}
        ratios = (history.duration / history.requested)[history.requested > 0]
        overrun = (
            float(np.quantile(ratios, OVERRUNS_COVERED, method="higher")) if len(ratios) else 1
        )
        common = (
            by_kind[label] for label, own in groups.items() if len(own) >= ENOUGH_FOR_A_WORST_CASE
        )
        return cls(
            kind=kind,
            worst=by_kind,
            worst_of_all=max(worst(history.duration), *common, 0),
            overrun=max(overrun, 1),
            are_limits=len(ratios) >= ENOUGH_FOR_A_WORST_CASE and overrun <= MAX_OVERRUN_OF_A_LIMIT,
        )

    def worst_case(self, tasks: Tasks) -> Floats:
        return np.array(
            [self.worst.get(each, self.worst_of_all) for each in tasks.label(self.kind)]
        )

    def bounds(self, tasks: Tasks, strange: Texts) -> tuple[Floats, Floats]:
        """A task that the trees know nothing of gets no less than what is safe."""
        allowed, ceiling = np.floor(tasks.requested * self.overrun) + 1, np.full(len(tasks), np.inf)
        if self.are_limits:
            ceiling = np.fmin(allowed, ceiling)
        safe = np.where(ceiling < np.inf, ceiling, np.fmax(allowed, self.worst_case(tasks)))
        return np.where(strange != "", safe, 0.0), ceiling


@dataclass(frozen=True, eq=False)
class Predictions:
    """`basis` is model, unseen or too_little_data. For unseen, `strange` names the column."""

    seconds: Floats
    basis: list[str]
    strange: Texts

    def note(self, at: int) -> Phrase | None:
        if self.basis[at] == "unseen":
            return _(
                "The history has too little like its “%(column)s”, so this is a worst case.",
                column=self.strange[at],
            )
        is_guessed = self.basis[at] == "too_little_data"
        return (
            _("The history is too short to learn from, so this is a worst case.")
            if is_guessed
            else None
        )


class Model(Schema):
    """A trained predictor of durations. Querying it needs only NumPy.

    Attributes:
        slo: The share of the tasks that are to end within their prediction.
        encoding: How a task's columns become the trees' features.
        fallback: What to predict for a task that is unlike those in the history.
        forest: The boosted trees, or None if the history was too short to learn from.
        recent: How the latest tasks went, which is a feature too.
        shift: What conformal calibration adds to the log of each prediction.
        columns: The `field=heading` pairs that its history was read with.
    """

    version: FirstVersion = 1
    lab: Literal["acela"] = "acela"
    slo: Annotated[float, Field(gt=0, lt=1)]
    encoding: Encoding
    fallback: Fallback
    forest: Forest | None = None
    recent: Recent = {}
    shift: Annotated[float, Field(ge=0, le=MAX_SHIFT)] = 0.0
    columns: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _the_trees_ask_for_what_there_is(self) -> Self:
        if self.forest and max(self.forest.feature, default=0) >= self.encoding.width:
            raise InputError.because(_("is damaged"), "forest")
        return self

    def from_the_trees(self, tasks: Tasks, recent: Floats, shift: float = 0.0) -> Floats:
        """Returns the seconds that the trees give `tasks`, with `recent` and `shift`, unbounded."""
        assert self.forest is not None
        excess = self.forest(self.encoding.features(tasks, recent)) + shift
        return np.asarray(self.encoding.base(tasks) * np.exp(np.minimum(excess, 2 * MAX_SHIFT)))

    def predict(self, tasks: Tasks) -> Predictions:
        """Returns the seconds to allow for each of these `tasks`, and what each is based on."""
        encoding = self.encoding
        if self.forest is None:
            safe = self.fallback.bounds(tasks, everything := np.full(len(tasks), "*", object))[0]
            return Predictions(np.ceil(safe), ["too_little_data"] * len(tasks), everything)
        strange = encoding.strange(tasks, recent := encoding.recent_from(self.recent, tasks))
        seconds = np.clip(
            self.from_the_trees(tasks, recent, self.shift), *self.fallback.bounds(tasks, strange)
        )
        return Predictions(
            np.ceil(seconds), ["unseen" if own else "model" for own in strange], strange
        )
