"""A live part's clock and log in an export, and back."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from games.classroom.models import Clock, LoggedAction, Move, Part
from games.classroom.models.live import server_of
from games.classroom.services.play.action_log import MAX_ACTIONS
from games.classroom.services.students.joining import MAX_PLAYERS
from games.core.batches import insert_in_batches
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.live.actions import ActionKind, LiveAction, UserName

# Anyone may import a game of one, and replaying it takes time.
MAX_ACTIONS_ALONE = 20_000

_Count = Annotated[int, Field(ge=0, lt=2**31)]


class _ArchivedAction(BaseModel):
    """The export format calls an action a `deed`."""

    server: _Count
    tick: _Count
    user: UserName
    player_id: int | None
    source: Move.Source
    deed: LiveAction


class LiveLog(BaseModel):
    part: Annotated[int, Field(ge=1)]
    ticks: _Count
    deeds: Annotated[list[_ArchivedAction], Field(max_length=2 * MAX_ACTIONS, fail_fast=True)]


def log_of(clock: Clock) -> LiveLog:
    def archived(row: LoggedAction) -> _ArchivedAction:
        own = {name: getattr(row, name) for name in _ArchivedAction.model_fields if name != "deed"}
        return _ArchivedAction(**own, deed=row.entry.action)

    rows = clock.part.actions.filter(place__lte=clock.action_count).iterator()
    return LiveLog(part=clock.part.number, ticks=clock.tick, deeds=list(map(archived, rows)))


def restore(part: Part, log: LiveLog, new_ids: Mapping[int, int], *, is_solo: bool) -> None:
    """An action that the rules do not allow does nothing, so only its place needs checking."""
    groups = list(part.groups.values_list("number", flat=True))
    openings = [each for each in log.deeds if each.deed.kind == ActionKind.OPEN]
    servers, ticks = {server_of(part, n) for n in groups}, [each.tick for each in log.deeds]
    if (
        part.setup.live is None
        or [*ticks, log.ticks] != sorted([*ticks, log.ticks])
        or not {each.server for each in log.deeds} == {each.server for each in openings} == servers
        or (is_solo and (len(groups) > 1 or len(log.deeds) > MAX_ACTIONS_ALONE))
        or len(openings) != len(groups)
        or not all(0 < each.deed.number <= min(len(groups), MAX_PLAYERS) for each in openings)
    ):
        raise InputError.because(_("does not fit its lesson and its groups"), "live_logs")
    Clock.objects.create(part=part, tick=log.ticks, action_count=len(log.deeds))
    insert_in_batches(
        LoggedAction,
        (
            LoggedAction(
                part=part,
                place=place,
                player_id=each.player_id and new_ids[each.player_id],
                **each.model_dump(mode="json", exclude={"deed", "player_id"}),
                **each.deed.to_json(),
            )
            for place, each in enumerate(log.deeds, start=1)
        ),
    )
