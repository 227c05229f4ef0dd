"""What a new installation starts with."""

from typing import Any, TypeVar

from django.db import transaction
from django.utils.translation import gettext_noop

from games.catalog.models import Actor, Entry, Lesson, Policy, PolicySet, Server

OPEN_SERVER = "open-server"

_Entry = TypeVar("_Entry", bound=Entry)


@transaction.atomic
def load_presets() -> None:
    """Add what is missing. A preset that a teacher has edited stays as it is."""
    memory = {"worker_memory_gb": 1, "product_memory_gb": 4}
    server = _add(
        Server,
        "department",
        gettext_noop("The department’s server"),
        cores=32,
        memory_gb=128,
        when_memory_is_full="swap",
    )
    heavy = _add(Actor, "heavy", gettext_noop("A long job"), work=3200, workers=64, **memory)
    light = _add(Actor, "light", gettext_noop("A short job"), work=1600, workers=16, **memory)
    levers = _levers()
    _add_policy_sets()
    if Lesson.objects.filter(slug=OPEN_SERVER).exists():
        return
    lesson = Lesson.objects.create(
        slug=OPEN_SERVER,
        name=gettext_noop("The open server"),
        story=gettext_noop(
            "A department shares one server, and using it costs nothing. A always has more to "
            "compute. B needs the server only now and then, but badly. LA, the administrator, "
            "can set rules, and every rule has a price."
        ),
        server=server,
        heavy=heavy,
        light=light,
        settings={
            "version": 1,
            "heavy_menu": {"workers": [8, 16, 32, 64, 96, 4000], "nice": [0, 10, 19]},
            "light_menu": {"workers": [0, 8, 16, 32]},
            "regimes": [
                {"need_chance": 0.5, "worker_memory_factor": 1},
                {"need_chance": 0.4, "worker_memory_factor": 0.02},
                {"need_chance": 0.8, "worker_memory_factor": 3},
            ],
            "shift_chance": 0.3,
            "urgent_chance": 0.25,
            "urgency": 3,
            "ticks": 100,
            "secrets_last": "round",
        },
    )
    lesson.levers.set(levers)


def _levers() -> list[Policy]:
    return [
        _policy("nice-a", gettext_noop("Force A to be nice"), "forced_nice", "A", 0.1, nice=19),
        _policy("cap", gettext_noop("Cap the workers"), "process_cap", "", 0.2, workers=32),
        _policy("reserve-b", gettext_noop("Reserve for B"), "reservation", "B", 0.2, cores=16),
        _policy(
            "on-demand-b",
            gettext_noop("On-demand for B"),
            "on_demand",
            "B",
            0.3,
            cores=16,
            price_per_use=2,
        ),
        _policy("memory-cap", gettext_noop("Cap the memory"), "memory_cap", "", 0.3, memory_gb=64),
        _policy("fair-share", gettext_noop("Fair share"), "fair_share", "", 0.6),
        _policy(
            "bigger",
            gettext_noop("Buy a bigger server"),
            "more_capacity",
            "",
            1.6,
            cores=32,
            memory_gb=128,
        ),
        _policy("shutdown-b", gettext_noop("Let B shut down"), "right_to_shut_down", "B", 0),
    ]


def _add_policy_sets() -> None:
    fair = [{"kind": "fair_share"}, {"kind": "memory_cap", "memory_gb": 64}]
    deterring = [
        {"kind": "core_cap", "applies_to": "A", "cores": 24, "price": 0.2},
        {"kind": "cap_with_requests", "applies_to": "A", "cores": 16, "fee": 2, "price": 0.2},
        {"kind": "overload_penalty", "cores": 4, "price": 0.1},
        {"kind": "escalating_penalty", "cores": 24, "price": 0.3},
    ]
    for slug, name, policies in (
        ("fair", gettext_noop("Fair share with a memory cap"), fair),
        ("deterring", gettext_noop("Caps and penalties"), deterring),
    ):
        _add(
            PolicySet, slug, name, contents=PolicySet.schema.parse({"policies": policies}).to_json()
        )


def _policy(slug: str, name: str, kind: str, who: str, price: float, **settings: int) -> Policy:
    stored = {"version": 1, **settings}
    return _add(Policy, slug, name, kind=kind, applies_to=who, price=price, settings=stored)


def _add(model: type[_Entry], slug: str, name: str, **fields: Any) -> _Entry:
    return model._default_manager.get_or_create(slug=slug, defaults={"name": name, **fields})[0]
