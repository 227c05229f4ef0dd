"""A game in which everyone picks one move."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Name, Schema, at_most, keyword
from server_sim.schema.exact_numbers import Exact

MAX_MOVES = 200
# In the units of `estimated_work`. It lets a game of two be 20×20.
MAX_WORK = 20_000_000_000
MAX_CELLS = 4096
MAX_PLAYERS = 8
MAX_NOTE_LENGTH = 1000
MAX_DIGITS_IN_COMMON = 60

Cell = tuple[int, ...]
Matrix = Sequence[Sequence[Fraction]]
_Note = Annotated[str, Field(max_length=MAX_NOTE_LENGTH, pattern=r"^[^\x00-\x1f]*$")]
_Labels = Annotated[tuple[Name, ...], Field(min_length=1), at_most(MAX_CELLS)]
_Payoffs = Annotated[tuple[Exact, ...], at_most(MAX_PLAYERS)]


def estimated_work(rows: int, columns: int) -> int:
    """The entries of all the tableaux that finding the equilibria can take.

    The polytope that is walked has a dimension for each move of the player with fewer, and a facet
    for each move of either player. McMullen's upper bound theorem gives the most vertices.
    """
    dimension, facets = min(rows, columns), rows + columns
    lower, upper = dimension // 2, (dimension + 1) // 2
    vertices = math.comb(facets - upper, lower) + math.comb(facets - lower - 1, upper - 1)
    return vertices * rows * columns


def check_size(shape: Sequence[int]) -> None:
    if not 2 <= len(shape) <= MAX_PLAYERS:
        raise InputError.because(_("a game has 2 to %(most)s players", most=MAX_PLAYERS))
    if max(shape) > MAX_MOVES or math.prod(shape) > MAX_CELLS:
        cause = _(
            "the game is %(shape)s, and the most is %(moves)s moves each and %(cells)s cells",
            shape="×".join(map(str, shape)),
            moves=MAX_MOVES,
            cells=MAX_CELLS,
        )
        raise InputError.because(cause)
    if len(shape) == 2 and min(shape) and estimated_work(*shape) > MAX_WORK:
        cause = _(
            "the game is %(shape)s, which could take too long to solve. "
            "The largest games that fit include %(examples)s",
            shape="×".join(map(str, shape)),
            examples=", ".join(_largest_near(min(shape))),
        )
        raise InputError.because(cause)


def _largest_near(fewer: int) -> Iterator[str]:
    """The largest square game, and the largest in which one player has `fewer` moves."""
    sizes = range(1, MAX_MOVES + 1)
    square = max(size for size in sizes if estimated_work(size, size) <= MAX_WORK)
    yield f"{square}×{square}"
    if fewer < square:
        yield f"{fewer}×{max(size for size in sizes if estimated_work(fewer, size) <= MAX_WORK)}"


class _Table(Schema):
    """The two-player form of a file. Its keys are read in lower case, like all others."""

    version: FirstVersion = 1
    title: Name | None = None
    note: _Note = ""
    rows: _Labels | None = None
    columns: _Labels | None = None
    a: tuple[tuple[Exact, ...], ...]
    b: tuple[tuple[Exact, ...], ...]

    def as_game(self) -> dict[str, Any]:
        height, width = len(self.a), len(self.a[0]) if self.a else 0
        if not width:
            raise InputError.because(_("must not be empty"), "A")
        lengths: list[tuple[tuple[str | int, ...], Sequence[object] | None, int]] = [
            (("B",), self.b, height),
            *((("A", index), row, width) for index, row in enumerate(self.a)),
            *((("B", index), row, width) for index, row in enumerate(self.b)),
            (("rows",), self.rows, height),
            (("columns",), self.columns, width),
        ]
        for place, entries, wanted in lengths:
            if entries is not None and len(entries) != wanted:
                cause = _("has %(got)s entries, not %(wanted)s", got=len(entries), wanted=wanted)
                raise InputError.because(cause, *place)
        return {
            "title": self.title,
            "note": self.note,
            "moves": [self.rows or numbered(height), self.columns or numbered(width)],
            "payoffs": [
                pair
                for rows in zip(self.a, self.b, strict=True)
                for pair in zip(*rows, strict=True)
            ],
        }


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


class Game(Schema):
    """A game in normal form: each player picks one move.

    `parse` also takes a game of two as matrices `A` and `B`, with optional `rows` and `columns`.

    Attributes:
        title: Its name, if it has one.
        note: A remark on it.
        players: The players' names.
        moves: For each player, the names of their moves.
        payoffs: For each cell, a payoff for each player. The last player's move changes fastest.

    Example:
        >>> Game.parse({"A": [[3, 0], [5, 1]], "B": [[3, 5], [0, 1]]}).shape
        (2, 2)
    """

    version: FirstVersion = 1
    title: Name | None = None
    note: _Note = ""
    players: _Labels = ("A", "B")
    moves: Annotated[tuple[_Labels, ...], at_most(MAX_PLAYERS)]
    payoffs: Annotated[tuple[_Payoffs, ...], Field(max_length=MAX_CELLS)]

    @property
    def shape(self) -> tuple[int, ...]:
        """How many moves each player has."""
        return tuple(map(len, self.moves))

    def cells(self) -> Iterator[Cell]:
        """Returns each combination of moves, as indexes and in the order of `payoffs`."""
        return product(*map(range, self.shape))

    def table(self) -> dict[Cell, tuple[Fraction, ...]]:
        """Returns the payoffs by cell."""
        return dict(zip(self.cells(), self.payoffs, strict=True))

    def matrix(self, player: int) -> Matrix:
        """Returns one `player`'s payoffs in a game of two, with a row for each of their moves."""
        own, width = [cell[player] for cell in self.payoffs], self.shape[1]
        if player == 0:
            return [own[start : start + width] for start in range(0, len(own), width)]
        return [own[column::width] for column in range(width)]

    @classmethod
    def _rewritten(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        given = {keyword(key): value for key, value in data.items()}
        if "payoffs" in given or "moves" in given:
            return data
        for rows in (given.get("a"), given.get("b")):
            if isinstance(rows, list | tuple) and rows:
                check_size(
                    (len(rows), max(len(r) if isinstance(r, list | tuple) else 1 for r in rows))
                )
        try:
            return _Table.parse(data).as_game()
        except InputError as error:
            raise error.renamed({"a": "A", "b": "B"}) from None

    @model_validator(mode="after")
    def _has_a_payoff_for_everyone_everywhere(self) -> Self:
        check_size(self.shape)
        for names in (self.players, *self.moves):
            if repeated := [name for at, name in enumerate(names) if name in names[:at]]:
                raise InputError.because(_("the label “%(name)s” is used twice", name=repeated[0]))
        if len(self.players) != len(self.moves):
            raise InputError.because(_("must have one list for each player"), "moves")
        if len(self.payoffs) != math.prod(self.shape):
            raise InputError.because(_("must have one entry for each cell"), "payoffs")
        for index, cell in enumerate(self.payoffs):
            if len(cell) != len(self.players):
                raise InputError.because(_("must have a number for each player"), "payoffs", index)
        common = 1
        for denominator in {payoff.denominator for cell in self.payoffs for payoff in cell}:
            if (common := math.lcm(common, denominator)) > 10**MAX_DIGITS_IN_COMMON:
                raise InputError.because(_("the fractions are too fine; round them to decimals"))
        return self
