"""Lessons on the simulated server, with a seat for LA."""

from typing import Any

from server_sim.i18n import gettext_noop
from server_sim.theory.server_game.levers import PRICE_PER_USE, PRICES

_SERVER = {"cores": 32, "memory_gb": 128, "when_memory_is_full": "swap"}
_BOTS = {"la": "best_policy"}


def _jobs(worker_gb: float = 1, heavy: int = 3200, light: int = 1600) -> dict[str, Any]:
    memory = {"worker_memory_gb": worker_gb, "product_memory_gb": 4}
    return {
        "server": _SERVER,
        "heavy": {"name": gettext_noop("A long job"), "work": heavy, "workers": 64, **memory},
        "light": {"name": gettext_noop("A short job"), "work": light, "workers": 16, **memory},
        "heavy_menu": {"workers": [8, 16, 32, 64, 96]},
        "light_menu": {"workers": [0, 8, 16, 32]},
        "par_work": 3200,
    }


def _lever(key: str, name: str, kind: str, **policy: object) -> dict[str, Any]:
    return {"key": key, "name": name, "policy": {"kind": kind, "price": PRICES.get(kind), **policy}}


_NICE = _lever("nice-a", gettext_noop("Force A to be nice"), "forced_nice", applies_to="A")
_RESERVE = _lever("reserve-b", gettext_noop("Reserve for B"), "reservation", cores=16)
_ON_DEMAND = _lever(
    "on-demand-b",
    gettext_noop("On-demand for B"),
    "on_demand",
    applies_to="B",
    cores=16,
    price_per_use=PRICE_PER_USE,
)
_FAIR = _lever("fair-share", gettext_noop("Fair share"), "fair_share")
_BIGGER = _lever(
    "bigger", gettext_noop("Buy a bigger server"), "more_capacity", cores=32, memory_gb=128
)
_ALWAYS_FAIR = _FAIR | {"policy": {"kind": "fair_share"}, "switched_by": "nobody"}


def _cap(workers: int, key: str = "cap") -> dict[str, Any]:
    return _lever(key, gettext_noop("Cap the workers"), "process_cap", workers=workers)


def _memory_cap(size: int) -> dict[str, Any]:
    return _lever("memory-cap", gettext_noop("Cap the memory"), "memory_cap", memory_gb=size)


def _penalty(name: str, cores: int, price: float) -> dict[str, Any]:
    lever = _lever(f"penalty-{cores}", name, "overload_penalty", price=price, cores=cores)
    return lever | {"family": "penalty"}


LESSONS: list[dict[str, Any]] = [
    {
        "slug": "bigger-server",
        "name": gettext_noop("A bigger server"),
        "story": gettext_noop(
            "B complains that the server is always full. The administrator, LA, can buy one that "
            "is twice as big, or hold some cores free for B. A always has more to compute."
        ),
        "questions": [
            gettext_noop("Who got the new cores?"),
            gettext_noop("LA’s score may have gone up. Did B’s problem go away?"),
            gettext_noop("How big would the server have to be?"),
        ],
        "move_seconds": 30,
        "rules": _jobs(heavy=12_800)
        | {
            "heavy_menu": {"workers": [16, 32, 64, 96, 192, 224]},
            "levers": [_BIGGER, _RESERVE],
            "regimes": [{"need_chance": 0.8}],
            "rounds": 5,
        },
        "bots": _BOTS,
    },
    {
        "slug": "nice-loophole",
        "name": gettext_noop("The loophole in nice"),
        "story": gettext_noop(
            "The administrator, LA, can force A’s workers to give way to B’s. On a server, that is "
            "called being nice. A’s workers need almost no memory, so A can start thousands."
        ),
        "questions": [
            gettext_noop("How did A get round the forced nice?"),
            gettext_noop("Why does it take both rules? What does each do alone?"),
            gettext_noop("The tight cap helps B too. What does it cost?"),
        ],
        "move_seconds": 30,
        "rules": _jobs(worker_gb=0.01)
        | {
            "heavy_menu": {"workers": [16, 32, 64, 960, 6720]},
            "levers": [
                _NICE,
                _cap(1000) | {"name": gettext_noop("A loose cap"), "family": "cap"},
                _cap(16, "tight-cap") | {"name": gettext_noop("A tight cap"), "family": "cap"},
            ],
            "regimes": [{"need_chance": 0.8}],
            "rounds": 6,
        },
        "bots": {"la": "strict"},
    },
    {
        "slug": "reserve-or-on-demand",
        "name": gettext_noop("Reserve, or on demand"),
        "story": gettext_noop(
            "B can book half of the server for the next round, for free, before knowing if a "
            "report will be due. The administrator, LA, can offer B a second server instead, and "
            "pays each time that it is used."
        ),
        "questions": [
            gettext_noop("As B, why book cores that you may not need?"),
            gettext_noop("Did B stop booking once on-demand was there? What would have made it?"),
            gettext_noop("How often must B come before the reservation is the cheaper one?"),
        ],
        "move_seconds": 30,
        "rules": _jobs() | {"levers": [_RESERVE | {"switched_by": "b"}, _ON_DEMAND], "rounds": 6},
        "bots": _BOTS,
    },
    {
        "slug": "ask-for-more",
        "name": gettext_noop("Ask for more"),
        "story": gettext_noop(
            "A may use only half of the server, but can pay a fee to ask for all of it. The "
            "administrator, LA, says yes or no. Some of A’s rounds really are urgent, but LA "
            "cannot tell which."
        ),
        "questions": [
            gettext_noop("As LA, how did you decide which requests to believe?"),
            gettext_noop("What happens to the requests if all are granted? If none is?"),
            gettext_noop("What does the fee tell LA that A’s word does not?"),
        ],
        "move_seconds": 30,
        "rules": _jobs()
        | {
            "heavy_menu": {"workers": [16, 32, 64, 96]},
            "levers": [
                _lever(
                    "requests",
                    gettext_noop("Cap with requests"),
                    "cap_with_requests",
                    applies_to="A",
                    cores=16,
                    fee=1.5,
                )
                | {"starts_on": True}
            ],
            "answers_requests": True,
            "regimes": [{"need_chance": 0.7}],
            "urgent_chance": 0.35,
            "urgency": 4,
            "rounds": 7,
        },
        "bots": _BOTS,
    },
    {
        "slug": "memory",
        "name": gettext_noop("Memory"),
        "story": gettext_noop(
            "This server shares its cores equally between A and B, however many workers they "
            "start. But a job that does not fit in the memory has to wait."
        ),
        "questions": [
            gettext_noop("Why did A start more workers than there are cores?"),
            gettext_noop("Why does forced nice change nothing here?"),
            gettext_noop("What else on a real server can run out?"),
        ],
        "move_seconds": 30,
        "rules": _jobs(worker_gb=2)
        | {
            "server": _SERVER | {"when_memory_is_full": "refuse"},
            "heavy_menu": {"workers": [8, 16, 32, 48, 60]},
            "light_menu": {"workers": [0, 8, 12, 16]},
            "levers": [
                _ALWAYS_FAIR,
                _NICE,
                _lever(
                    "core-cap",
                    gettext_noop("Cap A’s cores"),
                    "core_cap",
                    applies_to="A",
                    cores=16,
                ),
                _memory_cap(68),
            ],
            "regimes": [{"need_chance": 0.8}],
            "rounds": 5,
        },
        "bots": _BOTS,
    },
    {
        "slug": "cores-or-memory",
        "name": gettext_noop("Cores, or memory"),
        "story": gettext_noop(
            "The administrator, LA, can buy more cores, more memory, or both. LA pays in every "
            "round, whether they are used or not. In some rounds the workers need a lot of memory, "
            "and in others very little."
        ),
        "questions": [
            gettext_noop("In the plots, how could you tell which of the two was short?"),
            gettext_noop("What stood idle when LA bought the bundle?"),
            gettext_noop("What should an administrator measure before buying?"),
        ],
        "move_seconds": 30,
        "rules": _jobs(heavy=6400, light=800)
        | {
            "heavy_menu": {"workers": [8, 12, 16, 24, 32, 64]},
            "light_menu": {"workers": [0, 4, 8]},
            "levers": [
                _ALWAYS_FAIR,
                _BIGGER | {"name": gettext_noop("Buy the bundle"), "family": "purchase"},
                _lever("cores", gettext_noop("Buy cores"), "more_capacity", price=1, cores=32)
                | {"family": "purchase"},
                _lever(
                    "memory", gettext_noop("Buy memory"), "more_capacity", price=0.6, memory_gb=128
                )
                | {"family": "purchase"},
            ],
            "regimes": [
                {"need_chance": 0.7, "worker_memory_factor": 7},
                {"need_chance": 0.7, "worker_memory_factor": 0.5},
            ],
            "shift_chance": 0.3,
            "rounds": 7,
        },
        "bots": _BOTS,
    },
    {
        "slug": "many-light-users",
        "name": gettext_noop("Many light users"),
        "story": gettext_noop(
            "A shares the server with three light users: B, B2 and B3. They choose at the same "
            "time, and none of them knows if the others have a report due."
        ),
        "questions": [
            gettext_noop("Who was a B’s real rival: A, or the other Bs?"),
            gettext_noop("Once A was capped, did the Bs share any better than A had?"),
            gettext_noop("Should a rule single out one user, or be the same for all?"),
        ],
        "move_seconds": 30,
        "rules": _jobs(light=700)
        | {
            "light_count": 3,
            "light_menu": {"workers": [0, 4, 8, 16]},
            "levers": [
                _lever(
                    "core-cap",
                    gettext_noop("Cap A’s cores"),
                    "core_cap",
                    applies_to="A",
                    cores=16,
                ),
                _cap(16),
                _FAIR,
            ],
            "regimes": [{"need_chance": 0.6}],
            "rounds": 6,
        },
        "bots": _BOTS,
    },
    {
        "slug": "overload-penalty",
        "name": gettext_noop("The overload penalty"),
        "story": gettext_noop(
            "The administrator, LA, can let the server do the punishing. Whoever takes more than "
            "an equal share of a full server gets fewer cores in the next round. How harsh must "
            "that penalty be?"
        ),
        "questions": [
            gettext_noop("Which penalty did A simply pay, like a fee?"),
            gettext_noop("Why does the penalty work better when B comes often?"),
            gettext_noop("How does this differ from letting B shut the server down?"),
        ],
        "move_seconds": 25,
        "rules": _jobs()
        | {
            "light_menu": {"workers": [0, 8, 16]},
            "levers": [
                _penalty(gettext_noop("A harsh penalty"), 4, 0.3),
                _penalty(gettext_noop("A firm penalty"), 8, 0.2),
                _penalty(gettext_noop("A mild penalty"), 16, 0.1),
            ],
            "regimes": [{"need_chance": 0.7}],
            "rounds": 4,
            "continue_chance": 0.9,
        },
        "bots": {"a": "farsighted", "la": "strict"},
    },
    {
        "slug": "open-server",
        "name": gettext_noop("The open server"),
        "story": gettext_noop(
            "A department shares one server, and using it is free. The administrator, LA, can set "
            "rules, but rules cost points. LA gets more rules to choose from as the game goes "
            "on, and the jobs can change."
        ),
        "questions": [
            gettext_noop("Which rule did your group end with, and what made you drop the others?"),
            gettext_noop("Which rule stopped working when the workers changed size?"),
            gettext_noop("What would you set on a real server, and what would you watch?"),
        ],
        "rules": _jobs()
        | {
            "heavy_menu": {"workers": [8, 16, 32, 64, 96, 4000], "nice": [0, 10, 19]},
            "levers": [
                _lever(
                    "shutdown-b",
                    gettext_noop("Let B shut down"),
                    "right_to_shut_down",
                    applies_to="B",
                ),
                _NICE,
                _cap(32),
                _RESERVE,
                _memory_cap(64),
                _ON_DEMAND,
                _FAIR,
                _BIGGER,
            ],
            "regimes": [
                {"need_chance": 0.5, "worker_memory_factor": 1},
                {"need_chance": 0.8, "worker_memory_factor": 0.02},
                {"need_chance": 0.4, "worker_memory_factor": 3},
            ],
            "shift_chance": 0.3,
            "urgent_chance": 0.25,
        },
    },
]
