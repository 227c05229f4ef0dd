"""Starting a teacher's rehearsal, when it disturbs nobody."""

from django.db import transaction

from games.accounts.models import Visitor
from games.classroom.models import Player, Rehearsal
from games.classroom.run_kinds.rehearsal import KIND, RehearsalParameters
from games.experiments import runs
from games.experiments.models import Run
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _


def latest(teacher_id: int) -> Run | None:
    own = Rehearsal.objects.filter(owner=teacher_id).select_related("run").first()
    return own.run if own else None


@transaction.atomic
def begin(asked: RehearsalParameters) -> None:
    if Rehearsal.objects.filter(run__status__in=Run.UNFINISHED).exists():
        raise RefusedError("busy", _("A rehearsal is under way. Wait until it is done."))
    if Player.is_any_in_class():
        raise RefusedError("busy", _("A class is playing now, and a rehearsal would slow it down."))
    if earlier := latest(asked.teacher):
        earlier.delete()
    Rehearsal.objects.create(owner_id=asked.teacher, run=runs.submit(Visitor(""), KIND, asked))
