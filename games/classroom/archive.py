"""A room as an export, and back as a room that has ended."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from django.db.models import Prefetch
from pydantic import AliasChoices, AwareDatetime, BaseModel, ConfigDict, Field

from games.accounts.models import Visitor
from games.classroom import export, rooms
from games.classroom.models import Group, Move, Occupants, Penalties, Player, Room, Round, Seat
from games.history.archive import Archive
from games.history.tidy import Dataset
from server_sim.errors import InputError, RefusedError
from server_sim.play.bots import Lineup
from server_sim.play.choices import Action, Role
from server_sim.play.rules import Rules
from server_sim.play.scoring import Outcome
from server_sim.results import Chart
from server_sim.text import phrase as _

_Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Row(BaseModel):
    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False)

    def columns(self, *left_out: str) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=set(left_out))


class _Move(_Row):
    role: Role
    player_id: int | None
    source: Move.Source
    action: Action
    workers: _Count
    nice: Annotated[int, Field(ge=-20, le=19)]
    asks: bool
    lever: Annotated[str, Field(max_length=80)]
    made_at: AwareDatetime


class _Round(_Row):
    number: _Count
    levers: str
    server_down: bool
    need: bool
    urgency: _Count
    worker_memory_factor: float
    penalties: Penalties | None
    occupants: Occupants | None
    outcome: Outcome | None
    chart: Chart | None
    moves: Annotated[list[_Move], Field(validation_alias=AliasChoices("loaded_moves", "moves"))]


class _Seat(_Row):
    role: Role
    player_id: int | None
    score: float


class _Group(_Row):
    number: _Count
    finished: bool
    seats: list[_Seat]
    rounds: Annotated[list[_Round], Field(min_length=1)]


class _Player(_Row):
    id: int
    nickname: Annotated[str, Field(min_length=1, max_length=24)]
    removed: bool


class RoomArchive(Archive):
    type: Literal["room"] = "room"
    is_solo: bool
    story: str
    rules: Rules
    bots: Lineup = Lineup()
    seed: Annotated[int, Field(ge=0, lt=2**63)]
    move_seconds: _Count | None
    players: list[_Player]
    groups: list[_Group]


def dataset(room: Room, *, for_others: bool) -> Dataset:
    names = export.nicknames(room, for_others=for_others)
    return Dataset(
        about=Archive.about(room, for_others=for_others),
        tables={"moves": export.moves_table(room, names)},
        archive=lambda: RoomArchive(
            **Archive.heading(room, for_others=for_others),
            is_solo=room.is_solo,
            story=room.story,
            rules=room.game.rules,
            bots=room.lineup,
            seed=room.seed,
            move_seconds=room.move_seconds,
            players=[
                _Player(id=each.pk, nickname=names[each.pk], removed=each.removed)
                for each in room.players.all()
            ],
            groups=list(_groups(room)),
        ),
    )


def restore(owner: Visitor, document: object) -> Room:
    """Within a transaction."""
    archive = RoomArchive.model_validate(document)
    if not (archive.is_solo or owner.user_id):
        raise RefusedError("sign_in", _("Sign in as a teacher to import a class."))
    room = Room.objects.create(
        **owner.as_owner(),
        title=archive.labels.title or "",
        created_at=archive.created_at,
        code=None if archive.is_solo else rooms.unused_code(),
        story=archive.story,
        rules=archive.rules.to_json(),
        bots=archive.bots.to_json(),
        seed=archive.seed,
        move_seconds=archive.move_seconds,
        status=Room.Status.ENDED,
    )
    room.relabel(archive.labels)
    # No browser has these tokens, so nobody comes back as an imported player.
    players = Player.objects.bulk_create(
        Player(room=room, visitor=f"imported {each.id}", **each.columns("id"))
        for each in archive.players
    )
    new_ids = {old.id: new.pk for old, new in zip(archive.players, players, strict=True)}
    for index, group in enumerate(archive.groups):
        _check(group, archive.rules, index)
        _restore_group(room, group, new_ids)
    return room


def _groups(room: Room) -> Iterator[_Group]:
    for group in room.groups.all():
        rounds = group.rounds.prefetch_related(Prefetch("moves", to_attr="loaded_moves"))
        seats = list(group.seats.order_by("role"))
        fields = {"number": group.number, "finished": group.finished}
        yield _Group.model_validate({**fields, "seats": seats, "rounds": list(rounds)})


def _check(group: _Group, rules: Rules, index: int) -> None:
    if sorted(seat.role for seat in group.seats) != sorted(Role):
        raise InputError.because(_("needs one seat for each role"), "groups", index, "seats")
    used = {key for row in group.rounds for key in row.levers.split()}
    used |= {move.lever for row in group.rounds for move in row.moves if move.lever}
    if unknown := used - {lever.key for lever in rules.levers}:
        cause = _("uses the lever “%(key)s”, which the rules lack", key=min(unknown))
        raise InputError.because(cause, "groups", index)
    if any(row.outcome and row.outcome.scores.keys() != set(Role) for row in group.rounds):
        raise InputError.because(_("needs a score for each role"), "groups", index, "rounds")


def _restore_group(room: Room, archived: _Group, new_ids: dict[int, int]) -> None:
    def player(old_id: int | None) -> dict[str, int | None]:
        return {"player_id": None if old_id is None else new_ids[old_id]}

    last = max(row.number for row in archived.rounds)
    group = Group.objects.create(
        room=room, round_number=last, **archived.columns("seats", "rounds")
    )
    Seat.objects.bulk_create(
        Seat(group=group, **each.columns() | player(each.player_id)) for each in archived.seats
    )
    for row in archived.rounds:
        if row.occupants:
            row.occupants.players = {
                role: new_ids[old] for role, old in row.occupants.players.items()
            }
    rounds = Round.objects.bulk_create(
        Round(group=group, **row.columns("moves")) for row in archived.rounds
    )
    Move.objects.bulk_create(
        Move(round=new, **move.columns() | player(move.player_id))
        for old, new in zip(archived.rounds, rounds, strict=True)
        for move in old.moves
    )
