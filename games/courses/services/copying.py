"""Copying a course for the next term."""

from datetime import date

from django.db import transaction

from games.accounts.models import Visitor
from games.classroom.services.rooms import creating, plans
from games.courses.homework_plans import HomeworkPlan
from games.courses.local_time import days_later
from games.courses.models import Activity, Course
from games.courses.services import courses
from games.courses.services.assignments import settings_of


@transaction.atomic
def copy(course: Course, teacher: Visitor, title: str, first_day: date) -> Course:
    """Nothing of its students comes along. All dates move, and keep their time on the clock."""
    made = courses.create(teacher, courses.CourseSettings.of(course).changed(title=title))
    activities, zone = list(Activity.listed_in(course)), course.zone
    for each in activities:
        days = (first_day - activities[0].opens_at.astimezone(zone).date()).days
        settings = settings_of(each) | {
            "link_key": each.link_key,
            "opens_at": days_later(each.opens_at, days, zone),
            "due_at": days_later(each.due_at, days, zone),
        }
        if each.room:
            room = creating.from_plan(teacher, plans.plan_of(each.room), lesson=each.room.lesson)
            activity = courses.add_room(made, room)
        else:
            activity = Activity(course=made)
            activity.set_plan(_with_new_draws(each.plan))
        vars(activity).update(settings)
        activity.save()
    return made


def _with_new_draws(plan: HomeworkPlan) -> HomeworkPlan:
    """Games that shared a seed still do."""
    games = [task.game for task in plan.tasks if task.game]
    seeds = {game.seed: creating.seed_for([list(game.lessons)]) for game in games}
    tasks = (
        task.model_copy(update={"game": game.model_copy(update={"seed": seeds[game.seed]})})
        if (game := task.game)
        else task
        for task in plan.tasks
    )
    return plan.model_copy(update={"tasks": tuple(tasks)})
