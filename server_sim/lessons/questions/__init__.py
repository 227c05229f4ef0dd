"""Questions that students answer: a teacher's own, and those that come with each lesson."""

from server_sim.lessons.questions.question import (
    MAX_IN_A_STEP,
    Kind,
    Question,
    Questions,
    WrittenQuestion,
)
from server_sim.lessons.questions.shipped import questions_around

__all__ = ["MAX_IN_A_STEP", "Kind", "Question", "Questions", "WrittenQuestion", "questions_around"]
