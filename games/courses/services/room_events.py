"""What a course does when something happens in one of its rooms."""

from django.dispatch import receiver

from games.classroom import signals
from games.classroom.models import Player, Room
from games.courses.models import Activity, Course, Game, Student
from games.courses.services import consent, homework


@receiver([signals.lesson_ended, signals.questions_closed, signals.room_closed])
def _count_it(room: Room, **_signal: object) -> None:
    """A game of homework counts when it ends, also if its student never returns to the page."""
    if not room.is_in_course:
        return
    if room.is_solo:
        for game in Game.objects.filter(room=room).select_related("attempt__assignment"):
            if homework.was_played(game):
                homework.advance(game.attempt_id, game.attempt.assignment, game.task)
    else:
        for course_id in Activity.objects.filter(room=room).values_list("course", flat=True):
            Course.mark_grades_changed(course_id)


@receiver(signals.consent_given)
def _hold_consent_for_the_course(player: Player, **_signal: object) -> None:
    for student in Student.objects.filter(attendances__player=player):
        consent.record(student, bool(player.consents))
