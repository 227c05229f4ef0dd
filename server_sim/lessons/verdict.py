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
    """`holds` is None for a lesson that claims nothing."""

    version: Literal[1] = 1
    claim: Sentence | None
    holds: bool | None
    findings: list[Finding]


def check_claim(lesson: Lesson | dict[str, Any], theory: LessonSolver | None = None) -> Verdict:
    """Whether the solvers derive the lesson's claim from its numbers."""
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
