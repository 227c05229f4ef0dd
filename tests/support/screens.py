"""Measuring every decision screen of a lesson, on a small phone."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.browser import PHONE, play_alone
from tests.support.lessons import LESSONS
from tests.support.live import live_lesson

SMALL_PHONE = PHONE | {"viewport": {"width": 390, "height": 700}}
MAX_WORDS = 60
# A class also has a button for the chat, which a game against bots lacks.
WORDS_OF_THE_CHAT = 1
MAX_ROUNDS_MEASURED = 8
_SCRIPT = Path(__file__).with_suffix(".js").read_text()


@dataclass(frozen=True)
class Screen:
    words: int
    numbers: int
    height: int
    is_too_wide: bool
    text: str

    @property
    def fits(self):
        is_short = self.words + WORDS_OF_THE_CHAT <= MAX_WORDS
        return (
            is_short and self.height <= SMALL_PHONE["viewport"]["height"] and not self.is_too_wide
        )


def roles_in(slug):
    return [seat for seat in LESSONS[slug].rules.seats if seat in ("A", "B", "LA")]


def decision_screens(page, server, teacher, slug, role, hints="effects"):
    """Plays against bots, and measures the screen with each choice picked."""
    if is_live := bool(LESSONS[slug].rules.live):
        # The same lesson, with its jobs and levers coming sooner.
        spec = live_lesson(slug, seconds=10, mean_gap=2, deadline=12, lever_pause=4)
        made = teacher.as_a_page("POST", "/api/v1/lessons", json={"name": slug, "spec": spec})
        slug = made.json()["slug"]
    page.route("**/plotly-cartesian*", lambda route: route.abort())
    play_alone(page, server, slug, role, hints=hints)
    measured = page.evaluate(_SCRIPT, {"rounds": MAX_ROUNDS_MEASURED, "isLive": is_live})
    return [Screen(**each) for each in measured]
