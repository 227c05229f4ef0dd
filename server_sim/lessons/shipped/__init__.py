"""The lessons that come with the product, as data."""

from functools import cache

from server_sim.lessons.lesson import Lesson
from server_sim.lessons.shipped import administered, live, pairs


def shipped_lessons() -> dict[str, Lesson]:
    """Lists the lessons that come with the product.

    Returns:
        Each lesson by its slug, in the order of a course.
    """
    return dict(_parsed())


@cache
def _parsed() -> dict[str, Lesson]:
    return {
        each["slug"]: Lesson.parse({"claim": each["slug"], **each})
        for each in (*pairs.LESSONS, *administered.LESSONS, *live.LESSONS)
    }
