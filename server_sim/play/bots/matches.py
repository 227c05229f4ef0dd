"""Bots playing whole games, with no room around them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from server_sim.play.bots.base import Bot, RoundView, View
from server_sim.play.choices import Choice, Role, role_of, seat_of
from server_sim.play.draws import Draw
from server_sim.play.previews import Previewer
from server_sim.play.rounds import RoundState, next_round, on_turn
from server_sim.play.scoring import points
from server_sim.play.trials import SERVER_DOWN, Situation
from server_sim.play.visibility import observe


def play_match(
    previewer: Previewer,
    bots: Mapping[Role, Bot],
    draws: Sequence[Draw],
    rng: Random,
    *,
    levers: frozenset[str] = frozenset(),
    noise: float = 0.0,
    trigger_rounds: int = 3,
) -> Iterator[tuple[RoundState, dict[str, float]]]:
    """Each round with its scores. With the chance `noise`, a user's hand slips to any move."""
    rules = previewer.rules
    pasts: dict[str, list[RoundView]] = {seat: [] for seat in rules.seats if role_of(seat) in bots}
    state, last_heavy_move = RoundState(1, draws[0], levers), None

    def move(seat: str, state: RoundState) -> Choice:
        now = RoundView(previewer, observe(rules, state, seat), last_heavy_move)
        if seat != Role.LA and rng.random() < noise:
            return rng.choice(now.options).choice
        return bots[role_of(seat)].choose(View(now, lambda: pasts[seat], rng, trigger_rounds))

    for following in (*draws[1:], None):
        while turn := next((t for t in on_turn(rules, state) if seat_of(t) in pasts), None):
            state = replace(state, moves={**state.moves, turn: move(seat_of(turn), state)})
        trial = SERVER_DOWN if state.server_down else previewer.trial(Situation.of(state))
        scores = points(rules, trial, need=state.draw.needs, urgency=state.draw.urgency)
        yield state, scores
        for seat, past in pasts.items():
            past.append(RoundView(previewer, observe(rules, state, seat, scores)))
        if following:
            last_heavy_move = state.moves.get(Role.A)
            state = next_round(rules, state, following, trial.penalties)
