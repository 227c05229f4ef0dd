"""The numbers of a game that has no rounds."""

from typing import Annotated

from pydantic import Field

from server_sim.i18n import phrase as _
from server_sim.schema import About, Schema, WholeNumber

_Ticks = Annotated[WholeNumber, Field(ge=1, le=10_000)]


class LiveRules(Schema):
    """With `whole_class`, each group adds its server to one that all share."""

    seconds: Annotated[WholeNumber, Field(ge=10, le=600), About(_("Seconds of play"))] = 240
    ticks_per_second: Annotated[WholeNumber, Field(ge=1, le=8), About(_("Ticks in a second"))] = 4
    deadline: Annotated[
        _Ticks, About(_("B’s deadline"), _("The ticks from when a job comes until it is too late."))
    ] = 60
    mean_gap: Annotated[
        _Ticks, About(_("B’s time off"), _("The mean ticks from a deadline to the next job."))
    ] = 40
    outage: Annotated[_Ticks, About(_("Ticks that a shutdown lasts"))] = 40
    lever_pause: Annotated[_Ticks, About(_("Ticks between two changes of rule"))] = 20
    whole_class: Annotated[
        bool, About(_("The whole class shares one server"), _("The teacher has the levers."))
    ] = False

    @property
    def last_tick(self) -> int:
        return self.seconds * self.ticks_per_second
