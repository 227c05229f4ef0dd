"""A game with what a class needs around it."""

import math
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import read_document
from server_sim.lessons.claims import CLAIMS, Claim
from server_sim.play.bots import Lineup
from server_sim.play.choices import Role
from server_sim.play.rounds import ways_to_work
from server_sim.play.rules import Rules
from server_sim.schema import About, FirstVersion, Keyword, Name, Schema, WholeNumber

MAX_STORY_LENGTH = 3000
MAX_QUESTION_LENGTH = 500
MAX_QUESTIONS = 20
MAX_PROFILES = 1500
MAX_TICKS = 10_000
# What a round is taken to last, as a share of the time that one move may take.
_PACE = 1.1


def _known_claim(key: str) -> str:
    if key not in CLAIMS:
        raise InputError.because(_("must be one of %(kinds)s", kinds=", ".join(CLAIMS)))
    return key


def _storable(text: str) -> str:
    return text.replace("\0", "").replace("\r\n", "\n")


Prose = Annotated[str, AfterValidator(_storable)]
MoveSeconds = Annotated[WholeNumber, Field(ge=5, le=3600)]


class Lesson(Schema):
    """A classroom game, with its story and its questions.

    Attributes:
        slug: A short name for addresses and scripts.
        name: Its title.
        story: What the students read first.
        questions: What to discuss in the debrief.
        claim: The key of what the lesson is meant to show, which `check_claim` tests.
        move_seconds: The time for a move, after which a bot moves instead.
        rules: The server, the jobs, the moves, the points and the levers.
        bots: The bot that fills each empty seat.
    """

    version: FirstVersion = 1
    slug: Annotated[str, Field(max_length=80, pattern=r"^[\w-]*$")] = ""
    name: Annotated[Name, About(_("Name"))] = "Lesson"
    story: Annotated[Prose, About(_("Story"), _("Students read it first. Keep it short."))] = ""
    questions: Annotated[tuple[Prose, ...], Field(fail_fast=True)] = ()
    claim: Annotated[
        Annotated[str, Keyword, AfterValidator(_known_claim)] | None,
        About(
            _("Claim"),
            _("The solvers check it against the lesson’s numbers."),
            {key: claim.statement for key, claim in CLAIMS.items()},
        ),
    ] = None
    move_seconds: Annotated[
        MoveSeconds, About(_("Seconds per move"), _("Then a bot moves instead."))
    ] = 45
    rules: Rules
    bots: Lineup = Lineup()

    @property
    def claimed(self) -> Claim | None:
        """The claim that the key in `claim` names, if there is one."""
        return CLAIMS[self.claim] if self.claim else None

    def minutes(self, *, practice: bool = True, rounds: int | None = None) -> int:
        """Returns an estimate of its length in class, with or without a `practice` round.

        A game of random length is taken to last its mean number of rounds, or else `rounds`.
        """
        if self.rules.live:
            return 1 + math.ceil(self.rules.live.seconds / 60)
        played = (rounds or self.rules.expected_rounds) + practice
        return 1 + math.ceil(played * self.move_seconds * _PACE / 60)

    def with_rules(self, **rules: object) -> Self:
        """Returns a checked copy, with other values for these keys of its `rules`."""
        return self.model_copy(update={"rules": Rules.parse(self.rules.to_json() | rules)})

    def check_size(self) -> Self:
        """Returns the lesson, or raises `InputError` if its forecasts would be too slow."""
        rules, every_lever = self.rules, frozenset(lever.key for lever in self.rules.levers)
        heavy, light = (len(ways_to_work(rules, every_lever, role)) for role in (Role.A, Role.B))
        if (
            count := heavy * math.comb(light + rules.light_count - 1, rules.light_count)
        ) > MAX_PROFILES:
            cause = _(
                "the users’ moves make %(count)s combinations, and the most is %(most)s",
                count=count,
                most=MAX_PROFILES,
            )
            raise InputError.because(cause, "rules", "heavy_menu")
        if rules.ticks > MAX_TICKS:
            cause = _("must be at most %(limit)s, not %(got)s", limit=MAX_TICKS, got=rules.ticks)
            raise InputError.because(cause, "rules", "ticks")
        if len(self.questions) > MAX_QUESTIONS:
            cause = _("must have at most %(limit)s entries", limit=MAX_QUESTIONS)
            raise InputError.because(cause, "questions")
        texts = (
            ("story", [self.story], MAX_STORY_LENGTH),
            ("questions", self.questions, MAX_QUESTION_LENGTH),
        )
        for key, each, most in texts:
            if any(len(text) > most for text in each):
                cause = _("must be at most %(limit)s characters long", limit=most)
                raise InputError.because(cause, key)
        return self


def load_lesson(path: str | Path) -> Lesson:
    """Reads a lesson from a file.

    Args:
        path: A JSON, YAML or TOML file.

    Returns:
        The checked lesson.

    Raises:
        InputError: If the file cannot be read, or is not a valid lesson.
    """
    return Lesson.parse(read_document(Path(path))).check_size()
