"""Keeping a linked course in step with its platform: a worker fetches the roster and sends grades.

The web process queues a run for each link that is due. A run that fails sets the time of the next.
"""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import chain

import requests
from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.utils import timezone
from pydantic import ValidationError
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.names_roles import NamesRolesProvisioningService

from games.accounts.models import Visitor
from games.classroom.services.rooms.deleting import release_browsers
from games.core import sql
from games.courses.models import Adjustment
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds.base import ProgressReporter, RunKind
from games.lti import grades, linking, tool
from games.lti.claims import Person
from games.lti.models import CourseLink, SentGrade
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Schema

FIRST_RETRY_AFTER = timedelta(seconds=30)
# Each wait is twice the one before, so the last try comes after about 17 hours.
MAX_FAILURES = 12
# A run then gives the worker back, and the next one goes on.
SECONDS_IN_A_RUN = 20
MAX_ROSTER_PAGES = 200


class Sync(Schema):
    version: FirstVersion = 1
    link: int


def queue_those_due() -> None:
    # Most sites have none, and building the query below would be much of an idle server's work.
    if not sql.count(CourseLink):
        return
    due = CourseLink.objects.filter(_is_due()).exclude(run__status__in=Run.UNFINISHED)
    for pk in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            link = CourseLink.objects.select_for_update(no_key=True).filter(pk=pk).first()
            if link is None or (link.run and link.run.status in Run.UNFINISHED):
                continue
            if link.run and link.run.status == Run.Status.FAILED:
                _record_failure(link, link.run.error)
                link.run.delete()
                continue
            Run.objects.filter(pk=link.run_id or 0).delete()
            run = runs.submit(Visitor(""), KIND, Sync(link=pk))
            CourseLink.objects.filter(pk=pk).update(run=run)


def is_under_way(link: CourseLink) -> bool:
    return CourseLink.objects.filter(
        _is_due() | Q(run__status__in=Run.UNFINISHED), pk=link.pk
    ).exists()


def _is_due() -> Q:
    """New grades wait while a retry is pending, so that a platform that is down is not flooded."""
    has_news = Q(error="", course__grades_changed_at__gt=F("grades_synced_at"))
    is_open = Q(course__is_hidden=False, course__is_anonymised=False)
    return is_open & (has_news | Q(next_sync_at__lte=timezone.now()))


def sync_now(link: CourseLink) -> None:
    """Also after it has given up, and with the roster."""
    CourseLink.objects.filter(pk=link.pk).update(
        wants_roster=True, failures=0, next_sync_at=timezone.now()
    )
    queue_those_due()


def _execute(given: Sync, _report: ProgressReporter) -> Sync:
    for link in CourseLink.objects.filter(pk=given.link):
        try:
            _sync(link)
        except LtiServiceException as error:
            _record_failure(link, grades.answer_in(error))
        except (requests.RequestException, LtiException, RefusedError, ValidationError) as error:
            _record_failure(link, str(error)[:300])
    return given


def _sync(link: CourseLink) -> None:
    row, connector = CourseLink.objects.filter(pk=link.pk), tool.Connector(link.platform)
    if link.wants_roster and link.members_url:
        try:
            _fetch_roster(link, connector)
            row.update(wants_roster=False, roster_error="", roster_synced_at=timezone.now())
        except LtiServiceException as error:
            if error.response.status_code not in (400, 401, 403, 404):
                raise
            # A platform that refuses its roster may still take the grades.
            row.update(wants_roster=False, roster_error=grades.answer_in(error))
    began_at, stop_at = timezone.now(), time.monotonic() + SECONDS_IN_A_RUN
    may_send = grades.SCORE_SCOPE in link.scopes.split()
    for _sent in grades.send_changed(link, connector) if may_send else ():
        if time.monotonic() > stop_at:
            row.update(error="", next_sync_at=timezone.now())
            return
    row.update(grades_synced_at=began_at)
    if refused_grades(link).exists():
        _record_failure(link, "")
    else:
        row.update(failures=0, error="", next_sync_at=_next_deadline(link, began_at))


def refused_grades(link: CourseLink) -> QuerySet[SentGrade]:
    return SentGrade.objects.filter(line_item__link=link, student__has_left=False).exclude(error="")


def _record_failure(link: CourseLink, error: str) -> None:
    failures = min(link.failures + 1, MAX_FAILURES)
    retry_at = timezone.now() + FIRST_RETRY_AFTER * 2 ** (failures - 1)
    times = retry_at if failures < MAX_FAILURES else None, _next_deadline(link, timezone.now())
    CourseLink.objects.filter(pk=link.pk).update(
        failures=failures, error=error, next_sync_at=min(filter(None, times), default=None)
    )


def _next_deadline(link: CourseLink, after: datetime) -> datetime | None:
    """Missing homework then gets its zero."""
    extensions = Adjustment.objects.filter(activity__course=link.course)
    deadlines = (
        rows.filter(due_at__gt=after).aggregate(first=Min("due_at"))["first"]
        for rows in (link.course.activities.all(), extensions)
    )
    return min(filter(None, deadlines), default=None)


def _fetch_roster(link: CourseLink, connector: tool.Connector) -> None:
    """Whoever came from the platform and is no longer there is marked as having left."""
    service = NamesRolesProvisioningService(
        connector, {"context_memberships_url": link.members_url}
    )
    pages: list[Iterable[object]] = []
    url = link.members_url
    while url and len(pages) < MAX_ROSTER_PAGES:
        members, following = service.get_members_page(url)
        pages.append(members)
        url = following or ""
    people = [each for each in map(Person.model_validate, chain(*pages)) if each.studies]
    with transaction.atomic():
        present = [each.pk for each in linking.enrol(link.course, people)]
        gone = link.course.students.filter(has_left=False).exclude(lti_user_id="")
        for student in () if url else gone.exclude(pk__in=present):
            student.has_left = True
            student.save(update_fields=["has_left"])
            release_browsers(student.players())


KIND = RunKind(
    name="lti-sync",
    title=_("Canvas or Moodle"),
    parameters=Sync,
    result=Sync,
    describe=lambda given: str(given.link),
    queue=lambda _given: "short",
    execute=_execute,
)
