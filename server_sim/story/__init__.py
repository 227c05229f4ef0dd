"""The story that a visitor plays alone. Every outcome in it comes from the engine or a solver."""

from collections.abc import Callable
from functools import cache

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.story import administering, sharing
from server_sim.story.days import CORES, WORKER_GB, Day
from server_sim.story.steps import Film, Step

_CHAPTERS: dict[str, tuple[Phrase, Callable[[], list[Step]]]] = {
    "more-workers": (_("More workers"), sharing.more_workers),
    "someone-else": (_("Someone else logs in"), sharing.someone_else),
    "arms-race": (_("Fighting back"), sharing.arms_race),
    "being-nice": (_("Being nice"), sharing.being_nice),
    "tomorrow": (_("See you tomorrow"), sharing.tomorrow),
    "administrator": (_("You make the rules"), administering.four_rules),
    "real-server": (_("A real server"), administering.real_server),
}
TITLES = {slug: title for slug, (title, _steps) in _CHAPTERS.items()}


@cache
def steps_of(slug: str) -> list[Step]:
    return _CHAPTERS[slug][1]()


@cache
def opening_films() -> list[Film]:
    """For the home page: A takes more and more, and then B comes."""
    alone = [Day(workers, light=0, heavy_gb=WORKER_GB) for workers in (CORES // 2, CORES)]
    return [day.film("LA") for day in (*alone, Day(3 * CORES, heavy_gb=WORKER_GB))]
