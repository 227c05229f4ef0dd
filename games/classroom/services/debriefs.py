"""Having a part debriefed by a worker, and reading the result."""

import logging
from collections.abc import Iterable
from functools import lru_cache

from django.db import transaction

from games.classroom.group_state import GroupState
from games.classroom.models import Clock, Part
from games.classroom.queries.rounds import counted_rounds
from games.classroom.run_kinds.debrief import KIND, METHOD, DebriefParameters, Debriefs
from games.experiments import runs
from games.experiments.models import Run

logger = logging.getLogger(__name__)


@transaction.atomic
def debrief_run(part_id: int) -> Run:
    """Started anew when more rounds have been played."""
    part = Part.objects.select_for_update(no_key=True).get(pk=part_id)
    clock = Clock.objects.filter(part=part).first()
    rounds = counted_rounds().filter(group__part=part_id).count()
    played = DebriefParameters(
        part=part_id,
        rounds=clock.tick + clock.action_count if clock else rounds,
        method=METHOD,
        is_for_a_class=not part.room.is_solo,
    )
    run = runs.up_to_date(part.debrief, KIND, played)
    Part.objects.filter(pk=part_id).exclude(debrief=run).update(debrief=run)
    return run


def get_a_head_start(states: Iterable[GroupState]) -> None:
    """Debriefs a class once already when its first group comes to the last round.

    Most of the work is solving the game under each set of rules that was played. The worker keeps
    those solutions, so little is left to do while the class waits.
    """
    nearly_over = {
        state.part.pk
        for state in states
        if not (state.part.debrief_id or state.room.is_solo or state.is_over)
        and state.round.number == state.length > 1
    }
    for part_id in nearly_over:
        try:
            debrief_run(part_id)
        except Exception:
            # The moves that led here are stored, and the debrief is made at the end in any case.
            logger.exception("Could not begin the debrief of part %s", part_id)


def debrief_anew(part: Part) -> None:
    """For when its rounds are the same, but who played them is not."""
    Run.objects.filter(pk=part.debrief_id or 0).delete()
    debrief_run(part.pk)


def result_of(run: Run | None) -> Debriefs | None:
    return _parsed(run, run.uid) if run and run.is_complete else None


@lru_cache(maxsize=32)
def _parsed(run: Run, _uid: object) -> Debriefs:
    """A whole class asks for the same one at once."""
    found: Debriefs = runs.result_of(run)
    return found
