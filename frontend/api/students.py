from typing import Annotated, Any
from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import File, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from frontend.api.auth import Request
from frontend.api.courses import Changes, own_course
from frontend.presenters.courses import gradebook_json
from frontend.presenters.links import personal_link
from frontend.responses import download_of_student
from frontend.slow_requests import UPLOADS, run_in_pool
from games.courses import roster_files
from games.courses.exports.archive import entry_of
from games.courses.models import Activity, Course, Student
from games.courses.queries.gradebook import gradebook
from games.courses.roster_files import RosterEntry
from games.courses.services import assignments, merging, privacy, roster
from games.courses.services.assignments import AdjustmentSpec
from server_sim.schema import Schema

router = Router(tags=["courses"])


class StudentOut(BaseModel):
    id: int
    name: str
    student_id: str
    email: str
    login: str
    lms_id: str
    section: str
    has_left: bool
    consents: bool | None
    personal_code: str
    personal_link: str


class StudentsIn(Schema):
    students: Annotated[tuple[RosterEntry, ...], Field(max_length=roster_files.MAX_STUDENTS)]


class StudentChanges(RosterEntry):
    has_left: bool = False


class RosterOut(BaseModel):
    added: int
    changed: int
    unchanged: int


class OtherStudentIn(Schema):
    other: Annotated[int, Field(ge=1, lt=2**63)]


@router.put(
    "/courses/{id}/students/{student}/adjustments/{activity}",
    summary="Excuse, override, or give more time or attempts",
)
def adjust(
    request: Request, id: UUID, student: int, activity: UUID, spec: AdjustmentSpec
) -> dict[str, Any]:
    """It answers with the student's row of the gradebook. An empty body undoes it."""
    who = _student(request, id, student)
    assignments.adjust(get_object_or_404(Activity.listed_in(who.course), uid=activity), who, spec)
    return dict(gradebook_json(who.course, gradebook(who.course, who))["students"][0])


@router.get("/courses/{id}/students", summary="Read the roster")
def list_students(request: Request, id: UUID) -> list[StudentOut]:
    return [_student_out(request, each) for each in own_course(request, id).students.all()]


@router.post("/courses/{id}/students", summary="Add students, or update those with the same ids")
def add_students(request: Request, id: UUID, given: StudentsIn) -> RosterOut:
    course = own_course(request, id)
    return _import(course, roster_files.without_repeats(list(enumerate(given.students, start=1))))


@router.post("/courses/{id}/roster", summary="The same, from a CSV or Excel file")
def upload_roster(request: Request, id: UUID, file: File[UploadedFile]) -> RosterOut:
    course, content = own_course(request, id), file.read(roster_files.MAX_BYTES + 1)
    return _import(course, run_in_pool(UPLOADS, roster_files.read_roster, content))


@router.patch("/courses/{id}/students/{student}", summary="Change a student's details")
def change_student(request: Request, id: UUID, student: int, changes: Changes) -> StudentOut:
    who = _student(request, id, student)
    given = StudentChanges.parse(dict(entry_of(who), has_left=who.has_left) | changes)
    roster.edit(who, given, has_left=given.has_left)
    return _student_out(request, who)


@router.delete("/courses/{id}/students/{student}", response={204: None}, summary="Erase a student")
def erase_student(request: Request, id: UUID, student: int) -> Status[None]:
    privacy.erase(_student(request, id, student))
    return Status(204, None)


@router.post("/courses/{id}/students/{student}/reissue", summary="Make a new personal code")
def reissue_code(request: Request, id: UUID, student: int) -> StudentOut:
    roster.reissue(who := _student(request, id, student))
    return _student_out(request, who)


@router.post("/courses/{id}/students/{student}/merge", summary="Merge another entry into this one")
def merge_students(request: Request, id: UUID, student: int, given: OtherStudentIn) -> StudentOut:
    merging.merge(who := _student(request, id, student), _student(request, id, given.other))
    return _student_out(request, who)


@router.get(
    "/courses/{id}/students/{student}/exports/{name}",
    response={200: bytes},
    summary="Download all that the course holds about a student, as all.xlsx or all.json",
)
def export_student(request: Request, id: UUID, student: int, name: str) -> FileResponse:
    return download_of_student(_student(request, id, student), name)


def _import(course: Course, rows: list[tuple[int, RosterEntry]]) -> RosterOut:
    change = roster.import_entries(course, rows)
    return RosterOut(
        added=len(change.added), changed=len(change.changed), unchanged=change.unchanged
    )


def _student(request: Request, id: UUID, pk: int) -> Student:
    return get_object_or_404(own_course(request, id).students, pk=pk)


def _student_out(request: Request, student: Student) -> StudentOut:
    return StudentOut.model_validate(
        vars(student) | {"personal_link": personal_link(request, student)}
    )
