"""Lessons for A and B alone."""

from typing import Any

from server_sim.i18n import gettext_noop

_PROPORTIONAL = {
    "rows": [1, 2, 4],
    "columns": [1, 2, 4],
    "heavy": [[1, 1, "0.8"], [2, 2, "4/3"], ["3.2", "8/3", 2]],
    "light": [[1, 2, "3.2"], [1, 2, "8/3"], ["0.8", "4/3", 2]],
}
_NEEDY = {
    "rows": [1, 2, 4],
    "columns": [1, 2, 4],
    "heavy": [[1, 1, 1], [2, 2, 2], ["3.5", "3.2", 4]],
    "light": [[10, 10, 0], [10, 10, 0], [1, 2, 0]],
}
_FOUR_CORES = {
    "server": {"cores": 4},
    "heavy": {"name": "A", "work": 400, "workers": 4},
    "light": {"name": "B", "work": 100, "workers": 2},
    "heavy_menu": {"workers": [1, 2, 4]},
    "light_menu": {"workers": [1, 2, 4]},
    "payoffs": {"table": _NEEDY},
    "has_administrator": False,
}


def _shutdown(when: str) -> dict[str, Any]:
    return {
        "key": "shutdown",
        "name": gettext_noop("Let B shut down"),
        "policy": {"kind": "right_to_shut_down", "applies_to": "B", "when": when},
        "switched_by": "nobody",
    }


LESSONS: list[dict[str, Any]] = [
    {
        "slug": "be-nice",
        "name": gettext_noop("Be nice"),
        "story": gettext_noop(
            "A has a long job and B a short one, and both want to be done soon. A can tell its "
            "workers to give way to others. On a server, that is called being nice. Every worker "
            "costs a little."
        ),
        "questions": [
            gettext_noop("What did being nice cost A, and what did it give B?"),
            gettext_noop("Why does the long job lose so little by waiting?"),
            gettext_noop("Would you be nice if nobody could see who ran the job?"),
        ],
        "move_seconds": 25,
        "rules": {
            "server": {"cores": 32, "scheduler": "classic"},
            "heavy": {"name": "A", "work": 3200, "workers": 32},
            "light": {"name": "B", "work": 320, "workers": 32},
            "heavy_menu": {"workers": [32, 64], "nice": [0, 5, 19]},
            "light_menu": {"workers": [16, 32, 64, 128]},
            "payoffs": {"scored_on": "finish_time", "charge": 0.02},
            "regimes": [{"need_chance": 1}],
            "has_administrator": False,
            "ticks": 150,
            "rounds": 4,
        },
    },
    {
        "slug": "escalation",
        "name": gettext_noop("Escalation"),
        "story": gettext_noop(
            "A and B share 4 cores. If they start more than 4 workers in all, whoever started more "
            "gets more of the cores. Every worker costs a little."
        ),
        "questions": [
            gettext_noop("Was there ever a reason to ask for less?"),
            gettext_noop("Did any pair manage to share? How did they agree on it?"),
            gettext_noop("Where would it end if the menu had no top?"),
        ],
        "move_seconds": 20,
        "rules": _FOUR_CORES
        | {
            "payoffs": {"table": _PROPORTIONAL, "charge": 0.1},
            "regimes": [{"need_chance": 1}],
            "rounds": 6,
        },
    },
    {
        "slug": "no-punishment",
        "name": gettext_noop("No punishment"),
        "story": gettext_noop(
            "A and B share 4 cores, and A chooses first. Each core is worth a little to A. In "
            "some rounds B has a report to finish, and then a free core is worth a lot to B. B’s "
            "program crashes if B starts 4 workers, and B has no way to hurt A."
        ),
        "questions": [
            gettext_noop("As A, did it matter to you whether B had a job?"),
            gettext_noop("A gains about 1 by taking all, and B loses 8. Why does A still do it?"),
            gettext_noop("When A takes it all, the server is busy. Is it used well?"),
        ],
        "move_seconds": 20,
        "rules": _FOUR_CORES | {"regimes": [{"need_chance": 0.7}], "rounds": 6},
    },
    {
        "slug": "shutdown",
        "name": gettext_noop("The shutdown"),
        "story": gettext_noop(
            "A and B share 4 cores, and A chooses first. This time B has a weapon: B can shut the "
            "server down, and then neither scores in that round. Nobody knows which round is the "
            "last."
        ),
        "questions": [
            gettext_noop("As B, did you shut down even when it cost you points? Why?"),
            gettext_noop("What did A learn when B let it pass?"),
            gettext_noop("The peace leaves cores idle. Who pays for that?"),
        ],
        "move_seconds": 20,
        "rules": _FOUR_CORES
        | {"levers": [_shutdown("at_once")], "rounds": 4, "continue_chance": 0.8},
        "bots": {"a": "learner", "b": "tit_for_tat"},
    },
    {
        "slug": "private-need",
        "name": gettext_noop("Private need"),
        "story": gettext_noop(
            "A and B share 4 cores, and B can shut the server down for both. B has a report to "
            "finish in some rounds only. A does not learn which ones until the game is over."
        ),
        "questions": [
            gettext_noop("As B, in which rounds was it cheapest to punish?"),
            gettext_noop("How often did A leave room for a job that did not exist?"),
            gettext_noop("Would B want to tell A the truth? Would A believe it?"),
        ],
        "move_seconds": 20,
        "rules": _FOUR_CORES
        | {
            "levers": [_shutdown("at_once")],
            "secrets_last": "game",
            "rounds": 4,
            "continue_chance": 0.8,
        },
        "bots": {"a": "learner", "b": "tit_for_tat"},
    },
    {
        "slug": "delayed-punishment",
        "name": gettext_noop("Delayed punishment"),
        "story": gettext_noop(
            "A and B share 4 cores. B can shut the server down for both, but only in the next "
            "round. Now and then A has an urgent round, in which every core is worth far more."
        ),
        "questions": [
            gettext_noop("As A, when was a lost round a price worth paying?"),
            gettext_noop("Should B forgive a grab that may have been urgent?"),
            gettext_noop("What would a longer punishment change?"),
        ],
        "move_seconds": 20,
        "rules": _FOUR_CORES
        | {
            "levers": [_shutdown("next_period")],
            "urgent_chance": 0.25,
            "rounds": 5,
            "continue_chance": 0.8,
        },
        "bots": {"a": "learner", "b": "tit_for_tat"},
    },
    {
        "slug": "padding",
        "name": gettext_noop("Just to be safe"),
        "story": gettext_noop(
            "Four jobs wait in line for free cores. C and D are other people’s. Each job requests "
            "some time, and may go ahead if that fits in a gap. A job that outlasts its request is "
            "stopped, so it is safer to request more than you need."
        ),
        "questions": [
            gettext_noop("As A, what did a long request cost you? What did it cost B and C?"),
            gettext_noop("As B, when was a shorter request worth the risk?"),
            gettext_noop("What rule would make people request the time that they really need?"),
        ],
        "move_seconds": 30,
        "rules": {
            "server": {"cores": 32},
            "heavy": {"name": "A", "work": 320, "workers": 16},
            "light": {"name": "B", "work": 160, "workers": 16},
            "heavy_menu": {"workers": [16], "requested_times": [20, 40, 80]},
            "light_menu": {"workers": [16], "requested_times": [10, 20, 40, 80]},
            "other_jobs": [
                {"name": "C", "work": 640, "workers": 32},
                {"name": "D", "work": 800, "workers": 16},
            ],
            "payoffs": {"scored_on": "finish_time", "overrun_chance": 0.4},
            "levers": [
                {
                    "key": "queue",
                    "name": gettext_noop("Batch queue"),
                    "policy": {"kind": "batch_queue"},
                    "switched_by": "nobody",
                }
            ],
            "regimes": [{"need_chance": 1}],
            "has_administrator": False,
            "rounds": 4,
        },
    },
]
