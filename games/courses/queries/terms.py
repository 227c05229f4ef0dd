"""When and how often one student may do an assignment, and what they may be told of it."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from games.core import sql
from games.courses.models import Activity, Adjustment, Attempt, Student


@dataclass(frozen=True)
class Terms:
    assignment: Activity
    student: Student
    due_at: datetime | None
    attempts_allowed: int
    attempts: list[Attempt]

    @classmethod
    def of(cls, assignment: Activity, student: Student) -> "Terms":
        adjusted = sql.select(Adjustment, activity_id=assignment.pk, student_id=student.pk)
        own = next(iter(adjusted), None) or Adjustment()
        allowed = assignment.attempts_allowed + own.extra_attempts
        attempts = sql.select(Attempt, assignment_id=assignment.pk, student_id=student.pk)
        attempts.sort(key=lambda each: each.number)
        for attempt in attempts:
            attempt.assignment, attempt.student = assignment, student
        return cls(assignment, student, due_time(assignment, own), allowed, attempts)

    @property
    def has_opened(self) -> bool:
        return self.assignment.opens_at <= timezone.now()

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and timezone.now() > self.due_at

    @property
    def finished(self) -> list[Attempt]:
        return [each for each in self.attempts if each.finished_at]

    @property
    def is_closed(self) -> bool:
        """Late work is for those who have handed nothing in, or were given a further attempt."""
        has_extra = self.attempts_allowed > max(
            self.assignment.attempts_allowed, len(self.finished)
        )
        may_be_late = self.assignment.accepts_late_work and (has_extra or not self.finished)
        return self.is_overdue and not may_be_late

    @property
    def under_way(self) -> Attempt | None:
        """Merging two students may leave more attempts than are allowed. Those stay unused."""
        if self.is_closed or not self.has_opened or len(self.finished) >= self.attempts_allowed:
            return None
        return next((each for each in self.attempts if not each.finished_at), None)

    @property
    def may_start(self) -> bool:
        is_open = self.has_opened and not self.is_closed
        return is_open and len(self.finished) == len(self.attempts) < self.attempts_allowed

    @property
    def shows_answers(self) -> bool:
        """Only once knowing a quiz's answers cannot help in a later attempt."""
        if self.assignment.holds_answers:
            extensions = self.assignment.adjustments.filter(due_at__gt=timezone.now())
            if not self.is_overdue or extensions.exists():
                return False
        return self.is_closed or len(self.finished) + bool(self.under_way) >= self.attempts_allowed


def due_time(assignment: Activity, adjustment: Adjustment) -> datetime | None:
    """An extension never shortens the time, also when the assignment is moved afterwards."""
    usual = assignment.due_at
    return max(usual, adjustment.due_at) if usual and adjustment.due_at else usual
