"""Bots. Each is a function of what a student in its seat would see, and keeps nothing else."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.play.bots import administrators, fixed, learner, reciprocal
from server_sim.play.bots.base import Bot
from server_sim.play.choices import Role
from server_sim.schema import About, FirstVersion, Keyword, Schema, WholeNumber
from server_sim.schema.keys import unknown_name

BOTS: dict[str, Bot] = {
    bot.key: bot for each in (fixed, reciprocal, learner, administrators) for bot in each.BOTS
}
USUAL = "best_response"
MAX_TRIGGER_ROUNDS = 50

TriggerRounds = Annotated[
    WholeNumber,
    Field(ge=1, le=MAX_TRIGGER_ROUNDS),
    About(_("A trigger punishes for"), _("This many rounds.")),
]


def bots_for(role: Role) -> list[Bot]:
    return [bot for bot in BOTS.values() if role in bot.roles]


class Lineup(Schema):
    """Which bot fills each empty seat."""

    version: FirstVersion = 1
    a: Annotated[str, Keyword] = USUAL
    b: Annotated[str, Keyword] = USUAL
    la: Annotated[str, Keyword] = USUAL
    trigger_rounds: TriggerRounds = 3

    def bot(self, role: Role) -> Bot:
        return BOTS[str(getattr(self, role.lower()))]

    @model_validator(mode="after")
    def _each_can_play_its_seat(self) -> Self:
        for role in Role:
            key = getattr(self, role.lower())
            if key not in (keys := [bot.key for bot in bots_for(role)]):
                cause = unknown_name(None if key in BOTS else key, keys)
                raise InputError.because(cause, role.lower())
        return self
