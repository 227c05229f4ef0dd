"""A teacher's rehearsal, which a worker plays against this very installation."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.utils import timezone
from pydantic import Field

from games.accounts import tokens
from games.classroom.models import Player
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from games.rehearsal.measurements import Measurements, RehearsalPlan
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

# So one that a restart finds unfinished does not load the server when nobody expects it.
WORTH_WAITING = timedelta(minutes=2)


class RehearsalParameters(RehearsalPlan):
    teacher: int
    asked_at: datetime = Field(default_factory=timezone.now)


def _execute(asked: RehearsalParameters, report: ProgressReporter) -> Measurements:
    # Here, so that a web process does not load an HTTP client.
    from games.rehearsal.load_test import rehearse

    def tell(fraction: float) -> None:
        # It is called on a thread that will not come back for its connection.
        try:
            as_progress(report)(fraction)
        finally:
            connection.close()

    if not settings.REHEARSAL_URL:
        raise InputError.because(_("SERVER_SIM_PUBLIC_URL is not set"))
    if timezone.now() - asked.asked_at > WORTH_WAITING:
        raise InputError.because(_("it waited too long to start"))
    # Again, since it may have waited in the queue, or be starting anew.
    if Player.is_any_in_class():
        raise InputError.because(_("a class is playing now"))
    with tokens.borrowed(asked.teacher) as token:
        return rehearse(settings.REHEARSAL_URL, token, asked, tell)


KIND = RunKind(
    name="rehearsal",
    title=_("Rehearsal"),
    parameters=RehearsalParameters,
    result=Measurements,
    describe=lambda asked: str(asked.players),
    queue=lambda _asked: "long",
    execute=_execute,
)
