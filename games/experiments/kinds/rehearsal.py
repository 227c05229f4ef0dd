"""A teacher's rehearsal, which a worker plays against this very installation."""

from django.conf import settings
from django.db import connection

from games.accounts import tokens
from games.experiments.kinds.base import Report, RunKind, as_progress
from games.rehearsal.figures import Figures, Script
from server_sim.errors import InputError
from server_sim.text import phrase as _


class Asked(Script):
    teacher: int


def _execute(asked: Asked, _part: int, report: Report) -> Figures:
    # Here, so that a web process does not load an HTTP client.
    from games.rehearsal.hall import rehearse

    def tell(fraction: float) -> None:
        # It is called on a thread that will not come back for its connection.
        try:
            as_progress(report)(fraction)
        finally:
            connection.close()

    if not settings.REHEARSAL_URL:
        raise InputError.because(_("SERVER_SIM_PUBLIC_URL is not set"))
    with tokens.borrowed(asked.teacher) as token:
        return rehearse(settings.REHEARSAL_URL, token, asked, tell)


KIND = RunKind(
    name="rehearsal",
    title=_("Rehearsal"),
    parameters=Asked,
    result=Figures,
    describe=lambda asked: str(asked.players),
    queue=lambda _asked: "long",
    execute=_execute,
)
