"""Letting a bot choose a move, from what a student in its seat would see."""

import logging
from functools import cache
from random import Random

from games.classroom.group_state import GroupState, outcome_of, round_state_of
from games.classroom.models import Round
from server_sim.errors import InputError
from server_sim.play.bots import Lineup
from server_sim.play.bots.base import RoundView, View
from server_sim.play.bots.behaviours import best_response
from server_sim.play.bots.recorded import Recording
from server_sim.play.choices import Choice, role_of
from server_sim.play.rounds import PRACTICE, menu
from server_sim.play.visibility import observe

logger = logging.getLogger(__name__)


def choose(state: GroupState, seat: str, lineup: Lineup) -> Choice:
    rules, previewer = state.game.rules, state.game.previewer

    @cache
    def past() -> list[RoundView]:
        rows = Round.objects.filter(group=state.group, number__gt=PRACTICE).defer("chart")
        return [
            RoundView(
                previewer,
                observe(rules, round_state_of(row, row.moves.all()), seat, outcome.scores),
            )
            for row in rows.prefetch_related("moves")
            if (outcome := outcome_of(row))
        ]

    now = RoundView(previewer, observe(rules, state.round_state, seat), state.last_heavy_move)
    if (recording := state.seats[seat].recording) is not None:
        turn, before = state.turns_of(seat)[0], past()[-1].sight if past() else None
        legal = menu(rules, state.round_state.levers, turn)
        if choice := Recording.model_validate(recording).choose(now.sight, before, legal):
            return choice
    seed = state.part.seed_in(state.room)
    rng = Random(f"{seed} {state.group.number} {state.round.number} {seat}")
    view = View(now, past, rng, lineup.trigger_rounds)
    try:
        return lineup.bot(role_of(seat)).choose(view)
    except InputError as error:
        # A fault in a plugin's bot must not hold a group up.
        logger.warning("The best response was played, since %s", error)
        return best_response(now)
