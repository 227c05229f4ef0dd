from datetime import date, datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Query, Router, Status
from ninja.errors import AuthenticationError
from pydantic import BaseModel, Field

from frontend.api.auth import Request
from frontend.api.history import Filters
from frontend.presenters.courses import gradebook_json
from frontend.presenters.links import enrol_link, page_of
from frontend.responses import download_of_course
from games.courses.models import Course
from games.courses.queries.gradebook import gradebook
from games.courses.services import copying, courses, privacy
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


def _as_owner(request: Request, id: UUID) -> Course:
    return services.require_owner(own_course(request, id), request.auth)
