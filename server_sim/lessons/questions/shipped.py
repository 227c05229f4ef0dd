"""Which check, prediction and quiz questions each lesson gets."""

from contextlib import suppress
from functools import lru_cache, partial

from server_sim.errors import InputError
from server_sim.i18n import wording
from server_sim.lessons.equilibrium import LessonSolver, shared_solver
from server_sim.lessons.lesson import Lesson
from server_sim.lessons.questions import checks, solved
from server_sim.lessons.questions.concepts import concept_question
from server_sim.lessons.questions.question import Kind, Question, Questions
from server_sim.lessons.questions.solved import Derive
from server_sim.play.rules import Rules
from server_sim.policies import (
    CapWithRequests,
    CoreCap,
    FairShare,
    ForcedNice,
    MemoryCap,
    MoreCapacity,
    OverloadPenalty,
)

# All by the key of the lesson's claim, so that an edited copy keeps its questions.
_CHECKS: dict[str, Derive] = dict.fromkeys(("memory", "cores_or_memory"), checks.memory_check)
_PREDICTIONS: dict[str, Derive] = {
    "nice_loophole": partial(solved.selfish_move, under=ForcedNice),
    "ask_for_more": solved.requests_to_grant,
    "overload_penalty": partial(solved.selfish_move, under=OverloadPenalty),
}
_QUIZZES: dict[str, Derive] = {
    "be_nice": solved.cost_of_being_nice,
    "escalation": solved.both_escalate,
    "no_punishment": solved.gain_against_loss,
    "shutdown": solved.shutting_down,
    "private_need": solved.cheapest_punishment,
    "delayed_punishment": solved.urgent_grab,
    "padding": solved.cost_of_padding,
    "bigger_server": partial(solved.report_under, MoreCapacity),
    "nice_loophole": partial(solved.report_under, ForcedNice),
    "reserve_or_on_demand": solved.idle_cores,
    "ask_for_more": partial(solved.light_users_points_under, CapWithRequests),
    "memory": solved.best_rule_for("B", ForcedNice, MemoryCap),
    "cores_or_memory": solved.best_rule_for("LA"),
    "many_light_users": partial(solved.light_users_points_under, CoreCap),
    "overload_penalty": solved.best_rule_for("B"),
    "open_server": partial(solved.report_under, FairShare),
    "live_server": solved.deadlines_under_a_penalty,
    "live_commons": solved.all_take_more,
}


def questions_around(lesson: Lesson) -> tuple[Questions, Questions]:
    """What is asked before the lesson, and what after it.

    Before it come the check, the prediction and a first guess at each quiz question. The quiz
    comes after it, so that the debrief can show what the class has learnt.
    """
    check, prediction, quiz = _derived(lesson.claim or "", lesson.rules)
    quizzes = [*quiz, concept_question(lesson.claim)]
    told = {"story": wording(lesson.story) if lesson.story else None}
    before = (*check, *prediction, *(each.as_a_first_guess() for each in quizzes))
    return (
        Questions(questions=tuple(each.model_copy(update=told) for each in before)),
        Questions(questions=tuple(quizzes)),
    )


@lru_cache(maxsize=64)
def _derived(claim: str, rules: Rules) -> tuple[list[Question], ...]:
    theory = shared_solver(rules)
    usual_prediction = solved.deadlines_met if rules.live else solved.selfish_move
    usual_quiz = solved.all_take_more if rules.live else solved.cost_of_selfishness
    # A copy may have been changed between rounds and real time, and its claim left as it was.
    own = claim if claim.startswith("live") == bool(rules.live) else ""
    check = _first_that_fits(theory, _CHECKS.get(own), checks.points_check)
    prediction = _first_that_fits(theory, _PREDICTIONS.get(own), usual_prediction)
    table = {"table": checks.payoff_table(theory)}
    return (
        [each.model_copy(update=table) for each in check],
        [each.model_copy(update={**table, "kind": Kind.PREDICTION}) for each in prediction],
        _first_that_fits(theory, _QUIZZES.get(own), usual_quiz),
    )


def _first_that_fits(theory: LessonSolver, *ways: Derive | None) -> list[Question]:
    """It is empty if the lesson is too large to solve."""
    for derive in filter(None, ways):
        with suppress(InputError):
            return [derive(theory)]
    return []
