"""Lessons that are played in real time."""

from typing import Any

from server_sim.i18n import gettext_noop


def _lever(key: str, name: str, kind: str, price: float, **policy: object) -> dict[str, Any]:
    return {"key": key, "name": name, "policy": {"kind": kind, "price": price, **policy}}


def _job(name: str, work: int, workers: int, spread: float) -> dict[str, Any]:
    memory = {"worker_memory_gb": 1, "product_memory_gb": 4}
    return {"name": name, "work": work, "workers": workers, "work_spread": spread, **memory}


_FAIR = _lever("fair-share", gettext_noop("Fair share"), "fair_share", 1.6)
_AUTOPILOT = _lever("autopilot", gettext_noop("Autopilot"), "autopilot", 0.2, price_per_core=0.7)

LESSONS: list[dict[str, Any]] = [
    {
        "slug": "live-server",
        "name": gettext_noop("Live server"),
        "story": gettext_noop(
            "There are no rounds: the clock runs. A works through a queue of long jobs. B’s "
            "reports come without warning, each with a deadline. The administrator, LA, pays for a "
            "rule for as long as it is on."
        ),
        "questions": [
            gettext_noop("A has to choose before B’s job comes. What did that do to A’s choice?"),
            gettext_noop("Which rules needed LA to be watching, and which worked on their own?"),
            gettext_noop("Did anyone kill a job? What would a way to renice have changed?"),
        ],
        "rules": {
            "live": {"seconds": 240, "deadline": 64, "mean_gap": 30},
            "server": {"cores": 32, "memory_gb": 128, "when_memory_is_full": "swap"},
            "heavy": _job(gettext_noop("A long job"), 2400, 24, 0.3),
            "light": _job(gettext_noop("A short job"), 560, 16, 0.2),
            "heavy_menu": {"workers": [16, 24, 32, 64, 96], "nice": [0, 10]},
            "light_menu": {"workers": [8, 16, 32, 64]},
            "payoffs": {"charge": 0.01},
            "urgent_chance": 0.25,
            "urgency": 2,
            "answers_requests": True,
            "levers": [
                _lever(
                    "escalating",
                    gettext_noop("Escalating penalty"),
                    "escalating_penalty",
                    1,
                    cores=24,
                    patience=24,
                    lifted_after=40,
                ),
                _lever(
                    "requests",
                    gettext_noop("Cap with requests"),
                    "cap_with_requests",
                    0.3,
                    applies_to="A",
                    cores=18,
                    fee=1,
                ),
                _FAIR,
                _lever(
                    "on-demand-b",
                    gettext_noop("On-demand for B"),
                    "on_demand",
                    0.3,
                    applies_to="B",
                    cores=16,
                    price_per_use=2.5,
                ),
                _AUTOPILOT,
                _lever(
                    "shutdown",
                    gettext_noop("Right to shut down"),
                    "right_to_shut_down",
                    0,
                    applies_to="B",
                )
                | {"starts_on": True},
            ],
        },
    },
    {
        "slug": "live-commons",
        "name": gettext_noop("One server for the whole class"),
        "story": gettext_noop(
            "The whole class shares one big server, which you can see on the wall. There are no "
            "rounds: the clock runs. When the memory is full, everyone slows down. The teacher "
            "sets the rules."
        ),
        "questions": [
            gettext_noop("When did the server start to swap, and whose fault was it?"),
            gettext_noop("Would you have held back if you had known that the others would?"),
            gettext_noop("Why does a threat work in a small group, and not here?"),
        ],
        "rules": {
            "live": {"seconds": 180, "deadline": 64, "mean_gap": 50, "whole_class": True},
            "server": {"cores": 48, "memory_gb": 90, "when_memory_is_full": "swap"},
            "heavy": _job(gettext_noop("A long job"), 1800, 32, 0.3),
            "light": _job(gettext_noop("A short job"), 520, 16, 0.2),
            "heavy_menu": {"workers": [16, 32, 64, 96]},
            "light_menu": {"workers": [8, 16, 32]},
            "light_count": 2,
            "has_administrator": False,
            "levers": [
                _FAIR,
                _lever("memory-cap", gettext_noop("Cap the memory"), "memory_cap", 1, memory_gb=48),
                _lever(
                    "escalating",
                    gettext_noop("Escalating penalty"),
                    "escalating_penalty",
                    1,
                    cores=32,
                    patience=24,
                    lifted_after=40,
                ),
                _lever(
                    "bigger",
                    gettext_noop("Buy a bigger server"),
                    "more_capacity",
                    3,
                    cores=24,
                    memory_gb=24,
                ),
                _AUTOPILOT,
            ],
        },
        "bots": {"a": "tit_for_tat"},
    },
]
