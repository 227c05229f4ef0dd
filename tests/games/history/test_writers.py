import csv
import io
import json

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from games.exports import writers
from games.exports.tables import Dataset, ExportTable
from server_sim import Server


def table_of(*rows):
    return ExportTable({f"c{n}": "a column" for n in range(len(rows[0]))}, lambda: rows)


def written(write, *rows):
    write(Dataset({}, {"data": table_of(*rows)}, lambda: Server(cores=1)), file := io.BytesIO())
    file.seek(0)
    return file


def cells(*row):
    writers.write_csv(table_of(row), file := io.BytesIO())
    assert file.getvalue().startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig"))))[1]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1"])
def test_text_never_becomes_a_formula(text):
    assert cells(text, f"a;{text}") == [f"'{text}", f"a;'{text}"]


def test_numbers_and_ordinary_text_stay_as_they_are():
    assert cells(-0.5, -3, True, None, 'Søren, "S"') == ["-0.5", "-3", "1", "", 'Søren, "S"']


@given(st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn")), min_size=1))
@example("=1+1")
@example("{=SUM(A1)}")
@example("007")
@example("https://example.org")
@example("Søren 🦦")
def test_excel_and_json_get_text_as_text(text):
    cell = openpyxl.load_workbook(written(writers.write_xlsx, [text]))["data"]["A2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)
    assert json.load(written(writers.write_json, [text]))["tables"]["data"]["rows"] == [[text]]


def test_text_that_looks_like_the_writers_own_markup_is_kept():
    book = openpyxl.load_workbook(written(writers.write_xlsx, ["<r><t>&</t></r>"]))
    assert book["data"]["A2"].value.strip() == "<r><t>&</t></r>"


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(writers, "ROWS_IN_A_SHEET", 3)
    book = openpyxl.load_workbook(written(writers.write_xlsx, *([n] for n in range(5))))
    assert [[value for (value,) in book[name].values] for name in ("data", "data 2", "data 3")] == [
        ["c0", 0, 1],
        ["c0", 2, 3],
        ["c0", 4],
    ]
