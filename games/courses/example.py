"""The four-week course that a teacher can start from. Its guide is `WEEKS`, shown as a page."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from games.accounts.models import Visitor
from games.catalog import lesson_lookup
from games.catalog.sequences import Step
from games.classroom.services.rooms import creating
from games.courses.models import Activity, Course
from games.courses.services import assignments, courses

CLASS_BEGINS = time(10)
HOMEWORK_OPENS = time(12)
HOMEWORK_IS_DUE = time(20)


@dataclass(frozen=True)
class Week:
    """`lessons` are played in class. The homework follows, and is due before the next class."""

    title: str
    guide: str
    lessons: tuple[str, ...]
    homework_title: str
    homework: tuple[dict[str, Any], ...]
    reflection: str


def _played(slug: str, *roles: str) -> dict[str, Any]:
    return {"lesson": slug, "roles": roles, "asks_lessons_questions": True}


WEEKS = (
    Week(
        gettext_noop("Week 1: Why nobody shares"),
        gettext_noop(
            "Have the students join the course as they join the room, and give them a minute to "
            "save their personal codes. Say only that they share a server and should score as "
            "much as they can. After the second lesson, ask “Why does A still do it?” on their "
            "phones, and put two or three answers on the wall."
        ),
        ("escalation", "no-punishment"),
        gettext_noop("Homework 1: The story"),
        ({"story": True},),
        gettext_noop("Where in your own life is something overused because it is free to take?"),
    ),
    Week(
        gettext_noop("Week 2: Threats"),
        gettext_noop(
            "Open with the debrief of the homework, and read out the examples that you picked. "
            "Then B gets a weapon. Replay one group in which B shut the server down, and one in "
            "which it never had to. Ask what a threat needs in order to work."
        ),
        ("shutdown", "private-need"),
        gettext_noop("Homework 2: Punishing tomorrow"),
        (_played("delayed-punishment", "A", "B"),),
        gettext_noop("As B, when did you forgive A, and why?"),
    ),
    Week(
        gettext_noop("Week 3: Rules and loopholes"),
        gettext_noop(
            "Open with the debrief of the homework. Now there is an administrator. Students may "
            "expect a bigger server to help, so dwell on the slide that compares their answers "
            "before and after. Ask an A who beat the forced nice to explain how."
        ),
        ("bigger-server", "nice-loophole"),
        gettext_noop("Homework 3: What runs out?"),
        (_played("memory", "B", "LA"),),
        gettext_noop("Which rule helped B in the end, and why did the others fail?"),
    ),
    Week(
        gettext_noop("Week 4: Designing the rule"),
        gettext_noop(
            "Open with the debrief of the homework. In the first lesson, LA has every rule to "
            "choose from. In the second, the whole class shares one server and you are LA: let it "
            "overload for a minute, and then have the class vote on a rule for you to switch on."
        ),
        ("open-server", "live-commons"),
        gettext_noop("Homework 4: Your own advice"),
        (_played("overload-penalty", "LA"),),
        gettext_noop(
            "Your department asks how it should share its server. Which rule do you advise, and "
            "how might people get round it?"
        ),
    ),
)


@transaction.atomic
def create(teacher: Visitor, settings: courses.CourseSettings, first_day: date) -> Course:
    """In the teacher's language. Each class is on the weekday of `first_day`."""
    course = courses.create(teacher, settings)
    for number, week in enumerate(WEEKS):

        def at(days: int, clock: time, weeks: int = number) -> datetime:
            day = first_day + timedelta(weeks=weeks, days=days)
            return datetime.combine(day, clock, course.zone)

        steps = [
            Step(
                lessons=(slug,),
                asks_lessons_questions=True,
                practice=not place,
                rotate_roles=bool(place),
                note="" if place else week.guide,
            )
            for place, slug in enumerate(week.lessons)
        ]
        stops = lesson_lookup.resolve(steps, teacher)
        room = creating.for_steps(teacher, stops, creating.Options(title=gettext(week.title)))
        courses.add_room(course, room, at(0, CLASS_BEGINS))
        reflection = {"questions": [{"kind": "reflection", "text": week.reflection}]}
        homework = {
            "title": gettext(week.homework_title),
            "steps": [*week.homework, reflection],
            "opens_at": at(0, HOMEWORK_OPENS),
            "due_at": at(6, HOMEWORK_IS_DUE),
        }
        spec = assignments.AssignmentSpec.parse(homework)
        assignments.save(Activity(course=course), spec, teacher)
    return course
