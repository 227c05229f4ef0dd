"""Showing a bot what a student in its seat would see."""

import logging
from functools import cache
from random import Random

from games.classroom.models import Round
from games.classroom.table import Table, outcome_of, state_of
from server_sim.errors import InputError
from server_sim.play.bots import Lineup
from server_sim.play.bots.base import Seen, View
from server_sim.play.bots.conduct import best_response
from server_sim.play.choices import Choice, role_of
from server_sim.play.rounds import PRACTICE
from server_sim.play.sight import see

logger = logging.getLogger(__name__)


def choose(table: Table, seat: str, lineup: Lineup) -> Choice:
    rules, previewer = table.game.rules, table.game.previewer

    @cache
    def past() -> list[Seen]:
        rows = Round.objects.filter(group=table.group, number__gt=PRACTICE).defer("chart")
        return [
            Seen(previewer, see(rules, state_of(row, row.moves.all()), seat, outcome.scores))
            for row in rows.prefetch_related("moves")
            if (outcome := outcome_of(row))
        ]

    now = Seen(previewer, see(rules, table.state, seat), table.last_heavy_move)
    seed = table.part.seed_in(table.room)
    chance = Random(f"{seed} {table.group.number} {table.round.number} {seat}")
    view = View(now, past, chance, lineup.trigger_rounds)
    try:
        return lineup.bot(role_of(seat)).choose(view)
    except InputError as error:
        # A fault in a plugin's bot must not hold a group up.
        logger.warning("The best response was played, since %s", error)
        return best_response(now)
