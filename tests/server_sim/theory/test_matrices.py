"""Payoff tables with one number in each cell, and what Gambit can read of ours."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim.theory import Game, read_game, write_nfg
from tests.server_sim.theory.test_files import refusal, workbook

GAME = Game.parse(
    {"A": [[4, 0], ["6.5", 1]], "B": [[3, 7], [-2, 5]], "rows": ["U", "D"], "columns": ["L", "R"]}
)
LABELLED = {
    "stacked": ",L,R\nU,4,0\nD,6.5,1\n\n,L,R\nU,3,7\nD,-2,5",
    "with titles": "Player 1\n,L,R\nU,4,0\nD,6.5,1\nPlayer 2\n,L,R\nU,3,7\nD,-2,5",
    "named in the corner": "A,L,R\nU,4,0\nD,6.5,1\nB,L,R\nU,3,7\nD,-2,5",
    "B first": "B,L,R\nU,3,7\nD,-2,5\n\nA,L,R\nU,4,0\nD,6.5,1",
    "B's own moves as rows": ",L,R\nU,4,0\nD,6.5,1\n\n,U,D\nL,3,-2\nR,7,5",
    "one header": ",L,R\nU,4,0\nD,6.5,1\nU,3,7\nD,-2,5",
    "merged headings": ",L,,R,\nU,4,3,0,7\nD,6.5,-2,1,5",
    "repeated headings": ",L,L,R,R\nU,4,3,0,7\nD,6.5,-2,1,5",
    "players under the moves": ",L,,R,\n,A,B,A,B\nU,4,3,0,7\nD,6.5,-2,1,5",
    "moves under the players": ",A,,B,\n,L,R,L,R\nU,4,0,3,7\nD,6.5,1,-2,5",
    "side by side": ",L,R,,L,R\nU,4,0,,3,7\nD,6.5,1,,-2,5",
    "side by side, each with labels": "A,L,R,,B,L,R\nU,4,0,,U,3,7\nD,6.5,1,,D,-2,5",
    "two rows for each move": ",L,R\nU,4,0\n,3,7\nD,6.5,1\n,-2,5",
    "a list": "A plays,B plays,A gets,B gets\nU,L,4,3\nU,R,0,7\nD,L,6.5,-2\nD,R,1,5",
}
SAVED_AS = {
    "csv": lambda text: text,
    "danish": lambda text: text.replace(",", ";").replace(".", ","),
    "pasted": lambda text: "My game\n\n" + text.replace(",", "\t"),
    "spaced": lambda text: text.replace("\n", "\n\n"),
    "workbook": lambda text: workbook(Game=[line.split(",") for line in text.split("\n")]),
}


@pytest.mark.parametrize("saving", SAVED_AS)
@pytest.mark.parametrize("layout", LABELLED)
def test_each_layout_gives_the_same_game(layout, saving):
    assert read_game(SAVED_AS[saving](LABELLED[layout])) == GAME


@given(st.data(), st.integers(1, 4), st.integers(2, 4), st.sampled_from([" ", ",", "\t", ";"]))
def test_two_bare_matrices_are_read_with_or_without_their_size(data, height, width, separator):
    row = st.lists(st.integers(-99, 99), min_size=width, max_size=width)
    a, b = (data.draw(st.lists(row, min_size=height, max_size=height)) for _player in "AB")

    def written(separator):
        return "\n\n".join("\n".join(separator.join(map(str, r)) for r in m) for m in (a, b))

    game = Game.parse({"A": a, "B": b})
    assert read_game(f"{height} {width}\n{written(' ')}") == game
    assert height == 1 or read_game(written(separator)) == game


def test_each_players_matrix_may_have_its_own_sheet():
    a, b = (
        [line.split(",") for line in each.split("\n")] for each in LABELLED["stacked"].split("\n\n")
    )
    assert read_game(workbook(A=a, B=b)) == GAME


@pytest.mark.parametrize(
    "text",
    ["1,-1\n-1,1", "1 -1\n-1 1", ";H;T\nH;1;-1\nT;-1;1", "0,1,2\n3,4,5", "1,2\n3,4\n5,6\n7,8"],
)
def test_one_matrix_is_never_taken_for_a_game_in_which_b_has_one_move(text):
    assert "zero-sum" in refusal(text)


def test_a_game_in_which_b_has_one_move_is_read_if_its_pairs_are_plain():
    assert read_game("(1, -1)\n(-1, 1)").shape == read_game(',L\nU,"1,2"\nD,"3,4"').shape == (2, 1)


def test_two_matrices_of_decimal_commas_that_could_be_pairs_are_refused():
    assert "could be two matrices" in refusal("1,5;2,5\n3,5;4,5\n\n5,5;6,5\n7,5;8,5")


def test_nfg_has_only_labels_that_gambit_takes_and_we_read_the_first_spelling_back():
    game = Game.parse(
        {
            "A": [[1, 2]] * 3,
            "B": [[3, 4]] * 3,
            "rows": ["Høj", "Hoj", "合作"],
            "columns": ["a\\", "δ"],
        }
    )
    text = write_nfg(game)
    labels = re.findall(r'"([^"]*)"', "".join(text.split("\n")[1:3]))
    assert labels == ["1: Hoj", "2: Hoj", "3: HeZuo", "a/", "d"]
    assert read_game(text) == game
    assert read_game(text.replace('"d"', '"e"')).moves[1] == ("a/", "e")


def test_nfg_names_the_limit_of_digits_where_rounding_would_lose_a_payoff():
    assert "more than 30 digits" in refusal('NFG 1 R "" { "A" "B" } { 1 1 } 1e-40 2e-40')


@pytest.mark.parametrize("bad", ["(2)", "2-", "n/a"])
@pytest.mark.parametrize("good", ["6.5", "-2", ",5", "4"])
@pytest.mark.parametrize("layout", ["stacked", "repeated headings"])
def test_a_bad_cell_is_named_and_never_drops_a_move(layout, good, bad):
    assert f"“{bad}”" in refusal(LABELLED[layout].replace(good, "," * good.startswith(",") + bad))


def test_totals_and_remarks_are_no_moves():
    text = ",L,L,R,R,Remarks\nU,4,3,0,7,safe\nD,6.5,-2,1,5,\nTotal,10.5,1,1,12,"
    assert read_game(text) == GAME


@pytest.mark.parametrize("first_row", ["3 1", "1 3", "2 2"])
def test_a_first_row_is_not_taken_for_lrsnashs_size(first_row):
    assert read_game(f"{first_row}\n0 2\n\n2 1\n0 3\n").shape == (2, 2)


def test_a_move_may_be_called_sum():
    assert read_game(LABELLED["stacked"].replace("D,", "Sum,")).moves[0] == ("U", "Sum")
