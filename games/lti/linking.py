"""From a launch to a course, a student or a teacher here."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem as PlatformsLineItem

from games.courses.models import Activity, Course, Student
from games.courses.queries.gradebook import Column
from games.courses.roster_files import MAX_STUDENTS, RosterEntry
from games.courses.services import courses, roster
from games.experiments.models import Run
from games.lti import tool
from games.lti.claims import Launch, Person
from games.lti.models import CourseLink, LineItem, Platform, TeacherAccount
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _


def link_of(platform: Platform, launch: Launch) -> CourseLink | None:
    """Each launch says where the platform's services are, and a teacher's refreshes the roster."""
    found = (
        _links(platform, launch).filter(course__is_hidden=False).select_related("course").first()
    )
    if found is None:
        return None
    if news := {k: v for k, v in _services(launch).items() if v and getattr(found, k) != v}:
        CourseLink.objects.filter(pk=found.pk).update(**news, next_sync_at=timezone.now())
    if launch.teaches:
        CourseLink.objects.filter(pk=found.pk).update(
            wants_roster=True, next_sync_at=timezone.now()
        )
    if launch.line_item_url and (activity := activity_of(found, launch)):
        known = {"link": found, "url": launch.line_item_url}
        LineItem.objects.get_or_create(activity=activity, defaults=known)
    return found


@transaction.atomic
def link(platform: Platform, launch: Launch, course: Course) -> CourseLink:
    courses.lock(course.pk)
    _links(platform, launch).filter(course__is_hidden=True).delete()
    if _links(platform, launch).exists() or CourseLink.objects.filter(course=course).exists():
        raise RefusedError("linked", _("One of the two courses is linked already."))
    # Any ids from an earlier link may be another platform's, and so other people's.
    course.students.update(lti_user_id="")
    return CourseLink.objects.create(
        platform=platform,
        deployment_id=launch.deployment_id,
        context_id=launch.context_id,
        title=launch.context_title[:255],
        course=course,
        **_services(launch),
    )


@transaction.atomic
def unlink(links: QuerySet[CourseLink]) -> None:
    """The students and their grades stay, and sign in with personal codes from then on."""
    Student.objects.filter(course__link__in=links).update(lti_user_id="")
    Run.objects.filter(pk__in=links.values("run")).delete()
    links.delete()


def activity_of(found: CourseLink, launch: Launch) -> Activity | None:
    with suppress(ValueError):
        return Activity.listed_in(found.course).filter(link_key=UUID(launch.activity)).first()
    return None


@transaction.atomic
def teacher_for(platform: Platform, launch: Launch) -> User:
    """Never an account that was there before, whatever name or address the platform gives."""
    own = {"platform": platform, "lti_user_id": launch.user_id}
    if account := TeacherAccount.objects.filter(**own).first():
        if not account.user.is_active:
            cause = _("This account has been suspended. Ask an administrator to let you back in.")
            raise RefusedError("suspended", cause)
        return account.user
    stem = "@".join(slugify(text)[:60] or "teacher" for text in (launch.name, platform.name))
    names = (f"{stem}.{number}" if number > 1 else stem for number in range(1, 10_000))
    name = next(each for each in names if not User.objects.filter(username__iexact=each).exists())
    return TeacherAccount.objects.create(**own, user=User.objects.create_user(name)).user


def student_for(found: CourseLink, launch: Launch) -> Student:
    if not launch.studies:
        cause = _("You are neither a student nor a teacher of this course in Canvas or Moodle.")
        raise RefusedError("no_role", cause)
    known = found.course.students.filter(lti_user_id=launch.user_id, has_left=False).first()
    return known or enrol(found.course, [launch])[0]


@transaction.atomic
def enrol(course: Course, people: Iterable[Person]) -> list[Student]:
    """Each takes over an entry with their id or address, unless another account has it."""
    students = list(courses.lock(course.pk).students.all())
    by_account = {each.lti_user_id: each for each in students}
    known, found = roster.Roster(students), []
    for person in people:
        entry = person.entry()
        fitting = known.with_ids_of(entry)
        unlinked = (each for each in fitting if not each.lti_user_id)
        student = by_account.get(person.user_id) or next(unlinked, None)
        if any(each is not student for each in fitting):
            entry = RosterEntry.model_construct(name=entry.name)
        if student is None:
            if known.count >= MAX_STUDENTS:
                raise RefusedError("full", _("This course is full."))
            student = roster.new_student(course, entry)
            student.name = student.name or person.user_id[:120]
            known.add(student)
        is_new = student.has_left or student.lti_user_id != person.user_id
        if roster.fill_in(student, entry) or is_new:
            student.lti_user_id, student.has_left = person.user_id, False
            student.save()
            Course.mark_grades_changed(course.pk)
        by_account[person.user_id] = student
        found.append(student)
    return found


def deep_link(platform: Platform, launch: Launch, url: str, column: Column | None) -> str:
    """The signed answer that makes a link to an activity or, with none, to the course's page."""
    resource = DeepLinkResource().set_url(url).set_title("Server Commons")
    if column:
        resource.set_title(str(column.activity))
        resource.set_custom_params({"activity": str(column.activity.link_key)})
    if column and column.out_of:
        resource.set_lineitem(line_item_for(column))
    settings: Any = launch.deep_linking and launch.deep_linking.model_dump()
    made = DeepLink(tool.registration(platform), launch.deployment_id, settings)
    return made.get_response_jwt([resource])


def line_item_for(column: Column) -> PlatformsLineItem:
    made = PlatformsLineItem().set_tag(str(column.activity.link_key))
    return made.set_label(str(column.activity)).set_score_maximum(column.out_of)


def _links(platform: Platform, launch: Launch) -> QuerySet[CourseLink]:
    return platform.links.filter(deployment_id=launch.deployment_id, context_id=launch.context_id)


def _services(launch: Launch) -> dict[str, str]:
    scopes = " ".join(sorted(launch.scopes))
    return {
        "members_url": launch.members_url,
        "line_items_url": launch.line_items_url,
        "scopes": scopes,
    }
