"""Writing tables so that a spreadsheet opens them as they were meant."""

import csv
import io
import json
from datetime import UTC, datetime
from typing import IO

import xlsxwriter

from games.exports.tables import Dataset, ExportTable

ROWS_IN_A_SHEET = 1_048_576
# Columns of prose, which get room to be read.
_WIDE = {"meaning": 100, "text": 100, "rule": 70, "value": 60, "lesson": 24, "name": 24, "room": 24}
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_csv(table: ExportTable, file: IO[bytes]) -> None:
    # Excel reads a file as UTF-8 only when it has the byte order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, table.columns))
    writer.writerows(map(_csv_cell, row) for row in table.rows())
    text.detach()


def write_xlsx(dataset: Dataset, file: IO[bytes]) -> None:
    """A table too long for one sheet goes on in the next."""
    about = ExportTable({"about": "", "value": ""}, lambda: dataset.about.items())
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

        def new_sheet(name: str, table: ExportTable) -> "xlsxwriter.Worksheet":
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, heading in enumerate(table.columns):
                width = 20 if heading.endswith("_at") else max(12, len(heading) + 4)
                sheet.set_column(column, column, _WIDE.get(heading, width))
                sheet.write_string(0, column, heading, bold)
            sheet.autofilter(0, 0, ROWS_IN_A_SHEET - 1, len(table.columns) - 1)
            return sheet

        for name, table in {**dataset.with_codebook(), "about": about}.items():
            sheet = new_sheet(name, table)
            for count, row in enumerate(table.rows()):
                earlier_sheets, at = divmod(count, ROWS_IN_A_SHEET - 1)
                if earlier_sheets and not at:
                    sheet = new_sheet(f"{name} {earlier_sheets + 1}", table)
                for column, value in enumerate(row):
                    if isinstance(value, int | float):
                        sheet.write_number(at + 1, column, value + 0)
                    elif isinstance(value, datetime):
                        in_utc = value.astimezone(UTC).replace(tzinfo=None, microsecond=0)
                        sheet.write_datetime(at + 1, column, in_utc, moment)
                    elif value:
                        _write_text(sheet, at + 1, column, str(value))


def write_json(dataset: Dataset, file: IO[bytes]) -> None:
    """The archive, and after it the tables, written a row at a time."""
    file.write(dataset.archive().model_dump_json().removesuffix("}").encode())
    for index, (name, table) in enumerate(dataset.with_codebook().items()):
        start = "," if index else ',\n"tables":{'
        file.write(
            f'{start}\n"{name}":{{"columns":{json.dumps(list(table.columns))},"rows":['.encode()
        )
        for count, row in enumerate(table.rows()):
            cells = json.dumps(row, ensure_ascii=False, default=_in_iso_8601)
            file.write(f"{',' if count else ''}\n{cells}".encode())
        file.write(b"]}")
    file.write(b"}}\n")


def _write_text(sheet: "xlsxwriter.Worksheet", row: int, column: int, text: str) -> None:
    # XlsxWriter takes text of this shape for its own markup; a space at the end prevents that.
    is_like_markup = text.startswith("<r>") and text.endswith("</r>")
    sheet.write_string(row, column, f"{text} " if is_like_markup else text)


def _in_iso_8601(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _csv_cell(value: object) -> object:
    if isinstance(value, datetime):
        return _in_iso_8601(value)
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, str):
        # Where lists are split at semicolons, Excel starts a new cell after each one.
        return ";".join(
            f"'{part}" if part.lstrip(' "').startswith(_STARTS_A_FORMULA) else part
            for part in value.split(";")
        )
    return value
