"""Whether a lesson's claim follows from its numbers."""

from typing import Any, Literal

from pydantic import BaseModel

from server_sim.errors import InputError
from server_sim.i18n import Sentence
from server_sim.i18n import phrase as _
from server_sim.lessons.claims.base import Finding
from server_sim.lessons.equilibrium import LessonSolver
from server_sim.lessons.lesson import Lesson


class Verdict(BaseModel):
    """Whether a lesson's claim follows from its numbers.

    Attributes:
        claim: The claim as a sentence, or None if the lesson makes none.
        holds: Whether every finding holds, or None if there is no claim.
        findings: The steps of the argument, each with `holds` and a `sentence`.
    """

    version: Literal[1] = 1
    claim: Sentence | None
    holds: bool | None
    findings: list[Finding]


def check_claim(lesson: Lesson | dict[str, Any], theory: LessonSolver | None = None) -> Verdict:
    """Tests a lesson's claim by solving its game.

    Args:
        lesson: A `Lesson`, or its dict.
        theory: A solver for the lesson's rules, to reuse its simulations. Normally left out.

    Returns:
        Whether the claim holds, with the evidence.

    Example:
        >>> from server_sim.lessons import shipped_lessons
        >>> check_claim(shipped_lessons()["shutdown"]).holds
        True
    """
    lesson = Lesson.given(lesson)
    if (claim := lesson.claimed) is None:
        return Verdict(claim=None, holds=None, findings=[])
    findings = []
    try:
        for finding in claim.derive(theory or LessonSolver(lesson.rules)):
            findings.append(finding)
    except InputError as error:
        why = _("It cannot be derived: %(why)s.", why=error.problems[0].cause)
        findings.append(Finding(False, why))
    return Verdict(claim=claim.statement, holds=all(f.holds for f in findings), findings=findings)
