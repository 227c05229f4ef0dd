"""Having a part debriefed by a worker, and reading the result."""

from functools import lru_cache

from django.db import transaction

from games.classroom.models import Clock, Part
from games.classroom.queries.rounds import counted_rounds
from games.classroom.run_kinds.debrief import KIND, METHOD, DebriefParameters, Debriefs
from games.experiments import runs
from games.experiments.models import Run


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
