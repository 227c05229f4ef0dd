"""Sending a course's grades to its platform. Only those that have changed are sent."""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem as PlatformsLineItem

from games.courses.models import Student
from games.courses.queries.gradebook import Cell, Column, gradebook
from games.lti import linking, tool
from games.lti.models import CourseLink, LineItem, SentGrade

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
# With these, the platform is refusing this one grade, and may well take the others.
_ABOUT_ONE_GRADE = (400, 403, 404, 409, 422)


def send_changed(link: CourseLink, connector: tool.Connector) -> Iterator[None]:
    """Yields after each new grade, so that the caller can stop. Raises if the platform is down."""
    endpoints: Any = {"scope": link.scopes.split(), "lineitems": link.line_items_url}
    service, book = AssignmentsGradesService(connector, endpoints), gradebook(link.course)
    items = {each.activity_id: each for each in link.line_items.all()}
    refused_again = []
    for at, column in enumerate(book.columns):
        item = items.get(column.activity.pk)
        sent = {each.student_id: each for each in item.grades.all()} if item else {}
        for row in book.rows:
            own, cell = sent.get(row.student.pk) or SentGrade(student=row.student), row.cells[at]
            if not (row.student.lti_user_id and column.out_of):
                continue
            if own.accepted == _summary(column, cell):
                if own.error:
                    SentGrade.objects.filter(pk=own.pk).update(error="")
                continue
            if (item := item or _find_or_create(service, link, column)) is None:
                break
            own.line_item = item
            if own.error:
                # Last, so that grades which are always refused cannot hold up the rest.
                refused_again.append((own, row.student, column, cell))
                continue
            _send(service, own, row.student, column, cell)
            yield
    for each in refused_again:
        _send(service, *each)


def _summary(column: Column, cell: Cell) -> str:
    return "" if cell.points is None else f"{cell.points:g}/{column.out_of:g}"


def _find_or_create(
    service: AssignmentsGradesService, link: CourseLink, column: Column
) -> LineItem | None:
    """None if the platform takes grades only for the links that a teacher has made there."""
    if not (link.line_items_url and service.can_create_lineitem()):
        return None
    found = service.find_or_create_lineitem(linking.line_item_for(column))
    known = {"link": link, "url": found.get_id()}
    return LineItem.objects.get_or_create(activity=column.activity, defaults=known)[0]


def _send(
    service: AssignmentsGradesService, own: SentGrade, student: Student, column: Column, cell: Cell
) -> None:
    grade = Grade().set_user_id(student.lti_user_id)
    grade.set_timestamp(timezone.now().isoformat(timespec="milliseconds"))
    if cell.points is None:
        # LTI has no mark for excused. A score with no points clears the earlier one.
        grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
    else:
        grade.set_score_given(cell.points).set_score_maximum(column.out_of)
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        if cell.finished_at:
            grade.set_submitted_at(cell.finished_at.isoformat(timespec="milliseconds"))
    try:
        service.put_grade(grade, PlatformsLineItem().set_id(own.line_item.url))
    except LtiServiceException as error:
        is_the_scores = "scores" in error.response.url
        if not (is_the_scores and error.response.status_code in _ABOUT_ONE_GRADE):
            raise
        own.error = answer_in(error)
    else:
        own.accepted, own.error = _summary(column, cell), ""
    own.save()


def answer_in(error: LtiServiceException) -> str:
    said = " ".join(error.response.text[:200].replace("\0", "").split())
    return f"HTTP {error.response.status_code} {said}".strip()
