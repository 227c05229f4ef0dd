"""The gradebook as tables: for Excel, and as Canvas and Moodle import it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from games.courses.queries.gradebook import Cell, Column, Gradebook
from games.exports.tables import ExportTable

_WHO = {
    "name": "The student's name",
    "student_id": "Their id on the roster",
    "email": "Their e-mail address",
    "section": "Their section",
}
_TOTAL = {
    "total": "Their points, without what is excused, dropped or not yet due",
    "out_of": "The most that they could have got for the same activities",
    "percent": "The one as a share of the other",
}
_CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_MOODLE = ("Full name", "ID number", "Email address", "Username")


def sheets(book: Gradebook) -> dict[str, ExportTable]:
    def sheet(meaning: Callable[[Column], str], value: Callable[[Cell], object]) -> ExportTable:
        def rows() -> Iterator[list[object]]:
            for row in book.rows:
                who = (getattr(row.student, key) for key in _WHO)
                yield [*who, *map(value, row.cells), row.points, row.out_of, row.percent]

        headings = _headings(book.columns, (*_WHO, *_TOTAL))
        columns = dict(zip(headings, map(meaning, book.columns), strict=True))
        return ExportTable(_WHO | columns | _TOTAL, rows)

    return {
        "points": sheet(
            lambda column: f"Points out of {column.out_of:g}. Empty while it does not count",
            lambda cell: "excused" if cell.status == "excused" else cell.points,
        ),
        "participation": sheet(
            lambda _column: "done, late, missing, excused, started or open; and if it is dropped",
            lambda cell: cell.status + ", dropped" * cell.is_dropped,
        ),
        "quiz": sheet(
            lambda column: f"Right answers, of {column.quiz_count}", lambda cell: cell.right
        ),
    }


def for_canvas(book: Gradebook) -> ExportTable:
    """Canvas finds a student by the first of these ids that it knows, and reads EX as excused."""

    def rows() -> Iterator[list[object]]:
        yield ["Points Possible", "", "", "", "", *(column.out_of for column in book.columns)]
        for student, cells, *_total in book.rows:
            ids = student.lms_id, student.student_id, student.login or student.email
            points = ("EX" if cell.status == "excused" else cell.points for cell in cells)
            yield [student.name, *ids, student.section, *points]

    return ExportTable(dict.fromkeys((*_CANVAS, *_headings(book.columns, _CANVAS)), ""), rows)


def for_moodle(book: Gradebook) -> ExportTable:
    """Moodle's import has no mark for excused, and leaves an empty grade out of its totals."""

    def rows() -> Iterator[list[object]]:
        for student, cells, *_total in book.rows:
            who = student.name, student.student_id, student.email, student.login
            yield [*who, *(cell.points for cell in cells)]

    return ExportTable(dict.fromkeys((*_MOODLE, *_headings(book.columns, _MOODLE)), ""), rows)


def _headings(columns: Sequence[Column], reserved: Sequence[str]) -> list[str]:
    """No two are alike. Canvas would take a number in round brackets for an assignment's id."""
    seen, headings = Counter(reserved), []
    for column in columns:
        heading = title = re.sub(r"\((\d+)\)$", r"[\1]", str(column.activity))
        while seen[heading]:
            seen[title] += 1
            heading = f"{title} #{seen[title]}"
        seen[heading] += 1
        headings.append(heading)
    return headings
