from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from frontend.api.auth import Request
from frontend.api.courses import Changes, own_course
from frontend.api.history import MAX_ON_A_PAGE
from frontend.presenters.courses import homework_tallies
from frontend.presenters.links import page_of_activity
from frontend.presenters.questions import Tally
from games.courses.models import Activity, Course
from games.courses.services import assignments
from games.courses.services.assignments import AssignmentSpec

router = Router(tags=["courses"])


class AssignmentIn(AssignmentSpec):
    course: UUID


class AssignmentOut(AssignmentIn):
    id: UUID
    page: str


class AssignmentPage(BaseModel):
    count: int
    items: list[AssignmentOut]


class AssignmentFilters(BaseModel):
    course: UUID | None = None
    limit: Annotated[int, Field(ge=1, le=MAX_ON_A_PAGE)] = 50
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


class AttemptOut(BaseModel):
    student: int
    number: int
    tasks_done: int
    right_answers: int
    started_at: datetime
    finished_at: datetime | None


@router.get("/assignments", summary="List your homework, in the order that it opens")
def list_assignments(request: Request, filters: Query[AssignmentFilters]) -> AssignmentPage:
    rows = _all(request).filter(course__uid=filters.course) if filters.course else _all(request)
    found = rows[filters.offset : filters.offset + filters.limit]
    return AssignmentPage(count=rows.count(), items=list(map(_out, found)))


@router.post("/assignments", response={201: AssignmentOut}, summary="Set homework")
def create_assignment(request: Request, given: AssignmentIn) -> Status[AssignmentOut]:
    made = Activity(course=own_course(request, given.course))
    return Status(201, _out(assignments.save(made, given, request.auth)))


@router.get("/assignments/{id}", summary="Read an assignment")
def read_assignment(request: Request, id: UUID) -> AssignmentOut:
    return _out(_own(request, id))


@router.put("/assignments/{id}", summary="Replace it. Its steps are fixed once a student starts")
def replace_assignment(request: Request, id: UUID, spec: AssignmentSpec) -> AssignmentOut:
    return _out(assignments.save(_own(request, id), spec, request.auth))


@router.patch("/assignments/{id}", summary="Change some of the same keys")
def change_assignment(request: Request, id: UUID, changes: Changes) -> AssignmentOut:
    row = _own(request, id)
    spec = AssignmentSpec.parse(assignments.settings_of(row) | {"steps": row.plan.steps} | changes)
    return _out(assignments.save(row, spec, request.auth))


@router.delete("/assignments/{id}", response={204: None}, summary="Delete it, with all its work")
def delete_assignment(request: Request, id: UUID) -> Status[None]:
    assignments.delete(_own(request, id), request.auth)
    return Status(204, None)


@router.get("/assignments/{id}/attempts", summary="See who has done it")
def list_attempts(request: Request, id: UUID) -> list[AttemptOut]:
    return [
        AttemptOut(**row) for row in _own(request, id).attempts.values(*AttemptOut.model_fields)
    ]


@router.get("/assignments/{id}/questions", summary="Count the answers of the first attempts")
def read_homework_questions(request: Request, id: UUID) -> list[Tally]:
    return [tally for tally, _answers in homework_tallies(_own(request, id))]


def _all(request: Request) -> QuerySet[Activity]:
    return Activity.assignments().filter(course__in=Course.open_to(request.auth))


def _own(request: Request, id: UUID) -> Activity:
    return get_object_or_404(_all(request), uid=id)


def _out(row: Activity) -> AssignmentOut:
    where = {"id": row.uid, "course": row.course.uid, "page": page_of_activity(row)}
    return AssignmentOut(**assignments.settings_of(row), steps=row.plan.steps, **where)
