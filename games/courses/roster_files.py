"""Reading a roster: a pasted list, or the CSV or workbook that Canvas or Moodle exports."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import dropwhile, islice
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from games.classroom.sanitising import sanitise_line
from server_sim.errors import InputError, Problem
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.io.documents import check_file_size
from server_sim.io.tables.fields import Vocabulary, normalised
from server_sim.io.tables.layout import is_comment, ways_to_split
from server_sim.io.tables.splitting import Row, Splitter, cleaned, is_rule
from server_sim.io.tables.unpacking import as_text, lines_of
from server_sim.schema import Schema

MAX_BYTES = 5_000_000
MAX_STUDENTS = 2000
MAX_LINES = 3 * MAX_STUDENTS
MAX_PROBLEMS = 10
ROWS_THAT_MAY_BE_A_HEADER = 30
IDENTIFIERS = ("lms_id", "student_id", "login", "email")

# In English and Danish. Of two columns for one field, the heading that comes first here is taken.
_HEADINGS = Vocabulary(
    {
        "name": "student fullname name studentname studerende fuldenavn navn elev participant",
        "first": "firstname givenname fornavn forename first",
        "last": "lastname surname familyname efternavn last",
        "student_id": "sisuserid sisbrugerid sisid studentid studentnumber studentno idnumber "
        "idnummer studienummer studienr studieid matriculationnumber",
        "lms_id": "id",
        "login": "sisloginid loginid username login brugernavn netid",
        "email": "emailaddress email mail mailadresse emailadresse",
        "section": "section sections sektion hold groups group grupper gruppe class",
    }
)
_SEPARATORS = ("\t", ";", ",", "|")
_CANVAS_TEST_STUDENT = {"studenttest", "teststudent"}
_FOOTER = re.compile(r"(?i)(total|sum|count|i alt|antal)\b\W*\d*\s*(students|studerende)?")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")
_NOTHING = re.compile(r"(?i)[-–—?]+|n/a|#n/a|null")
_IN_THOUSANDS = re.compile(r"\d{1,3}([ ,.]\d{3})+")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")

_Line = Annotated[str, AfterValidator(sanitise_line)]


class RosterEntry(Schema):
    """`lms_id` is Canvas's own number for the student, which its import looks for first."""

    name: Annotated[_Line, Field(max_length=120)] = ""
    student_id: Annotated[_Line, Field(max_length=40)] = ""
    email: Annotated[_Line, Field(max_length=254)] = ""
    login: Annotated[_Line, Field(max_length=254)] = ""
    lms_id: Annotated[_Line, Field(max_length=40)] = ""
    section: Annotated[_Line, Field(max_length=500)] = ""

    @model_validator(mode="after")
    def _names_a_student(self) -> Self:
        if not (self.name or self.ids()):
            raise InputError.because(_("needs a name, an id or an e-mail address"))
        if self.email and not _EMAIL.fullmatch(self.email):
            raise InputError.because(_("“%(text)s” is not an e-mail address", text=self.email))
        for text in filter(_ROUNDED.fullmatch, (self.student_id, self.lms_id)):
            cause = _("a spreadsheet has rounded the id to “%(text)s”; export it again", text=text)
            raise InputError.because(cause)
        return self

    def ids(self) -> list[tuple[str, str]]:
        return [(key, id_key(getattr(self, key))) for key in IDENTIFIERS if getattr(self, key)]


def id_key(typed: str) -> str:
    """The same however it was typed, and after a spreadsheet has dropped its leading zeros."""
    text = "".join(sanitise_line(typed).split()).casefold()
    return text.lstrip("0") or text if text.isdigit() else text


def name_key(name: str) -> tuple[str, ...]:
    """The same for “Ada Lovelace” and “LOVELACE, Ada”."""
    return tuple(sorted(name.casefold().replace(",", " ").split()))


def read_roster(content: bytes) -> list[tuple[int, RosterEntry]]:
    """Each student with their row. Raises `InputError`, with the row and the cause."""
    check_file_size(len(content), MAX_BYTES)
    with as_text(BytesIO(content), _HEADINGS) as text:
        lines = list(islice(lines_of(text), MAX_LINES + 1))
    if len(lines) > MAX_LINES and any(line.strip(" \t\n,;") for line in lines[MAX_STUDENTS:]):
        raise too_many_students()
    entries, problems = [], []
    for row, cells in _cells_by_field(lines):
        try:
            entries.append((row, _entry(cells)))
        except InputError as error:
            problems.append(in_row(row, error.problems[0].cause))
    if problems:
        raise InputError(problems[:MAX_PROBLEMS])
    if not (entries := without_repeats(entries)):
        raise InputError.because(_("has no student in it"))
    if len(entries) > MAX_STUDENTS:
        raise too_many_students()
    return entries


def in_row(row: int, cause: Phrase) -> Problem:
    return Problem(_("row %(row)s: %(why)s", row=row, why=cause))


def too_many_students() -> InputError:
    return InputError.because(_("a course holds at most %(most)s students", most=MAX_STUDENTS))


def _cells_by_field(lines: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    tables = {
        s: rows for s, rows in ways_to_split(lines[:200]).items() if s.separator in _SEPARATORS
    }
    headers = [
        (len(places), -line, splitter, line, places, cells)
        for splitter, rows in tables.items()
        for line, cells in rows[:ROWS_THAT_MAY_BE_A_HEADER]
        if (places := _places_in(cells)).keys() - {"section"} and _may_be_a_header(cells, places)
    ]
    if not headers:
        return _by_content(lines, max(tables, key=lambda each: _rows_split(tables[each])))
    *_rank, splitter, line, places, headings = max(headers, key=lambda each: each[:2])
    return _by_heading([r for r in _rows(splitter, lines) if r[0] > line], places, headings)


def _may_be_a_header(cells: Sequence[str], places: dict[str, int]) -> bool:
    """A list with no header may have a column of roles, in which each row says “Student”."""
    return len(places) > 1 or not any(cell.isdigit() or "@" in cell for cell in cells)


def _rows_split(rows: Sequence[Row]) -> int:
    return sum(len(cells) > 1 for _line, cells in rows)


def _rows(splitter: Splitter, lines: Sequence[str]) -> Iterator[Row]:
    for line, cells in splitter.rows("\n" if is_rule(each) else each for each in lines):
        filled = list(filter(None, tidy := list(map(_tidied, cells))))
        if filled and not (is_comment(filled) or _FOOTER.fullmatch(" ".join(filled))):
            yield line, tidy


def _tidied(cell: str) -> str:
    return "" if _NOTHING.fullmatch(text := cleaned(cell)) else text


def _places_in(headings: Sequence[str]) -> dict[str, int]:
    known = ((_HEADINGS.known.get(normalised(each)), at) for at, each in enumerate(headings))
    ranked = sorted(((found[1], at, found[0]) for found, at in known if found), reverse=True)
    places = {field: at for _rank, at, field in ranked}
    # Outside Canvas's export, a column that is just called “ID” is the student's id.
    if "lms_id" in places and not _is_from_canvas(headings) and "student_id" not in places:
        places["student_id"] = places.pop("lms_id")
    return places


def _is_from_canvas(headings: Sequence[str]) -> bool:
    names = set(map(normalised, headings))
    return "id" in names and bool(names & {"sisloginid", "sisuserid", "currentscore"})


def _by_heading(
    rows: Sequence[Row], places: dict[str, int], headings: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    is_canvas = _is_from_canvas(headings)
    if is_canvas:
        # Canvas begins with rows for the points and the posting policy, which have no id.
        rows = list(dropwhile(lambda row: not "".join(row[1][places["lms_id"] :][:1]), rows))
    for line, cells in rows:
        own = {field: cells[at] if at < len(cells) else "" for field, at in places.items()}
        if any(cells[len(headings) :]):
            cause = _("has more cells than the header; put a name with a comma in quotation marks")
            raise InputError([in_row(line, cause)])
        if not is_canvas:
            own.pop("lms_id", None)
        elif normalised(own.get("name", "")) in _CANVAS_TEST_STUDENT:
            continue
        if cells != headings and any(own.values()):
            yield line, own


def _by_content(lines: Sequence[str], splitter: Splitter) -> Iterator[tuple[int, dict[str, str]]]:
    """With no header, an address has an @, an id has a digit, and the rest is the name."""
    rows = []
    for line, cells in _rows(splitter, lines):
        own: dict[str, list[str]] = {}
        for cell in cells:
            for part in filter(None, map(str.strip, re.split(r"<?(\S+@[^\s>]+)>?", cell))):
                is_an_id = " " not in part and any(map(str.isdigit, part))
                field = "email" if "@" in part else "student_id" if is_an_id else "name"
                own.setdefault(field, []).append(part.strip("<>"))
        rows.append((line, own))
    for line, own in rows:
        names = own.pop("name", [])
        is_unclear = any(map(str.isdigit, "".join(names))) or any(len(v) > 1 for v in own.values())
        if is_unclear or len(names) > 2:
            cause = _("it is not clear what each part is; add a header such as “name, id, email”")
            raise InputError([in_row(line, cause)])
        name = (", " if splitter.separator == "," else " ").join(names)
        yield line, {"name": name} | {field: values[0] for field, values in own.items()}


def _entry(cells: dict[str, str]) -> RosterEntry:
    parts = cells.pop("first", ""), cells.pop("last", "")
    if all(parts) or not cells.get("name"):
        cells["name"] = " ".join(parts)
    elif parts[0] not in cells["name"] or parts[1] not in cells["name"]:
        cells["name"] = " ".join((parts[0], cells["name"], parts[1]))
    for key in cells.keys() & {"student_id", "lms_id"}:
        cells[key] = re.sub(r"^'|(?<=\d)[.,]0$", "", cells[key])
        if _IN_THOUSANDS.fullmatch(cells[key]):
            cells[key] = re.sub(r"\D", "", cells[key])
    return RosterEntry.parse(cells)


def without_repeats(entries: Sequence[tuple[int, RosterEntry]]) -> list[tuple[int, RosterEntry]]:
    """A student may be listed once for each of their sections."""
    kept, problems = [], []
    seen: dict[object, tuple[int, RosterEntry]] = {}
    for row, entry in entries:
        keys: Sequence[object] = entry.ids() or [name_key(entry.name)]
        first, earlier = next((seen[key] for key in keys if key in seen), (0, None))
        if earlier is None:
            kept.append((row, entry))
            seen |= dict.fromkeys(keys, (row, entry))
        elif not entry.ids():
            cause = _("has the same name as row %(row)s; add an id to tell them apart", row=first)
            problems.append(in_row(row, cause))
        elif (name_key(entry.name), entry.ids()) != (name_key(earlier.name), earlier.ids()):
            cause = _("has the same id or address as row %(row)s, but is someone else", row=first)
            problems.append(in_row(row, cause))
    if problems:
        raise InputError(problems[:MAX_PROBLEMS])
    return kept
