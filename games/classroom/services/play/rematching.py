"""New groups for every round, as in an experiment with stranger matching.

The users move, and keep their roles and points. LA and the bots stay with their server and its
rules. Groups are mixed only within a treatment.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from games.classroom.group_state import GroupState
from games.classroom.models import Seat
from games.classroom.services.play import round_flow
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.i18n import wording
from server_sim.lessons import Lesson

_MOVES_WITH_THE_PLAYER = ("player", "score", "is_briefed", "briefed_at")


def check_can_be_rematched(lessons: Iterable[Lesson]) -> None:
    for lesson in (each for each in lessons if not each.rules.live):
        carries_over = lesson.rules.bookable or any(
            lever.policy.is_a_penalty_for_overuse()
            or lever.policy.when_it_shuts_down() == "next_period"
            for lever in lesson.rules.levers
        )
        if carries_over:
            cause = _(
                "In “%(name)s”, a user’s move reaches into the next round, where it would hit a "
                "stranger. So its groups cannot be rematched.",
                name=wording(lesson.name),
            )
            raise RefusedError("unfit_for_rematching", cause)


def open_next_round(states: Sequence[GroupState]) -> None:
    """For all the groups of a part, which are locked and have left their results."""
    playing = [state for state in states if state.waits_for_the_class]
    pools: dict[tuple[int, int, str], list[GroupState]] = defaultdict(list)
    for state in playing:
        round_flow.open_next_round(state)
        for name in state.game.rules.user_seats:
            if state.seats[name].player:
                pools[state.group.treatment, state.round.number, name].append(state)
    for key, pool in pools.items():
        rng = Random(f"{pool[0].part.seed_in(pool[0].room)} rematch {key}")
        _move(key[-1], pool, rng.sample(pool, len(pool)))
    moved = [state.seats[key[-1]] for key, pool in pools.items() for state in pool]
    # A player may have only one seat at any moment.
    Seat.objects.filter(pk__in=[seat.pk for seat in moved]).update(player=None)
    Seat.objects.bulk_update(moved, _MOVES_WITH_THE_PLAYER, batch_size=100)
    # A page ignores a lower number than it has seen, and fetches its history after a gap.
    highest = max((state.group.sequence for state in states), default=0)
    for state in playing:
        state.group.sequence = highest + 1


def _move(name: str, origins: list[GroupState], targets: list[GroupState]) -> None:
    brought = [
        (
            {field: getattr(state.seats[name], field) for field in _MOVES_WITH_THE_PLAYER},
            state.predictions.this_round.get(name),
        )
        for state in origins
    ]
    for state, (fields, predicted) in zip(targets, brought, strict=True):
        for field, value in fields.items():
            setattr(state.seats[name], field, value)
        if (made := state.predictions).this_round.pop(name, None) or predicted:
            made.this_round |= {name: predicted} if predicted else {}
            state.round.predictions = made.model_dump(mode="json")
            state.round.save(update_fields=["predictions"])
