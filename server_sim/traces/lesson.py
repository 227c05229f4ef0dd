"""A log as a lesson, so that a department can play its own server."""

import math

from server_sim import quantities
from server_sim.engine.spec import Actor, Server
from server_sim.errors import InputError
from server_sim.i18n import Translate, gettext_noop, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson
from server_sim.theory.server_game.levers import usual_levers
from server_sim.traces.usage import Usage

TICKS = 100
# B must have a job often enough to learn from, and be without one now and then.
NEED_PROBABILITIES = (0.2, 0.9)


def lesson_from(
    usage: Usage, cores: int, memory_gb: float | None, name: str, translate: Translate = str
) -> Lesson:
    """A stands for the heavy users together, and B for the light. It holds no user's name."""
    heavy, light = usage.heavy, usage.light
    if not light.users:
        raise InputError.because(_("a lesson needs a log with two users or more"))
    usual = min(max(1, round(heavy.cores_when_active)), 4 * cores)
    needed = min(max(1, round(light.cores_when_active)), math.ceil(cores * 3 / 4))
    has_memory = memory_gb and heavy.gb_per_core and light.gb_per_core
    memory = {"memory_gb": memory_gb, "when_memory_is_full": "swap"} if has_memory else {}
    server = Server.parse({"cores": cores, **memory})

    def job(title: str, work: int, workers: int, gb_per_core: float) -> Actor:
        size = round(gb_per_core, 2) if has_memory else 0
        return Actor(name=title, work=work * TICKS, workers=workers, worker_memory_gb=size)

    long_job = job(gettext_noop("A long job"), cores, usual, heavy.gb_per_core)
    story = _(
        "This is your own server: %(cores)s, over %(time)s. A stands for %(heavy)s of its %(all)s "
        "users, who did %(share)s of the work and usually asked for %(usual)s. B stands for the "
        "rest, who had work %(active)s of the time, and then asked for %(asked)s.",
        cores=quantities.cores(cores),
        time=quantities.duration(usage.seconds / 60),
        heavy=numeral(heavy.users),
        all=numeral(heavy.users + light.users),
        share=percent(heavy.share),
        usual=quantities.cores(max(1, heavy.cores_when_active), 0),
        active=percent(light.active),
        asked=quantities.cores(max(1, light.cores_when_active), 0),
    )
    rules = {
        "server": server,
        "heavy": long_job,
        "light": job(gettext_noop("A short job"), needed, needed, light.gb_per_core),
        "heavy_menu": {"workers": {usual, *(math.ceil(cores * n) for n in (0.25, 0.5, 1, 2, 4))}},
        "light_menu": {"workers": {0, math.ceil(needed / 2), needed, 2 * needed}},
        "regimes": [
            {
                "need_chance": round(
                    min(max(light.active, NEED_PROBABILITIES[0]), NEED_PROBABILITIES[1]), 2
                )
            }
        ],
        "levers": [
            {"key": policy.kind, "name": policy.title.template, "policy": policy}
            for policy in usual_levers(server, long_job)
        ],
        "ticks": TICKS,
        "rounds": 6,
    }
    return Lesson.parse(
        {
            "name": name[:80],
            "story": story.render(translate),
            "questions": [
                gettext_noop("Did A play as your heavy users do? Why, or why not?"),
                gettext_noop("Which rule did LA end with, and would you accept it on your server?"),
            ],
            "move_seconds": 30,
            "rules": rules,
            "bots": {"la": "best_policy"},
        }
    ).check_size()
