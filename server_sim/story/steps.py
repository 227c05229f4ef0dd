"""What a chapter is made of: predict, play, see, and name the idea."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.lessons.ideas import Idea

# What the browser's picture draws: the `scene` at the end, and perhaps a `chart` of its `ticks`.
Film = dict[str, Any]


@dataclass(frozen=True)
class Tell:
    text: Phrase
    film: Film
    kind: str = "tell"


@dataclass(frozen=True)
class Predict:
    text: Phrase
    film: Film
    question: Phrase
    answers: Sequence[Phrase]
    right: int
    kind: str = "predict"


@dataclass(frozen=True)
class Moment:
    """`moves` pair a button's label with the moment that it leads to."""

    text: Phrase
    film: Film
    moves: Sequence[tuple[Phrase, str]]
    # Whether it settles the prediction, so that the player may go on.
    is_the_answer: bool = False


@dataclass(frozen=True)
class Play:
    moments: Mapping[str, Moment]
    first: str = "start"
    kind: str = "play"


@dataclass(frozen=True)
class Bar:
    label: Phrase
    value: float
    shown: Phrase
    seat: str


@dataclass(frozen=True)
class See:
    title: Phrase
    bars: Sequence[Bar]
    text: Phrase
    kind: str = "see"


@dataclass(frozen=True)
class Name:
    idea: Idea
    kind: str = "name"


Step = Tell | Predict | Play | See | Name


def yes_or_no(text: Phrase, film: Film, question: Phrase, *, is_so: bool) -> Predict:
    return Predict(text, film, question, (_("Yes"), _("No")), 0 if is_so else 1)
