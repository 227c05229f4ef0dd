"""Lessons, and the claims that they make. The names listed here are public."""

from server_sim.lessons.lesson import Lesson, load_lesson
from server_sim.lessons.shipped import shipped_lessons
from server_sim.lessons.verdict import Verdict, check_claim

__all__ = ["Lesson", "Verdict", "check_claim", "load_lesson", "shipped_lessons"]
