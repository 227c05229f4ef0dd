"""Each student's place within their role, and what to tell them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from server_sim.lessons.debrief.rounds import Compared, Review, mean
from server_sim.play.choices import LIGHTS, Action, Role, role_of
from server_sim.text import Phrase, Sentence, numeral
from server_sim.text import phrase as _


@dataclass(frozen=True)
class Student:
    """`points` is the mean of the rounds that count: their own moves and, for B, with a job.

    Whoever moved in fewer than half of the lesson's rounds has no `place`.
    """

    id: int
    role: Role
    group: int
    rounds: int
    points: float | None
    place: int | None
    sentences: list[Sentence]


def students(review: Review) -> list[Student]:
    """By role, the best first."""
    sat: dict[tuple[int, str], list[Compared]] = defaultdict(list)
    lengths: dict[int, int] = {}
    for each in review.rounds:
        lengths[each.source.group] = each.source.state.number
        for seat, student in each.source.students.items():
            sat[student, seat].append(each)
    counted = {
        (student, seat): [
            e.played.scores[seat] for e in own if e.counts_for(seat) and e.has_work(seat)
        ]
        for (student, seat), own in sat.items()
    }
    ranked = {
        key: round(fmean(counted[key]), 6)
        for key, own in sat.items()
        if counted[key]
        and 2 * sum(e.counts_for(key[1]) for e in own) >= lengths[own[0].source.group]
    }
    by_role = {
        role: [v for (_id, seat), v in ranked.items() if role_of(seat) == role] for role in Role
    }

    def student_at(key: tuple[int, str]) -> Student:
        (student, seat), own = key, sat[key]
        rivals = by_role[role_of(seat)]
        place = 1 + sum(each > ranked[key] for each in rivals) if key in ranked else None
        sentences = [*_standing(seat, mean(counted[key]), place, rivals), *_conduct(seat, own)]
        figures = len(counted[key]), mean(counted[key]), place
        return Student(student, role_of(seat), own[0].source.group, *figures, sentences)

    return sorted(map(student_at, sat), key=lambda s: (s.role, s.place is None, s.place or 0, s.id))


def _standing(
    seat: str, points: float | None, place: int | None, rivals: Sequence[float]
) -> Iterator[Phrase]:
    if points is None:
        return
    if role_of(seat) == Role.B:
        yield _(
            "As B, you scored %(points)s on average when you had a job.", points=numeral(points, 1)
        )
    else:
        yield _("As %(role)s, you scored %(points)s a round.", role=seat, points=numeral(points, 1))
    # With only one other, the mean would give that student's score away.
    if place and len(rivals) > 2:
        yield _(
            "That is number %(place)s of %(count)s in your role, where the mean was %(mean)s.",
            place=place,
            count=len(rivals),
            mean=numeral(fmean(rivals), 1),
        )


def _conduct(seat: str, rounds: Sequence[Compared]) -> Iterator[Phrase]:
    moved = [(each, move) for each in rounds if (move := each.own_move(seat))]
    if seat == Role.A and (solved := [pair for pair in moved if pair[0].selfish]):
        yield _(
            "Moves that were those of the selfish equilibrium: %(count)s of %(all)s.",
            count=sum(move in each.selfish_moves for each, move in solved),
            all=len(solved),
        )
    if seat == Role.LA and moved:
        changes = sum(move.action != Action.KEEP for _each, move in moved)
        yield _(
            "Rounds in which you changed a rule: %(count)s of %(all)s.",
            count=changes,
            all=len(moved),
        )
    if seat in LIGHTS:
        if (jobs := sum(each.has_work(seat) for each in rounds)) < len(rounds):
            yield _(
                "Rounds in which you had a job: %(count)s of %(all)s.", count=jobs, all=len(rounds)
            )
        if stops := sum(move.action == Action.SHUT_DOWN for _each, move in moved):
            yield _("Times that you shut the server down: %(count)s.", count=stops)
    yield _(
        "Your group’s users got %(played)s a round together. The most possible was %(optimum)s.",
        played=numeral(fmean(each.played.users_points for each in rounds), 1),
        optimum=numeral(fmean(each.optimum.users_points for each in rounds), 1),
    )
    if missed := sum(not each.counts_for(seat) for each in rounds):
        yield _("Rounds that are left out, since a bot moved for you: %(count)s.", count=missed)
