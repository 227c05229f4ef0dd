"""What students predicted in a room's rounds, as a table."""

from collections.abc import Iterator, Mapping

from django.db.models import QuerySet

from games.classroom.exports.rounds import COLUMNS
from games.classroom.models import Room
from games.classroom.queries.rounds import counted_rounds, predictions_in, students_in
from games.exports.tables import ExportTable

_SHARED = ("part", "treatment", "group", "round", "role", "player_id", "nickname")
PREDICTIONS = {
    **{key: COLUMNS[key] for key in _SHARED},
    "about": "The seat whose move was predicted",
    "predicted": "A number of workers or of requested ticks, shut_down or on_demand; for LA, keep "
    "or change",
    "actual": "What that seat did, in the same terms",
    "is_right": "1 if the two are the same, else 0",
}


def table(room: Room, names: Mapping[int, str]) -> ExportTable:
    players = {pk: (number, names[pk]) for number, pk in enumerate(names, start=1)}
    rooms = Room.objects.filter(pk=room.pk)
    return ExportTable(PREDICTIONS, lambda: (row for _room_id, row in rows_of(rooms, players)))


def rows_of(
    rooms: QuerySet[Room], players: Mapping[int, tuple[int, str]]
) -> Iterator[tuple[int, list[object]]]:
    """Each with its room's id. `players` has the number and the name that each one is given."""
    rounds = (
        counted_rounds()
        .filter(group__room__in=rooms, predictions__isnull=False)
        .defer("chart", "group__part__contents")
        .select_related("group__part")
        .prefetch_related("moves")
        .order_by("group__room_id", "group__part__number", "group__number", "number")
    )
    for row in rounds.iterator(chunk_size=500):
        group, students = row.group, students_in(row)
        for seat, about, predicted, actual in predictions_in(row):
            where = group.part.number, group.treatment, group.number, row.number, seat
            who = players.get(students.get(seat, 0), (None, None))
            yield group.room_id, [*where, *who, about, predicted, actual, predicted == actual]
