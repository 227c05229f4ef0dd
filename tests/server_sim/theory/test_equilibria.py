import json
import random
from fractions import Fraction
from itertools import pairwise

import pytest

from server_sim import InputError
from server_sim.theory import Game, equilibria, load_game, solve
from server_sim.theory.normal_form import nash
from server_sim.theory.normal_form.game import estimated_work
from server_sim.theory.normal_form.pivoting import Tableau
from tests.support.games import (
    PUBLIC_GAMES,
    by_lrsnash,
    needs_lrsnash,
    needs_public_games,
    random_game,
)


def pairs_in(game):
    found = [each.mixtures for each in equilibria(game)]
    assert len(set(found)) == len(found)
    return set(found)


def coordination(size):
    matrix = [[int(row == column) for column in range(size)] for row in range(size)]
    return Game.parse({"A": matrix, "B": matrix})


@needs_public_games
def test_the_public_games_have_exactly_the_expected_equilibria():
    expected = json.loads((PUBLIC_GAMES / "expected.json").read_text())
    assert len(expected) == 15
    for name, listed in expected.items():
        wanted = {tuple(tuple(map(Fraction, each[key])) for key in "AB") for each in listed}
        assert pairs_in(load_game(PUBLIC_GAMES / name)) == wanted, name


@needs_lrsnash
@pytest.mark.parametrize("most", [1, 2, 4, 1000])
def test_lrsnash_agrees_on_random_games_with_many_ties(most):
    for seed in range(120):
        rng = random.Random(seed)
        game = random_game(seed, rng.randint(2, 7), rng.randint(2, 7), most)
        assert pairs_in(game) == by_lrsnash(game), seed


@pytest.mark.parametrize("seed", range(30))
def test_changing_a_players_units_or_swapping_the_players_changes_nothing(seed):
    game = random_game(seed, 1 + seed % 5, 4, 2)
    first, second = game.matrix(0), game.matrix(1)
    rescaled = [[Fraction(entry, 7) - Fraction(10**12, 3) for entry in row] for row in second]
    swapped = Game.parse({"A": rescaled, "B": list(zip(*first, strict=True))})
    assert {pair[::-1] for pair in pairs_in(swapped)} == pairs_in(game)


def test_a_difference_too_small_for_a_float_is_no_tie():
    game = Game.parse({"A": [["1.00000000000000000001"], [1]], "B": [[0], [0]]})
    assert pairs_in(game) == {((1, 0), (1,))}


def test_the_ends_of_a_segment_share_a_component():
    game = Game.parse({"A": [[1, 0], [0, 1]], "B": [[1, 0], [0, 0]]})
    half = Fraction(1, 2)
    assert [(each.component, each.mixtures) for each in equilibria(game)] == [
        (1, ((1, 0), (1, 0))),
        (2, ((0, 1), (0, 1))),
        (2, ((0, 1), (half, half))),
    ]


def test_a_wrong_answer_is_never_shown(monkeypatch):
    monkeypatch.setattr(nash, "extreme_pairs", lambda *_: [((Fraction(1), 0), (0, Fraction(1)))])
    with pytest.raises(ArithmeticError):
        equilibria(coordination(2))


@needs_public_games
def test_three_players_get_their_pure_equilibria():
    solution = solve(load_game(PUBLIC_GAMES / "2x2x2.nfg"))
    cells = [tuple(mixture.index(1) for mixture in each.mixtures) for each in solution.equilibria]
    assert cells == [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
    assert (solution.price_of_anarchy, solution.repetition) == (Fraction(29, 13), None)


@pytest.mark.parametrize(
    ("rows", "columns", "cause"),
    [
        (21, 21, "21×21, which could take too long to solve. .* include 20×20$"),
        (40, 16, "40×16, which could take too long to solve. .* include 20×20, 16×28$"),
        (201, 1, "201×1, and the most is 200 moves each and 4096 cells"),
        (2000, 2, "2000×2, and the most is 200 moves each"),
    ],
)
def test_a_game_past_the_stated_size_is_refused(rows, columns, cause):
    with pytest.raises(InputError, match=cause):
        random_game(0, rows, columns, 9)


def test_every_shape_that_the_first_release_took_is_still_taken():
    for rows in range(1, 51):
        columns = min(50, 324 // rows)
        assert random_game(0, rows, columns, 9).shape == (rows, columns)


@pytest.mark.parametrize("shape", [(3, 3), (4, 9), (7, 5), (1, 6)])
def test_the_estimate_of_work_bounds_the_bases_of_any_game(shape):
    rows, columns = sorted(shape)
    for seed in range(20):
        matrix = random_game(seed, columns, rows, 3).matrix(0)
        origin = Tableau.at_origin(matrix, range(rows), range(rows, rows + columns))
        assert len(list(origin.walk())) * rows * columns <= estimated_work(*shape)


def test_too_many_equilibria_to_list_is_said(monkeypatch):
    assert len(equilibria(coordination(5))) == 31
    monkeypatch.setattr(nash, "MAX_EQUILIBRIA", 30)
    with pytest.raises(InputError, match="more than 30 extreme"):
        equilibria(coordination(5))


def test_progress_rises_to_the_end():
    seen = []
    equilibria(random_game(0, 9, 9, 5), seen.append)
    assert len(seen) > 50
    assert all(later > earlier - 1e-9 for earlier, later in pairwise(seen))
    assert seen[-1] == pytest.approx(1)
