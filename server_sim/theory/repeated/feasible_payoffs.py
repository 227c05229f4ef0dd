"""The average payoffs that two patient players can agree on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from server_sim.schema.exact_numbers import Ratio
from server_sim.theory.normal_form.game import Game
from server_sim.theory.normal_form.pivoting import minimax

Point = tuple[Ratio, ...]


@dataclass(frozen=True)
class FeasibleSet:
    """Corners, anticlockwise. `floors` are the payoffs that each player can be held down to."""

    feasible: list[Point]
    floors: Point
    rational: list[Point]


def feasible_set(game: Game, *, is_sequential: bool = False) -> FeasibleSet:
    rational = feasible = _hull(game.payoffs)
    if is_sequential:
        # B sees A's move, so mixing hides nothing.
        first, second = game.matrix(0), zip(*game.matrix(1), strict=True)
        floors: Point = max(map(min, first)), min(map(max, second))
    else:
        floors = tuple(minimax(game.matrix(player))[0] for player in (0, 1))
    for axis in (0, 1):
        rational = _hull(_clipped(rational, axis, floors))
    return FeasibleSet(feasible, floors, rational)


def _hull(points: Iterable[Point]) -> list[Point]:
    ordered = sorted(set(points))

    def side(run: Iterable[Point]) -> list[Point]:
        kept: list[Point] = []
        for x, y in run:
            while len(kept) > 1:
                (ax, ay), (bx, by) = kept[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    return side(ordered) + side(reversed(ordered)) or ordered


def _clipped(corners: Sequence[Point], axis: int, floors: Point) -> Iterable[Point]:
    for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
        before, after = start[axis] - floors[axis], end[axis] - floors[axis]
        if before >= 0:
            yield start
        if before * after < 0:
            along = before / (before - after)
            yield tuple(a + (b - a) * along for a, b in zip(start, end, strict=True))
