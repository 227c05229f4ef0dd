"""Showing a bot what a student in its seat would see."""

from functools import cache
from random import Random

from games.classroom.models import Round
from games.classroom.table import Table, outcome_of, state_of
from server_sim.play.bots import Lineup
from server_sim.play.bots.base import Seen, View
from server_sim.play.choices import Choice, Role
from server_sim.play.sight import see


def choose(table: Table, role: Role, lineup: Lineup) -> Choice:
    rules, previewer = table.game.rules, table.game.previewer

    @cache
    def past() -> list[Seen]:
        rows = Round.objects.filter(group=table.group).defer("chart").prefetch_related("moves")
        return [
            Seen(previewer, see(rules, state_of(row, row.moves.all()), role, outcome.scores))
            for row in rows
            if (outcome := outcome_of(row))
        ]

    now = Seen(previewer, see(rules, table.state, role), table.last_heavy_move)
    chance = Random(f"{table.room.seed} {table.group.number} {table.round.number} {role}")
    return lineup.bot(role).choose(View(now, past, chance, lineup.trigger_rounds))
