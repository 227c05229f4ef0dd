"""What a class did in one lesson, beside what theory says it would and could have done."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from server_sim.i18n import Sentence
from server_sim.lessons.debrief import counterfactuals, figures, narration, students
from server_sim.lessons.debrief.rounds import GroupRound, Review, mean
from server_sim.lessons.lesson import Lesson
from server_sim.lessons.verdict import Verdict, check_claim
from server_sim.play.choices import Role
from server_sim.progress import Progress, part, unwatched

__all__ = ["Debrief", "GroupRound", "debrief"]


class Debrief(BaseModel):
    """Nobody is named here: students have the numbers that they came with."""

    version: Literal[1] = 1
    sentences: list[Sentence]
    overall: figures.Summary | None
    includes_bots: bool
    bot_roles: list[Role] = []
    share_of_the_possible: float | None
    overreach: float | None
    by_round: list[figures.RoundFigures]
    workers_are_geometric: bool
    by_policy: list[figures.PolicyFigures]
    is_by_single_lever: bool
    by_group: list[figures.GroupFigures]
    moves: dict[str, list[figures.MoveCount]]
    heavy_choices: figures.HeavyChoices | None = None
    replays: list[counterfactuals.Counterfactual]
    students: list[students.Student]
    verdict: Verdict


def debrief(
    lesson: Lesson, rounds: Sequence[GroupRound], progress: Progress = unwatched
) -> Debrief:
    """`rounds` are in order, group by group."""
    review = Review(lesson.rules, rounds, part(progress, 0, 0.6))
    return Debrief(
        sentences=list(narration.about_the_class(review)),
        overall=figures.overall(review),
        includes_bots=review.includes_bots,
        bot_roles=review.bot_roles,
        share_of_the_possible=figures.share_of_the_possible(review),
        overreach=mean(figures.overreach(review.rules, review.rounds)),
        by_round=figures.by_round(review),
        workers_are_geometric=figures.has_a_wide_menu(review.rules),
        by_policy=figures.by_policy(review),
        is_by_single_lever=figures.is_by_single_lever(review),
        by_group=figures.by_group(review),
        moves=figures.move_counts(review),
        heavy_choices=figures.heavy_choices(review),
        replays=list(counterfactuals.replay_under_other_policies(review, part(progress, 0.6, 1))),
        students=students.students(review),
        verdict=check_claim(lesson, review.theory),
    )
