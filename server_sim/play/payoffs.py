"""What a lesson gives points for."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from server_sim.engine.spec import Fraction, Workers
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import About, Keyword, Listed, Number, Schema, at_most
from server_sim.schema.exact_numbers import Exact

MAX_IN_A_TABLE = 8


def _rising(workers: tuple[int, ...]) -> tuple[int, ...]:
    if any(first >= second for first, second in pairwise(workers)):
        raise InputError.because(_("each must be higher than the one before"))
    return workers


_Workers = Annotated[
    tuple[Workers, ...],
    Field(min_length=1, max_length=MAX_IN_A_TABLE),
    Listed,
    AfterValidator(_rising),
]
_Row = Annotated[tuple[Exact, ...], at_most(MAX_IN_A_TABLE)]
_Matrix = Annotated[tuple[_Row, ...], at_most(MAX_IN_A_TABLE)]
_Power = Annotated[Number, Field(ge=0.1, le=10)]


class PayoffMatrix(Schema):
    """Points for each pair of moves, with a row for each of A's. An idle B gets none."""

    rows: Annotated[_Workers, About(_("A’s workers"), _("With spaces between."))]
    columns: Annotated[_Workers, About(_("B’s workers"), _("With spaces between."))]
    heavy: _Matrix
    light: _Matrix

    @model_validator(mode="after")
    def _is_filled(self) -> Self:
        for key, matrix in (("heavy", self.heavy), ("light", self.light)):
            if [len(row) for row in matrix] != [len(self.columns)] * len(self.rows):
                cause = _(
                    "needs %(rows)s rows of %(columns)s numbers",
                    rows=len(self.rows),
                    columns=len(self.columns),
                )
                raise InputError.because(cause, key)
        return self


class Payoffs(Schema):
    """A `table` takes the place of the engine, the menus and all but the charge."""

    scored_on: Annotated[
        Literal["work", "finish_time"],
        Keyword,
        About(
            _("Points are for"),
            choices={"work": _("The work done in a round"), "finish_time": _("Finishing early")},
        ),
    ] = "work"
    full_points: Annotated[
        Number, Field(ge=0.1, le=1000), About(_("Full points"), _("What a whole job gives."))
    ] = 10.0
    heavy_power: Annotated[
        _Power, About(_("A’s power"), _("Below 1, each extra bit of work is worth less."))
    ] = 0.5
    light_power: Annotated[
        _Power, About(_("B’s power"), _("Above 1, half a job is worth less than half."))
    ] = 3.0
    charge: Annotated[
        Number,
        Field(ge=0, le=1000),
        About(_("Charge per worker"), _("The points that a user pays for each one that runs.")),
    ] = 0.0
    overrun_chance: Annotated[
        Fraction,
        About(
            _("Risk of an exact request"),
            _("The share of the points that it loses. Twice the request has half the risk."),
        ),
    ] = 0.0
    table: PayoffMatrix | None = None
