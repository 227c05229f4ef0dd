from fractions import Fraction

import pytest

from server_sim.theory import Game, GameProblem, equilibria, load_game, read_game, solve
from server_sim.theory.normal_form.dominance import iterated_dominance
from server_sim.theory.normal_form.pivoting import minimax
from server_sim.theory.repeated.feasible_payoffs import feasible_set
from tests.support.games import DILEMMA, PUBLIC_GAMES, essays, needs_public_games, random_game


@needs_public_games
@pytest.mark.parametrize("name", ["demand", "b-needs", "b-idle"])
def test_the_example_games_are_those_of_the_reference(name):
    own, reference = essays(name).game, load_game(PUBLIC_GAMES / f"{name}.json")
    assert (own.moves, own.payoffs) == (reference.moves, reference.payoffs)


def test_the_prisoners_dilemma_is_explained():
    solution = solve(DILEMMA)
    assert solution.best_responses == [(False, False), (False, True), (True, False), (True, True)]
    assert solution.pareto_front == [True, True, True, False]
    assert (solution.social_optima, solution.price_of_anarchy) == ([(0, 0)], 3)
    assert [(s.player, s.move, s.is_strict) for s in solution.dominance] == [
        (0, 0, True),
        (1, 0, True),
    ]


def test_a_mixture_can_dominate_where_no_move_does():
    game = Game.parse({"A": [[3, 0], [0, 3], [1, 1]], "B": [[0, 1], [1, 0], [0, 0]]})
    [step] = iterated_dominance(game)
    assert (step.move, step.by) == (2, ((0, Fraction(1, 2)), (1, Fraction(1, 2))))


@pytest.mark.parametrize("seed", range(40))
def test_no_equilibrium_uses_a_move_that_strict_steps_remove(seed):
    game = random_game(seed, 4, 3, 6)
    found = equilibria(game)
    for step in iterated_dominance(game):
        if not step.is_strict:
            break
        assert not any(each.mixtures[step.player][step.move] for each in found)


@pytest.mark.parametrize("seed", range(20))
def test_the_minimax_is_the_value_of_the_zero_sum_game(seed):
    rows = random_game(seed, 3, 4, 5).matrix(0)
    opposed = Game.parse({"A": rows, "B": [[-entry for entry in row] for row in rows]})
    assert {each.payoffs[0] for each in equilibria(opposed)} == {minimax(rows)[0]}


def test_cooperation_reaches_what_gives_both_their_floor():
    found = feasible_set(DILEMMA)
    assert (found.floors, found.feasible) == ((1, 1), [(0, 5), (1, 1), (5, 0), (3, 3)])
    assert found.rational == [(1, 1), (Fraction(13, 3), 1), (3, 3), (1, Fraction(13, 3))]


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 1), (2, 2)])
def test_a_game_with_nothing_at_stake_is_solved_too(shape):
    solution = solve(random_game(0, *shape, 0))
    assert len(solution.equilibria) == shape[0] * shape[1]
    assert (solution.reach.rational, solution.price_of_anarchy) == ([(0, 0)], None)


def test_with_no_limit_on_demand_one_more_always_pays():
    path = solve(essays("demand")).escalation
    assert (path[0].demands, path[0].payoffs[0]) == ((5, 4), Fraction(20, 9))
    assert all(step.payoffs[step.player] > 2 for step in path)
    assert path[-1].demands == (19, 20)


def test_a_charge_ends_the_escalation_but_leaves_both_worse_off():
    solution = solve(essays("demand-charged"))
    assert [each.payoffs for each in solution.equilibria] == [(Fraction("1.6"),) * 2]
    assert solution.game.table()[solution.social_optima[0]] == (Fraction("1.8"),) * 2
    # The first-order condition gives cores / (4 × charge).
    assert solution.escalation[-1].demands == (10, 10)


def tree_of(puzzle):
    return solve(puzzle).in_turn.trees[0][1]


def test_moving_first_a_takes_four_and_b_two():
    tree = tree_of(essays("b-needs"))
    assert [branch.label for branch in tree.follow()] == ["4", "2"]
    assert tree.payoffs == (Fraction("3.2"), 2)
    assert not tree.ties()


def test_an_idle_bs_indifference_is_reported():
    tree = tree_of(essays("private-need"))
    assert [branch.label for branch in tree.follow("idle")] == ["4", "1"]
    assert tree.payoffs == (Fraction("3.35"), 1)
    assert [tie.other for tie in tree.ties()] == ["2", "4", "inf"]


@pytest.mark.parametrize(("need", "move"), [("2/5", "2"), ("3/5", "1")])
def test_a_cannot_act_on_bs_secret(need, move):
    needs, idle = ({"A": rows, "B": [[0], [0]]} for rows in ([[1], [0]], [[0], [1]]))
    tree = tree_of(GameProblem.parse({"game": needs, "idle": idle, "need_chance": need}))
    assert (next(tree.follow()).label, tree.payoffs[0]) == (move, Fraction(3, 5))


def test_a_tie_that_keeps_a_move_from_being_played_is_reported():
    [tie] = solve(read_game(";fight;yield\nout;1,2;1,2\nin;0,1;2,1")).in_turn.ties
    assert (tie.player, tie.after, tie.chosen, tie.other) == (1, "in", "fight", "yield")


def test_who_moves_second_cannot_be_kept_guessing():
    pennies = read_game("1,-1;-1,1\n-1,1;1,-1")
    assert feasible_set(pennies).rational == [(0, 0)]
    assert feasible_set(pennies, is_sequential=True).rational == [(-1, 1)]
