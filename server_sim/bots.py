"""Writing bots, and letting bots play a lesson. The names listed here are public."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson, shipped_lessons
from server_sim.play.bots import Lineup
from server_sim.play.bots.base import RoundView, View
from server_sim.play.bots.behaviours import best_response, harsh, modest, was_wronged
from server_sim.play.bots.custom import Strategy, bot, unlisted
from server_sim.play.bots.matches import play_match
from server_sim.play.choices import Action, Choice, role_of
from server_sim.play.draws import draw_game
from server_sim.play.previews import Option, Previewer
from server_sim.play.visibility import Observation

# Earlier names, which keep working.
Seen = RoundView
Sight = Observation

__all__ = [
    "Action",
    "Choice",
    "Observation",
    "Option",
    "PlayedRound",
    "RoundView",
    "Seen",
    "Sight",
    "View",
    "best_response",
    "bot",
    "harsh",
    "modest",
    "play",
    "was_wronged",
]


@dataclass(frozen=True)
class PlayedRound:
    """`moves`, `scores` and `needs` are by seat."""

    number: int
    levers: frozenset[str]
    needs: Mapping[str, bool]
    urgency: int
    moves: Mapping[str, Choice]
    scores: Mapping[str, float]


def play(
    lesson: Lesson | dict[str, Any] | str,
    *,
    a: str | Strategy | None = None,
    b: str | Strategy | None = None,
    la: str | Strategy | None = None,
    seed: int = 0,
) -> list[PlayedRound]:
    """One game of a lesson, or of a shipped one by its slug. Other seats get its own bots."""
    if isinstance(lesson, str) and lesson not in shipped_lessons():
        raise InputError.because(_("no lesson has this slug"), "lesson")
    lesson = shipped_lessons()[lesson] if isinstance(lesson, str) else Lesson.given(lesson)
    rules = lesson.rules
    if rules.live:
        raise InputError.because(_("a lesson in real time has no rounds"), "lesson")
    if la and not rules.has_administrator:
        raise InputError.because(_("This lesson has no seat for %(role)s.", role="LA"), "la")
    given = {"a": a, "b": b, "la": la}
    own = {seat: unlisted(each) for seat, each in given.items() if callable(each)}
    named = {seat: each for seat, each in given.items() if each and seat not in own}
    lineup = Lineup.parse(lesson.bots.to_json() | named)
    rounds = play_match(
        Previewer(rules),
        {role: own.get(role.lower()) or lineup.bot(role) for role in map(role_of, rules.seats)},
        draw_game(rules, seed),
        Random(f"bots {seed}"),
        levers=rules.first_levers,
        trigger_rounds=lineup.trigger_rounds,
    )
    return [
        PlayedRound(
            state.number,
            state.levers,
            dict(zip(rules.light_seats, state.draw.needs, strict=True)),
            state.draw.urgency,
            state.moves,
            {seat: scores[seat] for seat in rules.seats},
        )
        for state, scores in rounds
    ]
