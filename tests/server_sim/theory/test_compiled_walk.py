"""Floating point may speed the walk up, and must never change what it finds."""

import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from server_sim.theory import Game, equilibria
from server_sim.theory.normal_form import compiled_walk, interval_pivoting, vertex_enumeration
from server_sim.theory.normal_form.nash import some_pairs
from server_sim.theory.normal_form.pivoting import Tableau
from tests.support.games import by_lrsnash, needs_lrsnash, random_game

PAYOFFS = {
    "zeros and ones": lambda rng: rng.randint(0, 1),
    "digits": lambda rng: rng.randint(0, 9),
    "few ties": lambda rng: rng.randint(0, 999),
    "ties of large numbers": lambda rng: rng.choice([1, 999_999_937, 123_456_789_012]),
    "near ties": lambda rng: rng.randint(0, 3) * 10**24 + rng.randint(0, 1),
    "ties at the last bit": lambda rng: rng.randint(1, 3) * 2**50 + rng.randint(0, 2),
    "mixed sizes": lambda rng: rng.randint(-9, 9) * 10 ** rng.choice([0, 0, 0, 9, 28]),
    "fractions": lambda rng: Fraction(rng.randint(0, 5), rng.choice([1, 3, 7, 10**20 + 39])),
}


def game_of(kind, seed):
    rng = random.Random(seed)
    rows, columns = rng.randint(2, 7), rng.randint(2, 8)
    return Game.parse(
        {
            key: [[PAYOFFS[kind](rng) for _ in range(columns)] for _ in range(rows)]
            for key in ("A", "B")
        }
    )


def origins_of(game):
    own, other = range(game.shape[0]), range(game.shape[0], sum(game.shape))
    return (
        Tableau.at_origin(game.matrix(1), own, other),
        Tableau.at_origin(game.matrix(0), other, own),
    )


@pytest.fixture
def always_compiled(monkeypatch):
    monkeypatch.setattr(vertex_enumeration, "MAX_WORK_IN_PYTHON", 0)
    monkeypatch.setattr(compiled_walk, "BRANCHES", 12)


@pytest.mark.parametrize("kind", PAYOFFS)
def test_both_walks_visit_the_same_bases_once_each(kind, monkeypatch):
    visited, examine_all = [], compiled_walk._examine_all

    def spy(walked, answering, bases, *results):
        visited.extend(np.flatnonzero(basis).tolist() for basis in bases)
        examine_all(walked, answering, bases, *results)

    monkeypatch.setattr(compiled_walk, "_examine_all", spy)
    for seed in range(25):
        walked, answering = origins_of(game_of(kind, seed))
        visited.clear()
        list(compiled_walk.candidates(walked, answering, 0, 1, lambda _done: None))
        assert sorted(visited) == sorted(sorted(each.nonbasic) for each in walked.walk()), seed


@pytest.mark.parametrize("kind", PAYOFFS)
def test_every_exact_entry_lies_within_its_interval(kind):
    checked = 0
    for seed in range(4):
        origin, _answering = origins_of(game_of(kind, seed))
        intervals = compiled_walk.as_intervals(origin)
        for exact in list(origin.walk())[::4]:
            basis = np.isin(range(len(intervals.labels)), exact.nonbasic)
            if not interval_pivoting._move_to(intervals, basis, True):
                continue
            labels, width = intervals.labels.tolist(), len(exact.nonbasic)
            columns = [exact.columns[exact.nonbasic.index(label)] for label in labels[:width]]
            rows = [*map(exact.basic.index, labels[width:]), -1]
            for j, column in enumerate([*columns, exact.values]):
                for i, row in enumerate(rows):
                    error = Fraction(column[row], exact.scale) - Fraction(intervals.middle[j, i])
                    assert abs(error) <= Fraction(intervals.radius[j, i])
                    checked += 1
    assert checked > 100


@pytest.mark.parametrize("kind", PAYOFFS)
def test_both_walks_find_the_same_equilibria(kind, request):
    games = [game_of(kind, seed) for seed in range(25)]
    in_whole_numbers = list(map(equilibria, games))
    request.getfixturevalue("always_compiled")
    assert list(map(equilibria, games)) == in_whole_numbers


@pytest.mark.parametrize("parts", [2, 5, 16])
def test_the_parts_together_find_every_equilibrium(parts, always_compiled):
    for seed in range(6):
        game = random_game(seed, 7, 8, 3)
        found = [some_pairs(game, lambda _done: None, number, parts) for number in range(parts)]
        assert set().union(*found) == {each.mixtures for each in equilibria(game)}


@needs_lrsnash
@pytest.mark.parametrize("shape", [(12, 12), (4, 200)])
@pytest.mark.parametrize("most", [9, 999])
def test_lrsnash_agrees_on_large_games(shape, most):
    # Among 200 payoffs of one digit, so many tie that there are too many equilibria to list.
    game = random_game(1, *shape, most if shape == (12, 12) else most * 11)
    assert {each.mixtures for each in equilibria(game)} == by_lrsnash(game)


def test_progress_follows_the_bases_that_have_been_visited(monkeypatch):
    visited, seen, examine_all = [0], [], compiled_walk._examine_all

    def spy(walked, answering, bases, *results):
        visited[0] += len(bases)
        examine_all(walked, answering, bases, *results)

    monkeypatch.setattr(compiled_walk, "_examine_all", spy)
    equilibria(random_game(0, 17, 17, 999), lambda done: seen.append((done, visited[0])))
    assert all(later >= earlier for (earlier, _), (later, _) in pairwise(seen))
    assert max(abs(done - count / visited[0]) for done, count in seen) < 0.15
