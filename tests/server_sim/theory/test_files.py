import contextlib
import csv
import datetime
import io
import json
import zipfile
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import InputError
from server_sim.schema.exact_numbers import as_text, exact
from server_sim.theory import Game, load_game, read_game, write_nfg
from tests.support.games import PUBLIC_GAMES, needs_public_games, random_game

PAYOFFS = tuple(
    tuple(map(Fraction, cell)) for cell in [("3.2", "0.8"), (1, -2), (0, "4/3"), (2, 2)]
)
MOVES = (("Up", "Down"), ("Left", "Right"))
ROWS = [["", "Left", "Right"], ["Up", "3.2, 0.8", "1, -2"], ["Down", "0, 4/3", "2, 2"]]

numbers = st.fractions(-999, 999, max_denominator=40)
names = st.text(
    st.characters(categories=["L"]) | st.sampled_from('"\\{},;|&=<'), min_size=1, max_size=6
)


@st.composite
def games(draw, most_players=2):
    plain = names.map(lambda name: Game.parse({"title": f"x{name}", "A": [[0]], "B": [[0]]}).title)
    count = draw(st.integers(2, most_players))
    moves = [draw(st.lists(plain, min_size=1, max_size=3, unique=True)) for _player in range(count)]
    cells = 1
    for own in moves:
        cells *= len(own)
    payoffs = draw(st.lists(st.tuples(*[numbers] * count), min_size=cells, max_size=cells))
    return Game(title=draw(plain), players=tuple("ABC"[:count]), moves=moves, payoffs=payoffs)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def refusal(content):
    with pytest.raises(InputError) as raised:
        read_game(content)
    return str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        ',Left,Right\nUp,"3.2, 0.8","1, -2"\nDown,"0, 4/3","2, 2"',
        "A\\B,Left,Right\r\nUp,(3.2,0.8),(1,-2)\r\nDown,(0,4/3),(2,2)\r\n",
        ";Left;Right\nUp;(3,2; 0,8);(1; −2)\nDown;(0; 4/3);(2; 2)",
        'sep=;\n;Left;Right\nUp;"3,2; 0,8";"1;-2"\nDown;"0; 4 / 3";2,2',
        "Left\tRight\nUp\t3,2 0,8\t1 -2\nDown\t0 4/3\t2 2",
        "My game\n\n\t\tB\n\t\tLeft\tRight\n"
        "A\tUp\t3,2;0,8\t1,-2\n\n\tDown\t0|4/3\t[2, 2]\n\nSource: me, 2020",
        "| | Left | Right |\n|---|:-:|--:|\n"
        "| Up | **3.2**, 0.8 | 1, -2 |\n| Down | 0, 4/3 | 2, 2 |",
        "       Left        Right\nUp     3.2, 0.8    1, -2\nDown   0, 4/3      2, 2\n",
        ";Left;Right;Remarks\nUp;3.2,0.8;1,-2;checked\nDown;0,4/3;2,2;",
        "Left;Right;Move\n3.2,0.8;1,-2;Up\n0,4/3;2,2;Down",
        "A \\ B Left Right\nUp (3.2*, 0.8*) (1*, -2)\nDown (0, 1⅓) (2, 2*)",
        r"\toprule & Left & Right \\ \midrule Up & $3.2, 0.8$ & $1, -2$ \\ \cline{2-3}"
        r" Down & $0, \frac{4}{3}$ & $2, 2$ \\ \bottomrule",
        "Left Right\nUp (3.2, 0.8) (1, -2)\nDown (0, 4/3) (2, 2)",
        r"\begin{array}{c|cc} A \backslash B & Left & Right \\ \hline Up & (3.2,0.8) & (1,-2) \\"
        r" Down & (0,4/3) & (2,2) \end{array}",
        "\tLeft\tRight\nUp\t3.2;0.8\t1;-2\nDown\t0;4/3\t2;2".encode("utf-16"),
        '{"Rows": ["Up", "Down"], "columns": ["Left", "Right"], "a": [[3.2, 1], [0, 2]],'
        ' "B": [["0,8", -2], ["4/3", 2e0]]}',
        'NFG 1 R "" {"1" "2"} {{"Up" "Down"} {"Left" "Right"}} 3.2 .8 0 4/3 1 -2 2 2',
        'NFG 1 D "" {"" ""} {{"Up" "Down"} {"Left" "Right"}} "a\nnote"'
        ' {{"x" 2, 2} {"" 3.2, 0.8} {"" 1 -2} {"" 0, 4/3}} 2 4 3 1',
        pytest.param(
            workbook(notes=[["Hello"]], game=[["Title"], [], *([None, *r] for r in ROWS)]),
            id="xlsx",
        ),
    ],
)
def test_a_game_reads_the_same_however_it_was_saved(content):
    game = read_game(content)
    assert (game.players, game.moves, game.payoffs) == (("A", "B"), MOVES, PAYOFFS)


@pytest.mark.parametrize("cell", ["{},{}", "{}, {}", "({},{})", "({}; {})"])
@pytest.mark.parametrize("corner", ["", "A\\B", None])
@pytest.mark.parametrize("separator", ["\t", ";", " | ", "  ", " "])
def test_numbers_as_labels_are_not_taken_for_payoffs(separator, corner, cell):
    rows = [
        ["2", "4"] if corner is None else [corner, "2", "4"],
        ["2", cell.format(2, 2), cell.format(1, 3)],
        ["4", cell.format(3, 1), cell.format(0, 0)],
    ]
    game = read_game("\n".join(map(separator.join, rows)))
    assert (game.moves, game.payoffs) == ((("2", "4"),) * 2, ((2, 2), (1, 3), (3, 1), (0, 0)))


@pytest.mark.parametrize("shape", [(4, 200), (200, 4), (16, 22)])
@pytest.mark.parametrize("layout", ["pairs", "beside", "below", "workbook", "nfg"])
def test_the_widest_and_tallest_games_are_read(shape, layout):
    game = random_game(0, *shape, 999)
    both = list(zip(game.matrix(0), zip(*game.matrix(1), strict=True), strict=True))
    pairs = [[f"({a}, {b})" for a, b in zip(*rows, strict=True)] for rows in both]
    grids = {
        "pairs": pairs,
        "beside": [[*a, "", *b] for a, b in both],
        "below": [*(a for a, _b in both), [], *(b for _a, b in both)],
    }
    if layout in grids:
        content = "\n".join("\t".join(map(str, row)) for row in grids[layout]).encode()
    else:
        content = write_nfg(game).encode() if layout == "nfg" else workbook(game=pairs)
    assert read_game(content).payoffs == game.payoffs


def test_a_rows_label_may_hold_spaces():
    game = read_game("Talk (1,1) (2,2)\nStay silent (3,3) (4,4)")
    assert game.moves[0] == ("Talk", "Stay silent")


def test_labels_may_be_numbers_or_left_out():
    assert read_game(";1;2\n4;1,1;2,2\n8;3,3;4,4").moves == (("4", "8"), ("1", "2"))
    assert read_game("A title\n1,1  2,2\n3,3  4,4").moves == (("1", "2"), ("1", "2"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (";L;R\nU;1,1;2,2\nD;3,3", "cell C3 (row 3, column 3): is empty"),
        (";L;R\nU;1,1;2,2\nD;3,3;4,4;5,5", "cell D3 (row 3, column 4): is beyond the end"),
        (";L;R;X\nU;1,1;2,2\nD;3,3;4,4", "cell D1 (row 1, column 4): is a label with no payoffs"),
        ("A\\B Talk Stay silent\nU (1,1) (2,2)\nD (3,3) (4,4)", "put two spaces"),
        ("L R\nU (1,1) (2,2)\nD (3,3)", "cell C3 (row 3, column 3): is empty"),
        ("L R\nU (1,1) (2,2)\nD (0,O) (2,x)", "cell B3 (row 3, column 2): must be a number"),
        ("\tL\tR\nU\t1,1\t2,2\nD\t5, -inf\t1, -inf", "cell B3 (row 3, column 2): must be a number"),
        ("\tL\tR\nU\t3, -inf\t0,5\nD\t5, -inf\t1,1", "cell B2 (row 2, column 2): must be a number"),
        ("3,3,0,5\n5,0,1,1", "has one number in each cell"),
        ("1,000\t3,4", "cell A1 (row 1, column 1): “1,000” is unclear"),
        (";L;R\nU;;2,2\nD;3,3;4,4", "cell B2 (row 2, column 2): is empty"),
        (";L;R\nU;1,1;2,2\nD", "cell B3 (row 3, column 2): is empty"),
        (";L;R\nU;1,1;2,2\nD;3;4", "cell B3 (row 3, column 2): must hold two payoffs"),
        (";L;R\nU;1;2\nD;3,3;4,4", "cell B2 (row 2, column 2): must hold two payoffs"),
        (";L;R\nU;1;1,1\nD;3;4,4", "cell B2 (row 2, column 2): must hold two payoffs"),
        (";L;R\nU;1,1;3,2,1", "cell C2 (row 2, column 3): “3,2,1” could mean “3,2; 1” or “3; 2,1”"),
        ("\tL\tR\nU\t1;1\t1,000; 2", "cell C2 (row 2, column 3): “1,000” could mean 1000 or 1.000"),
        (";L;R\nU;1,1;1, 2, 3", "cell C2 (row 2, column 3): must hold two payoffs"),
        (";L;R\nU;1,1;1/0, 2", "cell C2 (row 2, column 3): divides by zero"),
        (";L;R\nU;1,1;nan, 2", "cell C2 (row 2, column 3): must be a number"),
        (";L;R\nU;1,1;n/a\nD;2,2;?", "cell C2 (row 2, column 3): must hold two payoffs"),
        (";L;L\nU;1,1;2,2", "cell C1 (row 1, column 3): the label “L” is used twice"),
        (";L;R\nU;1,1;2,2\n;3,3;4,4", "cell A3 (row 3, column 1): is empty, and needs the name"),
        ("1,1,2,2,5\n3,3,4,4,5", "has one number in each cell"),
        ("1,1;" * 201, "the most is 200 moves"),
        pytest.param("x\n" * 501, "more than 500 rows", id="long"),
        pytest.param("(" * 100_001, "longer than 100000", id="huge"),
        ('{"A": [[1, 2], [3]], "B": [[1, 2], [3, 4]]}', "A[1]: has 1 entries, not 2"),
        ('{"A": [[1, NaN]], "B": [[1, 2]]}', "A[0][1]: must be a number"),
        ('{"A": [[1e999]], "B": [[true]]}', "A[0][0]: has more than 30 digits\nB[0][0]: must be"),
        ('{"A": [[1]]}', "B: is missing"),
        ('{"A": [[1]], "B": [[1]], "row": ["x"]}', "did you mean “rows”"),
        ('NFG 1 R "" {"1" "2"} {1 2}\n1 2\n3', "line 3: the file ends where a payoff should be"),
        ('NFG 1 R "" {"1" "2"} {1 1} 1 2 3', "more numbers than the game has cells"),
        ('NFG 1 R "" {"1" "2"} {1 1} {{"" 1 2}} 2', "expected a number from 0 to 1, not “2”"),
        ('NFG 1 R "" {"1" "2"} {999999 999999}', "the most is 200 moves"),
        ('EFG 2 R "" {"1" "2"}', "is a game tree"),
        (b"PK\x03\x04 broken", "is damaged, or is not an Excel workbook"),
        pytest.param(workbook(one=ROWS, two=ROWS), "“one” and “two” both hold", id="two sheets"),
        pytest.param(
            workbook(one=[*ROWS[:2], ["Down", 3.2, datetime.date(2030, 2, 1)]]),
            "cell B3 (row 3, column 2): must hold two payoffs, such as “3; 2”, not “3.2”",
            id="cells that Excel converted",
        ),
    ],
)
def test_a_bad_or_ambiguous_file_names_its_place_and_cause(content, cause):
    assert cause in refusal(content)


def test_a_workbook_that_unpacks_to_too_much_is_not_opened():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("xl/sharedStrings.xml", " " * 6_000_000)
    assert "far larger than a game" in refusal(file.getvalue())


def test_a_decimal_in_json_means_exactly_that_decimal():
    game = read_game('{"A": [[0.1]], "B": [[0.12345678901234567890123]]}')
    assert game.payoffs == ((Fraction(1, 10), Fraction(12345678901234567890123, 10**23)),)


def test_outcome_zero_pays_nothing():
    assert read_game('NFG 1 R "" {"1" "2"} {2 1} {{"" 1 2}} 0 1').payoffs == ((0, 0), (1, 2))


@needs_public_games
def test_every_public_game_survives_gambits_format():
    for path in PUBLIC_GAMES.glob("*.nfg"):
        assert read_game(write_nfg(load_game(path))) == load_game(path), path.name


@given(numbers)
def test_a_number_survives_as_text(number):
    assert exact(as_text(number)) == number


@given(games(most_players=3))
def test_a_game_survives_gambits_format_and_json(game):
    assert read_game(write_nfg(game)) == read_game(json.dumps(game.to_json())) == game


@given(
    games(),
    st.sampled_from(",;\t"),
    st.sampled_from(["{}, {}", "({}; {})", "{};{}", "[{} {}]"]),
    st.booleans(),
)
def test_a_game_survives_any_spreadsheets_csv(game, separator, shape, has_decimal_comma):
    def written(number):
        text = as_text(number)
        # Three decimals could be a group of thousands, and would be asked about.
        text += "0" if len(text.partition(".")[2]) == 3 else ""
        return text.replace(".", ",") if has_decimal_comma else text

    rows, columns = game.moves
    cells = iter(shape.format(*map(written, cell)) for cell in game.payoffs)
    writer = csv.writer(file := io.StringIO(), delimiter=separator)
    writer.writerows([["", *columns], *([row, *(next(cells) for _ in columns)] for row in rows)])
    read = read_game(file.getvalue())
    assert (read.moves, read.payoffs) == (game.moves, game.payoffs)


def test_a_separator_in_a_label_does_not_split_it():
    assert read_game(",x;\nR&,1;2").moves == (("R&",), ("x;",))


PIECES = [*'0123,;.\t\n ()[]{}"/|&-e\\x\0', "NFG 1 R ", '"A":', '"B":', "1,2", "\\\\", "²", "٣"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(max_size=40))
def test_any_content_is_read_or_refused(content):
    with contextlib.suppress(InputError):
        assert read_game(content).payoffs


@pytest.mark.parametrize(
    ("cell", "beside", "decimal_mark", "meant"),
    [
        ("1.200", "3", "comma", "1200"),
        ("1,200", "3", "comma", "1.2"),
        ("1.200", "3", "point", "1.2"),
        ("1.200", "0,5", "unknown", "1200"),
        ("1.200", "0.5", "unknown", "1.2"),
        ("1.200/7", "3", "comma", "1200/7"),
        ("1.200", "3", "unknown", None),
        ("1.200", "0.5", "comma", None),
        ("1.200", "0,5", "point", None),
        ("1,200", "3", "point", None),
    ],
)
def test_three_digits_after_a_mark_follow_the_writers_language(cell, beside, decimal_mark, meant):
    table = f"\tLeft\nUp\t({cell}; {beside})"
    if meant:
        assert read_game(table, "", decimal_mark).payoffs[0][0] == Fraction(meant)
    else:
        with pytest.raises(InputError, match=r"could mean 1200 or 1\.200"):
            read_game(table, "", decimal_mark)
