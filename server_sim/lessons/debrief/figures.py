"""The class's figures: by round, by policy and by move."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from statistics import fmean, geometric_mean

from server_sim.lessons.debrief.rounds import Compared, Review, mean, points_of
from server_sim.lessons.equilibrium import PossibleRound
from server_sim.play.choices import ANSWER, Action, Choice, Role, role_of
from server_sim.play.rules import Rules
from server_sim.play.scoring import points
from server_sim.simulation import jain_index

# Beyond this ratio of most to fewest workers, one large move would swamp an ordinary mean.
_WIDE = 50
# With more, most would have been played for a round or two.
MAX_COMBINATIONS = 8


@dataclass(frozen=True)
class Summary:
    """Means for a round. B's points are for a round with a job, and so is fairness."""

    rounds: int
    scores: dict[Role, float | None]
    users_points: float
    fairness: float | None
    wasted_cores: float
    price: float


@dataclass(frozen=True)
class PlayedAndTheory:
    played: float | None
    selfish: float | None
    optimum: float | None


@dataclass(frozen=True)
class RoundFigures:
    number: int
    groups: int
    workers: PlayedAndTheory
    points: PlayedAndTheory
    wasted_cores: PlayedAndTheory
    scores: dict[Role, float | None]


@dataclass(frozen=True)
class PolicyFigures:
    levers: list[str]
    summary: Summary


@dataclass(frozen=True)
class GroupFigures:
    number: int
    summary: Summary
    shutdowns: int


@dataclass(frozen=True)
class MoveCount:
    move: Choice
    count: int


@dataclass(frozen=True)
class HeavyChoices:
    """For each number on A's menu, its share of the predictions and of the moves.

    In a lesson where users request time, `workers` holds those times, here and in `RoundFigures`.
    A row is empty where there is nothing to count. Equally good selfish moves share their round.
    """

    workers: list[int]
    predicted: list[float]
    played: list[float]
    selfish: list[float]


def heavy_choices(review: Review) -> HeavyChoices:
    """Of the rounds in which a student moved for A."""
    menu = list(review.rules.menu_of(Role.A).amounts)
    own = [(each, move) for each in review.rounds if (move := each.own_move("A"))]

    def shares(votes: Iterable[tuple[str, float]]) -> list[float]:
        sums = dict.fromkeys(map(str, menu), 0.0)
        for workers, weight in votes:
            sums[workers] = sums.get(workers, 0) + weight
        total = sum(sums.values())
        return [sums[str(workers)] / total for workers in menu] if total else []

    return HeavyChoices(
        menu,
        shares((answer, 1) for each, _move in own for answer in each.source.predictions_of_heavy),
        shares((str(move.amount), 1) for _each, move in own),
        shares(
            (str(best.amount), 1 / len(each.selfish_moves))
            for each, _move in own
            for best in each.selfish_moves
        ),
    )


def summary(rules: Rules, rounds: Sequence[Compared]) -> Summary:
    return summary_of(rules, [each.played for each in rounds])


def class_summary(review: Review, is_wanted: Callable[[Compared], bool]) -> Summary:
    """Of some rounds. A role's points are its students' own, unless only bots played the role."""
    found = summary(review.rules, list(filter(is_wanted, review.shared)))
    sources = [each.source for each in review.rounds if is_wanted(each)]
    own = {r: mean(points_of(r, sources)) for r in found.scores if r not in review.bot_roles}
    return replace(found, scores=found.scores | own)


def overall(review: Review) -> Summary | None:
    """What the rules cost is taken from the same rounds as LA's points."""
    if not review.shared:
        return None
    found = class_summary(review, lambda _each: True)
    paid = [each.played.trial.price for each in review.rounds if each.counts_for(Role.LA)]
    return replace(found, price=fmean(paid)) if paid else found


def summary_of(rules: Rules, plays: Sequence[PossibleRound]) -> Summary:
    """Each play counts by its chance."""

    def weighted(measure: Callable[[PossibleRound], Iterable[float]]) -> float | None:
        pairs = [(play.chance, value) for play in plays for value in measure(play)]
        return sum(c * v for c, v in pairs) / sum(c for c, _v in pairs) if pairs else None

    def with_a_job(play: PossibleRound) -> list[float]:
        return [play.scores[seat] for seat in compress(rules.light_seats, play.draw.needs)]

    def fairness(play: PossibleRound) -> list[float]:
        """Of the users' points, as shares of full ones, and leaving urgency out."""
        calm = points(rules, play.trial, need=play.draw.needs, urgency=1)
        busy = ("A", *compress(rules.light_seats, play.draw.needs))
        shares = [min(1, max(0, calm[seat] / _full_points(rules, seat))) for seat in busy]
        return [jain_index(shares)] if len(shares) > 1 and any(shares) else []

    scores = {Role.A: weighted(lambda play: [play.scores["A"]]), Role.B: weighted(with_a_job)}
    if rules.has_administrator:
        scores[Role.LA] = weighted(lambda play: [play.scores["LA"]])
    return Summary(
        rounds=round(sum(play.chance for play in plays)),
        scores=scores,
        users_points=weighted(lambda play: [play.users_points]) or 0.0,
        fairness=weighted(fairness),
        wasted_cores=weighted(lambda play: [play.wasted_cores]) or 0.0,
        price=weighted(lambda play: [play.trial.price]) or 0.0,
    )


def _full_points(rules: Rules, seat: str) -> float:
    if (table := rules.payoffs.table) is None:
        return rules.payoffs.full_points
    return float(max(map(max, table.heavy if seat == Role.A else table.light))) or 1


def played_and_theory(
    rounds: Sequence[Compared], measure: Callable[[PossibleRound], float]
) -> PlayedAndTheory:
    is_solved = all(each.selfish for each in rounds)
    expected = (sum(play.chance * measure(play) for play in each.selfish) for each in rounds)
    return PlayedAndTheory(
        played=mean(measure(each.played) for each in rounds),
        selfish=mean(expected) if is_solved else None,
        optimum=mean(measure(each.optimum) for each in rounds),
    )


def has_a_wide_menu(rules: Rules) -> bool:
    counts = rules.menu_of(Role.A).amounts
    return counts[-1] > _WIDE * max(1, counts[0])


def typical_workers(rules: Rules, counts: Sequence[int]) -> float:
    return (
        geometric_mean(max(1, each) for each in counts) if has_a_wide_menu(rules) else fmean(counts)
    )


def heavy_workers(rules: Rules, rounds: Sequence[Compared]) -> PlayedAndTheory:
    own = [each for each in rounds if each.own_move("A")]
    if not has_a_wide_menu(rules):
        return played_and_theory(own, lambda play: play.situation.heavy.amount)
    logs = played_and_theory(own, lambda play: math.log(max(1, play.situation.heavy.amount)))
    return PlayedAndTheory(
        *(None if each is None else math.exp(each) for each in vars(logs).values())
    )


def overreach(rules: Rules, rounds: Sequence[Compared]) -> list[bool]:
    """For each of the students' moves as A: whether it had more workers than an equal share."""
    return [
        move.workers > rules.server_with(each.source.state.levers).cores / len(rules.user_seats)
        for each in rounds
        if (move := each.own_move("A")) and not rules.asks_for_time
    ]


def share_of_the_possible(review: Review) -> float | None:
    points = played_and_theory(review.shared, lambda play: play.users_points)
    return (
        (points.played or 0) / points.optimum
        if (points.optimum or 0) > 0 and points.optimum
        else None
    )


def by_round(review: Review) -> list[RoundFigures]:
    found = []
    for number in sorted({each.source.state.number for each in review.rounds}):
        every, shared = (
            [each for each in rounds if each.source.state.number == number]
            for rounds in (review.rounds, review.shared)
        )
        found.append(
            RoundFigures(
                number=number,
                groups=len(shared),
                workers=heavy_workers(review.rules, every),
                points=played_and_theory(shared, lambda play: play.users_points),
                wasted_cores=played_and_theory(shared, lambda play: play.wasted_cores),
                scores=class_summary(review, partial(_is_in_round, number)).scores,
            )
        )
    return found


def _is_in_round(number: int, played: Compared) -> bool:
    return played.source.state.number == number


def is_by_single_lever(review: Review) -> bool:
    return len({each.source.state.levers for each in review.shared}) > MAX_COMBINATIONS


def by_policy(review: Review) -> list[PolicyFigures]:
    """The most played first. By single levers, a round counts for each that was in force."""
    is_split = is_by_single_lever(review)

    def rows_of(played: Compared) -> list[frozenset[str]]:
        levers = played.source.state.levers
        return [frozenset([key]) for key in levers] if is_split and levers else [levers]

    def figures(row: frozenset[str]) -> PolicyFigures:
        return PolicyFigures(sorted(row), class_summary(review, lambda each: row in rows_of(each)))

    counts = Counter(row for each in review.shared for row in rows_of(each))
    return list(map(figures, sorted(counts, key=lambda row: (-counts[row], sorted(row)))))


def by_group(review: Review) -> list[GroupFigures]:
    """Bots' moves are in these, as they are in a group's replay."""
    rounds: dict[int, list[Compared]] = defaultdict(list)
    for each in review.rounds:
        rounds[each.source.group].append(each)

    def shutdowns(own: Sequence[Compared]) -> int:
        moves = (move for each in own for move in each.source.state.moves.values())
        return sum(move.action == Action.SHUT_DOWN for move in moves)

    return [
        GroupFigures(number, summary(review.rules, own), shutdowns(own))
        for number, own in sorted(rounds.items())
    ]


def move_counts(review: Review) -> dict[str, list[MoveCount]]:
    """Students' own, the most made first. B's are parted by whether it had a job."""
    counts: dict[str, Counter[Choice]] = {key: Counter() for key in ("A", "B", "idle", "LA")}
    for each in review.rounds:
        for turn in (*review.rules.seats, ANSWER):
            if move := each.own_move(turn):
                counts[role_of(turn) if each.has_work(turn) else "idle"][move] += 1
    return {
        key: [MoveCount(*each) for each in own.most_common()] for key, own in counts.items() if own
    }
