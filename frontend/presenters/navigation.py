"""The site's three parts, one for each kind of user, and the pages beneath each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Page:
    route: str
    name: "StrOrPromise"
    about: "StrOrPromise"
    # On the button that leads to it.
    action: "StrOrPromise" = ""
    pages: tuple["Page", ...] = ()
    # The starts of other addresses that belong to it.
    also: tuple[str, ...] = ()

    def holds(self, path: str) -> bool:
        is_own = path.startswith((reverse(self.route), *self.also))
        return is_own or any(page.holds(path) for page in self.pages)


LEARN = Page(
    "learn",
    _("Learn and play"),
    _("Play the story, take a role against bots, or see what learned schedulers add."),
    pages=(
        Page(
            "story",
            _("The story"),
            _("Find out in ten minutes why people fight over a server."),
            _("Play the story"),
        ),
        Page(
            "labs",
            _("Labs"),
            _("Four labs show what a scheduler gains by learning."),
            _("Open the labs"),
        ),
    ),
)
TEACH = Page(
    "teach",
    _("Teach"),
    _("Any number of students join from their phones. You see every group, and keep the data."),
    pages=(
        Page(
            "new-room",
            _("New room"),
            _("Pick a lesson, and put its code on the wall."),
            _("Create a room"),
        ),
        Page(
            "courses",
            _("Courses"),
            _("A whole term: a roster, homework, questions and a gradebook."),
            _("Open your courses"),
            also=("/assignments/",),
        ),
        Page(
            "lessons",
            _("Lessons"),
            _("Single lessons, and whole classes of 45 or 90 minutes with a teacher’s guide."),
            _("See the lessons"),
            also=("/sequences/",),
        ),
        Page(
            "catalog",
            _("Catalog"),
            _("The servers, jobs and policies that lessons are made of."),
            _("Open the catalog"),
        ),
        Page(
            "rehearsal",
            _("Rehearsal"),
            _("Check that this computer can carry your class."),
            _("Rehearse a class"),
        ),
    ),
)
RUN = Page(
    "run-a-server",
    _("Run a server"),
    _("Find the rule that your own server needs, and get the settings for it."),
    pages=(
        Page(
            "machines",
            _("Machines"),
            _("Watch a real server live: who is on it, what to run, and whether a rule works."),
            _("Watch a machine"),
        ),
        Page(
            "logs",
            _("Logs"),
            _(
                "Replay its job log, from Slurm or elsewhere, under each policy, and get the "
                "settings for the best one."
            ),
            _("Replay a log"),
        ),
        Page(
            "sandbox",
            _("Sandbox"),
            _("Drag the workers, add a policy, and see at once who gets the cores and who waits."),
            _("Open the sandbox"),
        ),
        Page(
            "solver",
            _("Solver"),
            _(
                "Find every equilibrium of a game, test a threat, and rank the rules that an "
                "administrator could set."
            ),
            _("Open the solver"),
        ),
    ),
)
SECTIONS = (LEARN, TEACH, RUN)
