"""Who is in a course: importing a roster, enrolling oneself, and personal codes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from games.classroom import codes
from games.classroom.sanitising import sanitise_line
from games.classroom.services.rooms.deleting import release_browsers
from games.courses.models import Course, Student
from games.courses.models.courses import new_personal_code
from games.courses.roster_files import (
    IDENTIFIERS,
    MAX_PROBLEMS,
    MAX_STUDENTS,
    RosterEntry,
    id_key,
    in_row,
    name_key,
    too_many_students,
)
from games.courses.services import courses
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _

_DETAILS = tuple(RosterEntry.model_fields)


class Roster:
    """A course's students in memory, to be looked up by any of their ids."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._by_key: dict[tuple[str, str], Student] = {}
        self._by_name: dict[tuple[str, ...], list[Student]] = defaultdict(list)
        self.count = 0
        for student in students:
            self.add(student)

    def add(self, student: Student) -> None:
        self.count += 1
        self._by_name[name_key(student.name)].append(student)
        self._by_key |= {
            (k, id_key(text)): student for k in IDENTIFIERS if (text := getattr(student, k))
        }

    def with_ids_of(self, entry: RosterEntry) -> list[Student]:
        """A student who is asked for an id may type their address or their login instead."""
        keys = [*entry.ids(), *(("student_id", v) for k, v in entry.ids() if k != "lms_id")]
        found = (self._by_key[key] for key in keys if key in self._by_key)
        return list({id(each): each for each in found}.values())

    def with_typed_id(self, typed: str) -> Student | None:
        keys = ((kind, id_key(typed)) for kind in ("student_id", "email", "login"))
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    def named(self, name: str) -> list[Student]:
        return self._by_name.get(name_key(name), [])


@dataclass
class RosterChange:
    added: list[Student] = field(default_factory=list)
    changed: list[Student] = field(default_factory=list)
    unchanged: int = 0


def plan_import(course: Course, entries: Sequence[tuple[int, RosterEntry]]) -> RosterChange:
    """What an import would do. It removes nobody, and brings back nobody who has left."""
    roster, change, problems = Roster(course.students.all()), RosterChange(), []
    rows_by_student: dict[int, int] = {}
    for row, entry in entries:
        found = roster.with_ids_of(entry) or _only_namesake(roster, entry, rows_by_student)
        if len(found) > 1:
            names = {"one": found[0].name, "other": found[1].name}
            cause = _("fits both “%(one)s” and “%(other)s”; merge those two first", **names)
            problems.append(in_row(row, cause))
        elif not found:
            change.added.append(new_student(course, entry))
        elif (first := rows_by_student.setdefault(found[0].pk, row)) != row:
            problems.append(in_row(row, _("is the same student as row %(row)s", row=first)))
        elif fill_in(found[0], entry):
            change.changed.append(found[0])
        else:
            change.unchanged += 1
    if problems:
        raise InputError(problems[:MAX_PROBLEMS])
    if roster.count + len(change.added) > MAX_STUDENTS:
        raise too_many_students()
    return change


@transaction.atomic
def import_entries(course: Course, entries: Sequence[tuple[int, RosterEntry]]) -> RosterChange:
    change = plan_import(courses.lock(course.pk), entries)
    Student.objects.bulk_create(change.added)
    for student in change.changed:
        student.save(update_fields=_DETAILS)
    Course.mark_grades_changed(course.pk)
    return change


def new_student(course: Course, entry: RosterEntry) -> Student:
    name = entry.name or (entry.email or entry.login or entry.student_id or entry.lms_id)[:120]
    details = entry.to_json() | {"name": name}
    return Student(course=course, personal_code=new_personal_code(), **details)


def fill_in(student: Student, entry: RosterEntry) -> bool:
    """Returns whether anything changed. What the entry leaves empty stays."""
    given = {key: value for key, value in entry if value}
    changes = {key: value for key, value in given.items() if getattr(student, key) != value}
    vars(student).update(changes)
    return bool(changes)


def _only_namesake(roster: Roster, entry: RosterEntry, taken: Iterable[int]) -> list[Student]:
    """One who has another id of the same kind is someone else."""
    fitting = [
        each
        for each in roster.named(entry.name)
        if each.pk not in taken and not any(getattr(each, key) for key, _value in entry.ids())
    ]
    return fitting if len(fitting) == 1 else []


@transaction.atomic
def edit(student: Student, entry: RosterEntry, *, has_left: bool) -> None:
    others = courses.lock(student.course_id).students.exclude(pk=student.pk)
    if rivals := Roster(others).with_ids_of(entry):
        cause = _(
            "“%(name)s” has that id or address. If they are the same student, merge the two.",
            name=rivals[0].name,
        )
        raise RefusedError("taken", cause)
    vars(student).update(
        entry.to_json() | {"name": entry.name or student.name, "has_left": has_left}
    )
    student.save(update_fields=[*_DETAILS, "has_left"])
    if has_left:
        release_browsers(student.players())
    Course.mark_grades_changed(student.course_id)


@transaction.atomic
def enrol(course_id: int, typed_name: str, typed_id: str, *, is_sure: bool = False) -> Student:
    """For a student with no personal code yet. They take their entry, or get a new one.

    One whose name is on the roster with another id has probably mistyped it, unless `is_sure`.
    """
    course = courses.lock(course_id)
    name, typed_id = sanitise_line(typed_name), sanitise_line(typed_id)
    if course.enrolment == Course.Enrolment.PERSONAL:
        raise RefusedError("locked", _("You need your personal link or code. Ask your teacher."))
    roster = Roster(course.students.all())
    student = _own_entry(roster, name, typed_id)
    if student and (student.signed_in_at or student.has_left):
        cause = _(
            "Someone has already joined with that name or id. If it was you, type your personal "
            "code. If you have lost it, or it was not you, ask your teacher for a new one."
        )
        raise RefusedError("taken", cause)
    if student is None:
        if course.enrolment == Course.Enrolment.ROSTER or not name:
            raise RefusedError(
                "unknown", _("That is not on the roster. Check it, or ask your teacher.")
            )
        if not is_sure and any(not each.signed_in_at for each in roster.named(name)):
            cause = _(
                "Someone with your name is on the roster, but with another id. Check your id. If "
                "it is right, press the button again."
            )
            raise RefusedError("check_id", cause)
        if roster.count >= MAX_STUDENTS:
            raise RefusedError("full", _("This course is full."))
        own_id = {"email" if "@" in typed_id else "student_id": typed_id}
        student = new_student(course, RosterEntry.parse({"name": name, **own_id}))
    student.signed_in_at = timezone.now()
    student.save()
    return student


def _own_entry(roster: Roster, name: str, typed_id: str) -> Student | None:
    if student := typed_id and roster.with_typed_id(typed_id):
        return student
    namesakes = roster.named(name) if name else []
    without_ids = [each for each in namesakes if not (each.student_id or each.email or each.login)]
    if namesakes and not (typed_id or without_ids):
        cause = _("That name is on the roster. Type your student id or e-mail address too.")
        raise RefusedError("needs_id", cause)
    # A namesake who has joined already is someone else, if this one has an id to show it.
    return next((each for each in without_ids if not (typed_id and each.signed_in_at)), None)


def student_with_code(typed: str) -> Student:
    students = Student.objects.filter(course__is_hidden=False, course__is_anonymised=False)
    found = students.filter(personal_code=codes.normalised(typed)).select_related("course").first()
    if found is None:
        cause = _("Nobody has that personal code. Your teacher can give you a new one.")
        raise RefusedError("wrong_code", cause)
    if found.has_left:
        raise RefusedError("has_left", _("You are no longer in this course. Ask your teacher."))
    return found


def mark_signed_in(student: Student) -> None:
    Student.objects.filter(pk=student.pk).update(signed_in_at=timezone.now())


@transaction.atomic
def reissue(student: Student) -> None:
    """The old code stops working, and every browser that had it is signed out."""
    courses.lock(student.course_id)
    student.personal_code = new_personal_code()
    student.save(update_fields=["personal_code"])
    release_browsers(student.players())
