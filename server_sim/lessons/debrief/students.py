"""Each student's place within their role, and what to tell them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from server_sim import quantities
from server_sim.i18n import Phrase, Sentence, numeral
from server_sim.i18n import phrase as _
from server_sim.lessons.debrief.rounds import Compared, Review, mean, points_of
from server_sim.play.choices import LIGHTS, Action, Role, role_of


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
    sat = _main_seats(review)
    lengths = {each.source.group: each.source.state.number for each in review.rounds}
    counted = {
        student: [e.source.scores[seat] for e in own if seat in e.source.counted_points()]
        for student, (seat, own) in sat.items()
    }
    ranked = {
        student: round(fmean(counted[student]), 6)
        for student, (seat, own) in sat.items()
        if counted[student] and 2 * _count_own(seat, own) >= lengths[own[0].source.group]
    }
    rivals = {r: [v for who, v in ranked.items() if role_of(sat[who][0]) == r] for r in Role}
    sources = [each.source for each in review.rounds]
    means = {role: mean(points_of(role, sources)) for role in Role}
    moved = Counter(
        student
        for each in review.rounds
        for seat, student in each.source.students.items()
        if each.counts_for(seat)
    )

    def described(student: int) -> Student:
        (seat, own), points = sat[student], mean(counted[student])
        role, place = role_of(seat), None
        if student in ranked:
            place = 1 + sum(each > ranked[student] for each in rivals[role])
        standing = _standing(seat, points, place, len(rivals[role]), means[role])
        figures = own[0].source.group, len(counted[student]), points, place
        told = [*standing, *_conduct(seat, own)]
        if elsewhere := moved[student] - _count_own(seat, own):
            told.append(
                _(
                    "This leaves out %(rounds)s that you played in another role.",
                    rounds=quantities.rounds(elsewhere),
                )
            )
        return Student(student, role, *figures, told)

    return sorted(map(described, sat), key=lambda s: (s.role, s.place is None, s.place or 0, s.id))


def _main_seats(review: Review) -> dict[int, tuple[str, list[Compared]]]:
    """Each student's seat and its rounds. Of several seats, it is the one that they played most."""
    sat: dict[int, dict[str, list[Compared]]] = defaultdict(lambda: defaultdict(list))
    for each in review.rounds:
        for seat, student in each.source.students.items():
            sat[student][seat].append(each)
    return {
        student: max(seats.items(), key=lambda pair: _count_own(*pair))
        for student, seats in sat.items()
    }


def _count_own(seat: str, rounds: Sequence[Compared]) -> int:
    return sum(each.counts_for(seat) for each in rounds)


def _standing(
    seat: str, points: float | None, place: int | None, ranked_count: int, class_mean: float | None
) -> Iterator[Phrase]:
    if points is None:
        return
    if role_of(seat) == Role.B:
        yield _(
            "As B, you scored %(points)s on average when you had a job.",
            points=quantities.points(points),
        )
    else:
        yield _(
            "As %(role)s, you scored %(points)s a round.",
            role=seat,
            points=quantities.points(points),
        )
    # With only one other, the mean would give that student's score away.
    if place and ranked_count > 2:
        yield _(
            "That makes you number %(place)s of %(count)s in your role. The average was %(mean)s.",
            place=place,
            count=ranked_count,
            mean=numeral(class_mean or 0, 1),
        )


def _conduct(seat: str, all_rounds: Sequence[Compared]) -> Iterator[Phrase]:
    rounds = [each for each in all_rounds if each.counts_for(seat)]
    moved = [(each, move) for each in rounds if (move := each.own_move(seat))]
    if seat == Role.A and (solved := [pair for pair in moved if pair[0].selfish]):
        yield _(
            "In %(count)s of %(rounds)s, you did just what a purely selfish player would do.",
            count=sum(move in each.selfish_moves for each, move in solved),
            rounds=quantities.rounds(len(solved)),
        )
    if seat == Role.LA and moved:
        changes = sum(move.action != Action.KEEP for _each, move in moved)
        yield _(
            "You changed a rule in %(count)s of %(rounds)s.",
            count=changes,
            rounds=quantities.rounds(len(moved)),
        )
    if seat in LIGHTS:
        if (jobs := sum(each.has_work(seat) for each in rounds)) < len(rounds):
            yield _(
                "You had a job in %(count)s of %(rounds)s.",
                count=jobs,
                rounds=quantities.rounds(len(rounds)),
            )
        if stops := sum(move.action == Action.SHUT_DOWN for _each, move in moved):
            yield _("You shut the server down %(times)s.", times=quantities.times(stops))
    if rounds:
        yield _(
            "Together, the users in your group scored %(played)s a round. By sharing well, they "
            "could have scored %(optimum)s.",
            played=quantities.points(fmean(each.played.users_points for each in rounds)),
            optimum=numeral(fmean(each.optimum.users_points for each in rounds), 1),
        )
    if missed := len(all_rounds) - len(rounds):
        yield _(
            "This leaves out %(rounds)s in which a bot moved for you.",
            rounds=quantities.rounds(missed),
        )
