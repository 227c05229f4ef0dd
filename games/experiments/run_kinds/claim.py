"""Whether a lesson's claim holds."""

from games.experiments.run_kinds.base import RunKind
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson, Verdict, check_claim

KIND = RunKind(
    name="claim",
    title=_("Claim"),
    parameters=Lesson,
    result=Verdict,
    describe=lambda lesson: str(lesson.claim),
    queue=lambda _lesson: "short",
    execute=lambda lesson, _report: check_claim(lesson),
)
