"""A live part's clock and log in an export, and back."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from games.batches import insert_in_batches
from games.classroom.joining import MOST_PLAYERS
from games.classroom.live.log import MOST_DEEDS, server_of
from games.classroom.models import Clock, Deed, Move, Part
from server_sim.errors import InputError
from server_sim.live import deeds
from server_sim.text import phrase as _

# Anyone may import a game of one, and replaying it takes time.
MOST_DEEDS_ALONE = 20_000

_Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Deed(BaseModel):
    server: _Count
    tick: _Count
    user: deeds.UserName
    player_id: int | None
    source: Move.Source
    deed: deeds.Deed


class LiveLog(BaseModel):
    part: Annotated[int, Field(ge=1)]
    ticks: _Count
    deeds: Annotated[list[_Deed], Field(max_length=2 * MOST_DEEDS, fail_fast=True)]


def log_of(clock: Clock) -> LiveLog:
    def archived(row: Deed) -> _Deed:
        own = {name: getattr(row, name) for name in _Deed.model_fields if name != "deed"}
        return _Deed(**own, deed=row.entry.deed)

    rows = clock.part.deeds.filter(place__lte=clock.deed_count).iterator()
    return LiveLog(part=clock.part.number, ticks=clock.tick, deeds=list(map(archived, rows)))


def restore(part: Part, log: LiveLog, new_ids: Mapping[int, int], *, is_solo: bool) -> None:
    """A deed that the rules do not allow does nothing, so only its place needs checking."""
    groups = list(part.groups.values_list("number", flat=True))
    openings = [each for each in log.deeds if each.deed.kind == deeds.Kind.OPEN]
    servers, ticks = {server_of(part, n) for n in groups}, [each.tick for each in log.deeds]
    if (
        part.setup.live is None
        or [*ticks, log.ticks] != sorted([*ticks, log.ticks])
        or not {each.server for each in log.deeds} == {each.server for each in openings} == servers
        or (is_solo and (len(groups) > 1 or len(log.deeds) > MOST_DEEDS_ALONE))
        or len(openings) != len(groups)
        or not all(0 < each.deed.number <= min(len(groups), MOST_PLAYERS) for each in openings)
    ):
        raise InputError.because(_("does not fit its lesson and its groups"), "live_logs")
    Clock.objects.create(part=part, tick=log.ticks, deed_count=len(log.deeds))
    insert_in_batches(
        Deed,
        (
            Deed(
                part=part,
                place=place,
                player_id=each.player_id and new_ids[each.player_id],
                **each.model_dump(mode="json", exclude={"deed", "player_id"}),
                **each.deed.to_json(),
            )
            for place, each in enumerate(log.deeds, start=1)
        ),
    )
