"""A room's scored rounds, as debriefs and model fits take them."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import QuerySet

from games.classroom.group_state import outcome_of, round_state_of
from games.classroom.models import Move, Occupants, Part, Player, Predictions, Room, Round
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons.debrief import GroupRound
from server_sim.play.choices import ANSWER, Role
from server_sim.play.predictions import answer_for
from server_sim.play.rounds import PRACTICE
from server_sim.play.rules import Rules
from server_sim.theory.quantal_response import Observed, ObservedPlay


def counted_rounds() -> QuerySet[Round]:
    return Round.objects.filter(outcome__isnull=False, number__gt=PRACTICE)


def occupants_of(row: Round) -> dict[str, int]:
    """The students who sat in each seat when the round was scored."""
    return Occupants.model_validate(row.occupants).players if row.occupants else {}


def students_in(row: Round) -> dict[str, int]:
    """By seat. A move belongs to whoever had the seat when it was made."""
    movers = {move.role: move.player_id for move in row.moves.all() if move.role != ANSWER}
    return {seat: who for seat, who in (occupants_of(row) | movers).items() if who}


def programs_in(rooms: QuerySet[Room]) -> set[int]:
    return set(Player.objects.filter(room__in=rooms, is_program=True).values_list("pk", flat=True))


def predictions_in(row: Round) -> Iterator[tuple[str, str, str, str]]:
    """Who predicted, about whom, what they predicted, and what that seat did."""
    actual = {move.role: answer_for(move.choice) for move in row.moves.all()}
    for seat, own in sorted(Predictions.model_validate(row.predictions or {}).this_round.items()):
        for about in sorted(own.keys() & actual.keys()):
            yield seat, about, own[about], actual[about]


def group_rounds(part_id: int, treatment: int) -> Iterator[GroupRound]:
    rows = counted_rounds().filter(group__part=part_id, group__treatment=treatment)
    programs = programs_in(Room.objects.filter(parts=part_id))
    for row in rows.defer("chart").select_related("group").prefetch_related("moves").iterator(500):
        outcome, moves = outcome_of(row), row.moves.all()
        assert outcome is not None
        by_bots = frozenset(move.role for move in moves if move.source in Move.NOT_BY_PEOPLE)
        students = {seat: who for seat, who in students_in(row).items() if who not in programs}
        played = round_state_of(row, moves), outcome.scores, students, by_bots
        predicted = [
            answer for _seat, about, answer, _actual in predictions_in(row) if about == "A"
        ]
        by_programs = sum(move.source == Move.Source.PROGRAM for move in moves)
        yield GroupRound(row.group.number, *played, predicted, by_programs)


def observed_play_of(part: Part, treatment: int = 1) -> ObservedPlay:
    """The moves that people made, for fitting a model to."""
    rules = part.games[treatment - 1].rules
    if not can_be_fitted(rules):
        cause = _("The fit is for lessons with one B, and no requests for LA to answer.")
        raise RefusedError("no_fit", cause)
    counts: Counter[Observed] = Counter()
    for each in group_rounds(part.pk, treatment):
        round_state = each.state
        people = round_state.moves.keys() - each.by_bots
        if decided := tuple(role for role in (Role.A, Role.B) if role in people):
            observed = Observed(
                levers=tuple(sorted(round_state.levers)),
                penalties=round_state.penalties,
                need=round_state.draw.need,
                urgency=round_state.draw.urgency,
                worker_memory_factor=round_state.draw.worker_memory_factor,
                heavy=round_state.moves[Role.A],
                light=round_state.moves[Role.B],
                decided=decided,
            )
            counts[observed] += 1
    if not counts:
        raise RefusedError("no_moves", _("No person has played a round as A or B in this room."))
    rounds = tuple(each.model_copy(update={"count": count}) for each, count in counts.items())
    return ObservedPlay(rules=rules, rounds=rounds)


def can_be_fitted(rules: Rules) -> bool:
    return rules.light_count == 1 and not rules.answers_requests
