from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from server_sim.errors import InputError
from server_sim.i18n import Phrase, Sentence
from server_sim.i18n import phrase as _
from server_sim.lessons.equilibrium import LessonSolver, PossibleRound
from server_sim.play.rules import Rules
from server_sim.policies import Policy

# Shares of a whole job's points, or of the server.
STARVED = 1 / 3
SERVED = 0.9
NEXT_TO_NONE = 0.02
# A lead in points that a class could notice.
CLEARLY = 0.05

_Policy = TypeVar("_Policy", bound=Policy)


@dataclass(frozen=True)
class Finding:
    """One step of the argument. The sentence has the figures, and is true either way."""

    holds: bool
    sentence: Sentence


@dataclass(frozen=True)
class Claim:
    key: str
    statement: Phrase
    derive: Callable[[LessonSolver], Iterator[Finding]]


def levers_of(rules: Rules, kind: type[_Policy]) -> dict[str, _Policy]:
    found = {each.key: each.policy for each in rules.levers if isinstance(each.policy, kind)}
    if not found:
        raise InputError.because(
            _("the lesson has no lever of the kind “%(kind)s”", kind=kind.title)
        )
    return found


def need_probability_of(rules: Rules) -> float:
    if not (probability := rules.regimes[0].need_chance):
        raise InputError.because(_("B never has a job"))
    return probability


def is_starved(rules: Rules, played: PossibleRound) -> bool:
    return played.scores["B"] < STARVED * rules.payoffs.full_points


def is_served(rules: Rules, played: PossibleRound) -> bool:
    return played.scores["B"] >= SERVED * rules.payoffs.full_points
