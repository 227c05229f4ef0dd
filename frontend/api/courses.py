from datetime import date, datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import Body, File, Query, Router, Status, UploadedFile
from ninja.errors import AuthenticationError
from pydantic import BaseModel, Field

from frontend.api.auth import Request
from frontend.api.history import Filters
from frontend.presenters.courses import gradebook_json
from frontend.presenters.links import enrol_link, page_of, personal_link
from frontend.responses import download_of_course, download_of_student
from frontend.slow_requests import UPLOADS, run_in_pool
from games.courses import roster_files
from games.courses.exports.archive import entry_of
from games.courses.models import Activity, Course, Student
from games.courses.queries.gradebook import gradebook
from games.courses.roster_files import RosterEntry
from games.courses.services import assignments, copying, courses, merging, privacy, roster
from games.courses.services.assignments import AdjustmentSpec
from games.courses.services.courses import CourseSettings
from games.history import services
from games.lti import linking
from games.lti.models import CourseLink
from server_sim.schema import Name, Schema

router = Router(tags=["courses"])

Changes = Body[dict[str, Any]]


class CourseOut(BaseModel):
    id: UUID
    title: str
    time_zone: str
    enrolment: Course.Enrolment
    drop_lowest: int
    note: str
    created_at: datetime
    page: str
    code: str
    enrol_link: str
    co_teachers: list[str]
    is_anonymised: bool


class CoursePage(BaseModel):
    count: int
    items: list[CourseOut]


class CopyIn(Schema):
    title: Name
    first_day: Annotated[date, Field(ge=date(2000, 1, 1), le=date(2190, 1, 1))]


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


def own_course(request: Request, id: UUID) -> Course:
    return get_object_or_404(Course.open_to(request.auth), uid=id)


def _out(request: Request, course: Course) -> CourseOut:
    return CourseOut(
        **CourseSettings.of(course).to_json(),
        id=course.uid,
        created_at=course.created_at,
        page=page_of(course),
        code=course.code,
        enrol_link=enrol_link(request, course),
        co_teachers=[each.username for each in course.co_teachers.all()],
        is_anonymised=course.is_anonymised,
    )


@router.get("/courses", summary="Search your courses, the newest first")
def list_courses(request: Request, filters: Query[Filters]) -> CoursePage:
    rows = services.search(Course.open_to(request.auth), services.Search(q=filters.q))
    found = rows[filters.offset : filters.offset + filters.limit]
    return CoursePage(count=rows.count(), items=[_out(request, each) for each in found])


@router.post("/courses", response={201: CourseOut}, summary="Create a course")
def create_course(request: Request, settings: CourseSettings) -> Status[CourseOut]:
    if not request.auth.user_id:
        raise AuthenticationError
    return Status(201, _out(request, courses.create(request.auth, settings)))


@router.get("/courses/{id}", summary="Read a course")
def read_course(request: Request, id: UUID) -> CourseOut:
    return _out(request, own_course(request, id))


@router.patch("/courses/{id}", summary="Change some of the settings that it was created with")
def change_course(request: Request, id: UUID, changes: Changes) -> CourseOut:
    course = own_course(request, id)
    courses.configure(course, CourseSettings.parse(CourseSettings.of(course).to_json() | changes))
    return _out(request, course)


@router.delete("/courses/{id}", response={204: None}, summary="Delete it, with its rooms")
def delete_course(request: Request, id: UUID) -> Status[None]:
    privacy.delete(course := _as_owner(request, id))
    linking.unlink(CourseLink.objects.filter(course=course))
    return Status(204, None)


@router.post("/courses/{id}/anonymise", summary="Forget who its students were")
def anonymise_course(request: Request, id: UUID) -> CourseOut:
    privacy.anonymise(course := _as_owner(request, id))
    linking.unlink(CourseLink.objects.filter(course=course))
    return read_course(request, id)


@router.post("/courses/{id}/copy", response={201: CourseOut}, summary="Copy it for the next term")
def copy_course(request: Request, id: UUID, given: CopyIn) -> Status[CourseOut]:
    made = copying.copy(own_course(request, id), request.auth, given.title, given.first_day)
    return Status(201, _out(request, made))


@router.put("/courses/{id}/co-teachers/{name}", summary="Add a teacher")
def add_course_teacher(request: Request, id: UUID, name: str) -> CourseOut:
    courses.add_teacher_named(_as_owner(request, id), name)
    return read_course(request, id)


@router.delete("/courses/{id}/co-teachers/{name}", summary="Remove a teacher")
def remove_course_teacher(request: Request, id: UUID, name: str) -> CourseOut:
    courses.remove_teacher(_as_owner(request, id), name)
    return read_course(request, id)


@router.get("/courses/{id}/exports/{name}", response={200: bytes}, summary="Download it")
def export_course(request: Request, id: UUID, name: str) -> FileResponse:
    """`name` is `gradebook.xlsx`, `canvas.csv`, `moodle.csv`, `research.xlsx` or `all.json`."""
    return download_of_course(own_course(request, id), name)


@router.get("/courses/{id}/gradebook", summary="Read the gradebook")
def read_gradebook(request: Request, id: UUID) -> dict[str, Any]:
    """It has `activities`, and `students` who each have one of `cells` for each activity.

    A cell has a `status`, its `points`, the `right` answers and any `adjustment`.
    """
    course = own_course(request, id)
    return gradebook_json(course, gradebook(course))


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


def _as_owner(request: Request, id: UUID) -> Course:
    return services.require_owner(own_course(request, id), request.auth)


def _student(request: Request, id: UUID, pk: int) -> Student:
    return get_object_or_404(own_course(request, id).students, pk=pk)


def _student_out(request: Request, student: Student) -> StudentOut:
    return StudentOut.model_validate(
        vars(student) | {"personal_link": personal_link(request, student)}
    )
