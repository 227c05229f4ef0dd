"""The moves that people made in a room, for fitting a model to."""

from collections import Counter

from games.classroom.models import Move, Room, Round
from games.classroom.table import state_of
from server_sim.errors import RefusedError
from server_sim.play.choices import Role
from server_sim.text import phrase as _
from server_sim.theory.quantal import Observed, Record


def record_of(room: Room) -> Record:
    scored = Round.objects.filter(group__room=room, outcome__isnull=False, server_down=False)
    counts: Counter[Observed] = Counter()
    for row in scored.defer("chart", "outcome").prefetch_related("moves").iterator(500):
        state = state_of(row, row.moves.all())
        people = {move.role for move in row.moves.all() if move.source not in Move.BY_BOTS}
        if decided := tuple(role for role in (Role.A, Role.B) if role in people):
            observed = Observed(
                levers=tuple(sorted(state.levers)),
                penalties=state.penalties,
                **vars(state.draw),
                heavy=state.moves[Role.A],
                light=state.moves[Role.B],
                decided=decided,
            )
            counts[observed] += 1
    if not counts:
        raise RefusedError("no_moves", _("No person has played a round as A or B in this room."))
    rounds = tuple(each.model_copy(update={"count": count}) for each, count in counts.items())
    return Record(rules=room.game.rules, rounds=rounds)
