"""Every extreme equilibrium of a game of two, and the pure ones of a larger game."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.progress import Progress, part, unwatched
from server_sim.schema.exact_numbers import Ratio
from server_sim.theory.normal_form.game import Game
from server_sim.theory.normal_form.pivoting import expected
from server_sim.theory.normal_form.vertex_enumeration import extreme_pairs
from server_sim.theory.normal_form.welfare import best_responses

MAX_EQUILIBRIA = 20_000

Mixture = tuple[Ratio, ...]
Pair = tuple[Mixture, Mixture]


@dataclass(frozen=True)
class Equilibrium:
    """A Nash equilibrium, in exact fractions.

    Attributes:
        mixtures: For each player, the probability of each of their moves.
        payoffs: Each player's expected payoff.
        component: Equilibria with the same number are corners of one connected set of equilibria.
    """

    mixtures: tuple[Mixture, ...]
    payoffs: tuple[Ratio, ...]
    component: int


def equilibria(game: Game | dict[str, Any], progress: Progress = unwatched) -> list[Equilibrium]:
    """Finds the Nash equilibria of a game, exactly.

    Args:
        game: A `Game`, or its dict.
        progress: Called with the fraction done. It may raise, to stop the work.

    Returns:
        For two players, every extreme equilibrium, by component and the purest first. For more
        players, the pure ones.

    Raises:
        InputError: If there are more than 20,000.

    Example:
        >>> [pennies] = equilibria({"A": [[1, -1], [-1, 1]], "B": [[-1, 1], [1, -1]]})
        >>> pennies.mixtures[0]
        (Fraction(1, 2), Fraction(1, 2))
    """
    game = Game.given(game)
    if len(game.players) > 2:
        return list(_pure(game))
    pairs = some_pairs(game, part(progress, 0, 0.95))
    return checked_equilibria(game, pairs, part(progress, 0.95, 1))


def some_pairs(game: Game, progress: Progress, number: int = 0, parts: int = 1) -> list[Pair]:
    """The equilibria that one part of the search finds, in a game of two."""
    found = extreme_pairs(game, progress, number, parts)
    return _within_the_limit(list(islice(found, MAX_EQUILIBRIA + 1)))


def checked_equilibria(game: Game, pairs: Iterable[Pair], progress: Progress) -> list[Equilibrium]:
    """From what all the parts of the search have found."""
    pairs = _within_the_limit(sorted(set(pairs), reverse=True))
    pairs.sort(key=lambda pair: sum(map(bool, pair[0] + pair[1])))
    matrices = game.matrix(0), game.matrix(1)

    @cache
    def worth(player: int, against: Mixture) -> list[Fraction]:
        return [expected(row, against) for row in matrices[player]]

    found = []
    for (x, y), component in zip(pairs, _components(pairs), strict=True):
        payoffs = _without_regret(x, worth(0, y)), _without_regret(y, worth(1, x))
        found.append(Equilibrium((x, y), payoffs, component))
        progress(len(found) / len(pairs))
    return sorted(found, key=lambda each: each.component)


def _within_the_limit(pairs: list[Pair]) -> list[Pair]:
    if len(pairs) > MAX_EQUILIBRIA:
        cause = _("the game has more than %(most)s extreme equilibria", most=MAX_EQUILIBRIA)
        raise InputError.because(cause)
    return pairs


def _without_regret(mixture: Mixture, worth: Sequence[Fraction]) -> Fraction:
    if min(mixture) < 0 or sum(mixture) != 1 or expected(worth, mixture) != max(worth):
        raise ArithmeticError("What was found is not an equilibrium")
    return max(worth)


def _components(pairs: Sequence[Pair]) -> list[int]:
    """Two extreme equilibria that share one player's mixture have equilibria all between."""
    sharing: dict[tuple[int, Mixture], list[int]] = {}
    for index, pair in enumerate(pairs):
        for side in enumerate(pair):
            sharing.setdefault(side, []).append(index)
    numbers, count = [0] * len(pairs), 0
    for first in range(len(pairs)):
        count += not numbers[first]
        reached = [first]
        while reached:
            if not numbers[index := reached.pop()]:
                numbers[index] = count
                reached += [n for side in enumerate(pairs[index]) for n in sharing.pop(side, ())]
    return numbers


def _pure(game: Game) -> Iterator[Equilibrium]:
    cells = zip(game.cells(), game.payoffs, best_responses(game), strict=True)
    stable = ((cell, payoffs) for cell, payoffs, are_best in cells if all(are_best))
    for number, (cell, payoffs) in enumerate(stable, start=1):
        mixtures = tuple(
            tuple(Fraction(move == chosen) for move in range(count))
            for chosen, count in zip(cell, game.shape, strict=True)
        )
        yield Equilibrium(mixtures, payoffs, number)
