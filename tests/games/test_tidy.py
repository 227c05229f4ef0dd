import csv
import io

import pytest

from games.tidy import TidyTable


def cells(*row):
    content = TidyTable(["column"] * len(row), [row]).to_csv()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1"])
def test_text_never_becomes_a_formula(text):
    assert cells(text, f"a;{text}") == [f"'{text}", f"a;'{text}"]


def test_numbers_and_ordinary_text_stay_as_they_are():
    assert cells(-0.5, -3, True, None, 'Søren, "S"') == ["-0.5", "-3", "1", "", 'Søren, "S"']
