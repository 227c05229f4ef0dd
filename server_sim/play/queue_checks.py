"""What a lesson's rules must meet if users request time, or if there are jobs that nobody plays."""

from typing import TYPE_CHECKING

from server_sim.engine.machine import Status
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.play.choices import SEATS, Role
from server_sim.results import STATUS_IN_WORDS
from server_sim.scenario import Scenario
from server_sim.simulation import simulate

if TYPE_CHECKING:
    from server_sim.play.rules import Rules

_MENUS = {Role.A: "heavy_menu", Role.B: "light_menu"}
_FOR_PLAYERS_ONLY = (
    *("user", "role", "work_spread", "start_spread"),
    *("on_demand", "shuts_down", "asks_for_more"),
)


def check_queue_settings(rules: "Rules") -> None:
    timed = [key for key in _MENUS.values() if getattr(rules, key).requested_times]
    if (timed or rules.other_jobs) and (rules.live or not rules.has_queue):
        place = (timed[0], "requested_times") if timed else ("other_jobs",)
        cause = _("needs a game in rounds, with a batch queue that is always on")
        raise InputError.because(cause, *place)
    if timed:
        _check_requests(rules)
    _check_other_jobs(rules)


def _check_requests(rules: "Rules") -> None:
    if any(regime.need_chance < 1 for regime in rules.regimes):
        raise InputError.because(_("B must always have a job when users request time"), "regimes")
    for role, key in _MENUS.items():
        menu = rules.menu_of(role)
        if not menu.requested_times:
            cause = _("must be given for both A and B, or for neither")
            raise InputError.because(cause, key, "requested_times")
        if len(menu.workers) > 1 or not menu.workers[0]:
            cause = _("must be one number above 0 when the users request time")
            raise InputError.because(cause, key, "workers")
        if menu.requested_times[0] < (least := rules.time_alone(role)) * (1 - 1e-9):
            cause = _("must be at least the job’s run time, %(ticks)s", ticks=round(least, 2))
            raise InputError.because(cause, key, "requested_times")


def _check_other_jobs(rules: "Rules") -> None:
    taken, policies = set(SEATS), rules.policies(rules.standing_levers)
    for at, job in enumerate(rules.other_jobs):
        if job.name in taken:
            cause = _("another actor is also called “%(name)s”", name=job.name)
            raise InputError.because(cause, "other_jobs", at, "name")
        taken.add(job.name)
        for key in _FOR_PLAYERS_ONLY:
            if getattr(job, key):
                cause = _("cannot be set for a job that nobody plays")
                raise InputError.because(cause, "other_jobs", at, key)
        alone = Scenario.model_construct(server=rules.server, actors=(job,), policies=policies)
        if (status := simulate(alone).actors[0].status) != Status.FINISHED:
            raise InputError.because(STATUS_IN_WORDS[status], "other_jobs", at)
