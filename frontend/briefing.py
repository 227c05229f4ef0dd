"""A room's public numbers, from which the browser words its instructions."""

from typing import Any

from django.utils.translation import gettext

from games.classroom.models import Room
from server_sim.play.bots import USUAL
from server_sim.play.choices import Role
from server_sim.policies import OnDemand


def briefing(room: Room) -> dict[str, Any]:
    rules = room.game.rules
    return {
        "rounds": rules.rounds,
        "worker_memory_gb": {"A": rules.heavy.worker_memory_gb, "B": rules.light.worker_memory_gb},
        "bots": {
            role.value: bot.title.render(gettext)
            for role in Role
            if (bot := room.lineup.bot(role)).key != USUAL
        },
        "levers": {
            lever.key: {
                "name": gettext(lever.name),
                "description": lever.policy.describe().render(gettext),
                "price": lever.policy.price_per_period,
                "price_per_use": (
                    lever.policy.price_per_use if isinstance(lever.policy, OnDemand) else 0
                ),
            }
            for lever in rules.levers
        },
    }
