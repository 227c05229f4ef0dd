from io import BytesIO

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.courses.roster_files import MAX_STUDENTS, read_roster
from server_sim import InputError

CLEAN = [("Åse Ørum", "007", "ase@example.org"), ("Bo Berg", "12", "bo@example.org")]
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (81),Current Score\n"
    ",,,,,Manual Posting,\n"
    "    Points Possible,,,,,10.00,(read only)\n"
    '"Ørum, Åse",501,007,ase,Group 1,8.00,80.00\n'
    '"Student, Test",999,,c0ffee,Group 1,,\n'
)


def read(content):
    rows = read_roster(content if isinstance(content, bytes) else content.encode())
    return [(each.name, each.student_id, each.email) for _row, each in rows]


def table(heading, separator=",", rows=CLEAN):
    return "\n".join(separator.join(row) for row in ([heading] if heading else []) + rows) + "\n"


def workbook(rows):
    book, file = openpyxl.Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


HEADING = ("Name", "Student ID", "Email")
SPLIT = [(*name.split(), *rest) for name, *rest in CLEAN]
AS_PEOPLE_SAVE_IT = {
    "clean": table(HEADING),
    "semicolons": table(HEADING, ";"),
    "pasted from a sheet": table(HEADING, "\t"),
    "no header": table(None),
    "capitals and spaces": table((" NAME", " student_id", " E-MAIL ")),
    "title rows": "Economics 101\nAutumn 2030, week 1\n\n" + table(HEADING),
    "empty rows": table(HEADING).replace("\n", "\n,,\n\n"),
    "a total": table(HEADING) + "Total: 2\n",
    "two pages": table(HEADING, rows=CLEAN[:1]) + table(HEADING, rows=CLEAN[1:]),
    "once for each section": table(HEADING, rows=[*CLEAN, CLEAN[0]]),
    "Windows": table(HEADING, ";").replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": table(HEADING, "\t").encode("utf-16"),
    "Moodle": table(("First name", "Last name", "ID number", "Email address"), rows=SPLIT),
    "Moodle in Danish": table(("Fornavn", "Efternavn", "ID-nummer", "Mailadresse"), ";", SPLIT),
    "Excel": workbook([["Participants"], [], HEADING, CLEAN[0], ("Bo Berg", 12.0, CLEAN[1][2])]),
}


@pytest.mark.parametrize("content", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_a_roster_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content) == CLEAN


def test_canvas_export_is_read_without_its_extra_rows_and_its_test_student():
    [(row, entry)] = read_roster(CANVAS.encode())
    assert (row, entry.name, entry.lms_id, entry.student_id) == (4, "Ørum, Åse", "501", "007")
    assert (entry.login, entry.section) == ("ase", "Group 1")


def test_a_student_added_by_hand_to_a_canvas_export_is_kept():
    assert read(CANVAS + "Bo Berg,,12")[1:] == [("Bo Berg", "12", "")]


def test_an_id_is_read_without_a_spreadsheets_thousands_mark_and_a_dash_is_no_id():
    assert read("name;id\nAda;20.231\nBo;-\nCy;-") == [
        ("Ada", "20231", ""),
        ("Bo", "", ""),
        ("Cy", "", ""),
    ]


def test_a_pasted_list_may_have_names_alone_or_addresses_as_a_mail_program_writes_them():
    assert read("Åse Ørum\nBo Berg <bo@example.org>\ncy@example.org") == [
        ("Åse Ørum", "", ""),
        ("Bo Berg", "", "bo@example.org"),
        ("", "", "cy@example.org"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,email\nAda,ada@x.org\n\nBo,bo.x.org", "row 4: “bo.x.org” is not an e-mail address"),
        ("name,id\nAda,1\nBo,01", "row 3: has the same id or address as row 2"),
        ("Ada Berg\nBerg Ada", "row 2: has the same name as row 1"),
        ("name;id\nAda;2,03E+11", "row 2: a spreadsheet has rounded the id"),
        ("name,id\nBerg, Bo,7", "row 2: has more cells than the header"),
        ("Ada,17,18", "row 1: it is not clear what each part is"),
        ("name,id\n", "has no student in it"),
        ("", "has no student in it"),
        ("id\n" + "\n".join(map(str, range(1, MAX_STUDENTS + 2))), "at most 2000 students"),
    ],
    ids=range(9),
)
def test_a_bad_roster_is_refused_with_the_row_and_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@settings(max_examples=60)
@given(st.text('name,id;"\t\n@.1 é', max_size=40).map(str.encode) | st.binary(max_size=40))
def test_any_file_is_refused_or_gives_students_who_can_be_told_apart(content):
    try:
        entries = [entry for _row, entry in read_roster(content)]
    except InputError:
        return
    ids = [each for entry in entries for each in entry.ids()]
    assert len(ids) == len(set(ids))
    assert all(entry.name or entry.ids() for entry in entries)
