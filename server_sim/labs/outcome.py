"""What a lab's run gives: figures only. Words and charts are made from them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field

from server_sim.i18n import phrase as _
from server_sim.schema import About, WholeNumber

Row = dict[str, Any]
Seed = Annotated[WholeNumber, Field(ge=0, le=2**32), About(_("Seed"))]


class Curve(BaseModel):
    figure: str
    method: str
    x: list[float]
    y: list[float | None]

    @classmethod
    def of(cls, figure: str, method: str, x: ArrayLike, y: ArrayLike) -> "Curve":
        def short(values: ArrayLike) -> list[Any]:
            floats = np.asarray(values, float).tolist()
            return [float(f"{each:.5g}") if np.isfinite(each) else None for each in floats]

        return cls(figure=figure, method=method, x=short(x), y=short(y))


class Outcome(BaseModel):
    """The figures that a lab's action gives.

    Attributes:
        results: Rows that each have a `method`, a `setting` and the lab's measures.
        curves: Lines for charts, each with its `figure`, `method`, `x` and `y`.
    """

    version: Literal[1] = 1
    results: list[dict[str, float | int | str | None]] = []
    curves: list[Curve] = []

    def rows(self, **wanted: object) -> list[Row]:
        """Returns the results whose keys have the `wanted` values, or all of them."""
        return [row for row in self.results if all(row.get(k) == v for k, v in wanted.items())]

    def row(self, method: str, setting: object) -> Row:
        """Returns the one result of this `method` at this `setting`."""
        [found] = self.rows(method=method, setting=setting)
        return found

    def curves_of(self, figure: str) -> list[Curve]:
        """Returns the lines of this `figure`."""
        return [curve for curve in self.curves if curve.figure == figure]


# Told the fraction done, and how to make what there is to show so far. It may raise, to stop.
Watch = Callable[[float, Callable[[], Outcome] | None], None]


def unwatched(fraction: float, so_far: Callable[[], Outcome] | None) -> None:
    pass


def seeded_rng(purpose: Literal["train", "select", "test"], *seeds: int) -> np.random.Generator:
    """Streams that differ by purpose, whatever seeds are chosen."""
    return np.random.default_rng([("train", "select", "test").index(purpose), *seeds, len(seeds)])


def with_interval(name: str, samples: Iterable[float]) -> Row:
    """The mean, and its 95% interval by Student's t. Give it differences for a paired one."""
    from scipy.special import stdtrit

    values = np.fromiter(samples, float)
    mean, count = float(values.mean()), len(values)
    half = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5) if count > 1 else None
    low, high = (None, None) if half is None else (mean - half, mean + half)
    return {name: mean, f"{name}_low": low, f"{name}_high": high}


def with_ratio(name: str, own: ArrayLike, other: ArrayLike) -> Row:
    """Of two means over the same draws, with its paired interval by the delta method."""
    above, below = np.asarray(own, float), np.asarray(other, float)
    ratio = above.mean() / below.mean()
    return with_interval(name, ratio + (above - ratio * below) / below.mean())
