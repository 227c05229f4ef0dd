"""A made-up fleet and its upgrades. The numbers are ours, not the paper's."""

from typing import NamedTuple

import numpy as np

from server_sim.labs.acela.data.tasks import Tasks, as_texts
from server_sim.labs.outcome import seeded_rng

WINDOW = 120 * 60.0
DAY = 86400.0
NIGHTS_OF_HISTORY, SERVERS_A_NIGHT = 90, 150


class Upgrade(NamedTuple):
    """`spread` is the σ of its lognormal noise."""

    minutes: float
    spread: float
    priority: int


UPGRADES = {
    "security patch": Upgrade(3, 0.25, 1),
    "kernel": Upgrade(7, 0.2, 1),
    "packages": Upgrade(6, 0.5, 2),
    "network firmware": Upgrade(9, 0.3, 2),
    "bios": Upgrade(18, 0.25, 2),
    "drivers": Upgrade(5, 0.4, 3),
    "disk firmware": Upgrade(12, 0.45, 3),
    "controller firmware": Upgrade(14, 0.3, 3),
}
# Its share of the fleet, and how much longer things take on it.
HARDWARE = {
    "compute new": (0.35, 0.8),
    "compute old": (0.25, 1.3),
    "storage": (0.15, 1.1),
    "gpu": (0.15, 1.0),
    "legacy": (0.10, 1.9),
}
PROBABILITY_DUE = 0.5
LONGER_FOR_EACH_VERSION = 0.15
MEAN_REPAIRS = 0.15
# A fault makes an upgrade take three times as long or far more. Repairs give some warning of it.
STRAGGLERS, STRAGGLERS_FOR_EACH_REPAIR = 0.003, 0.03

# Some upgrades are slow on some hardware.
_QUIRKS = np.random.default_rng(0).lognormal(0, 0.3, (len(UPGRADES), len(HARDWARE)))


def history(seed: int, nights: int = NIGHTS_OF_HISTORY) -> Tasks:
    return upgrades(nights, SERVERS_A_NIGHT, seeded_rng("train", seed))


def upgrades(nights: int, servers: int, rng: np.random.Generator) -> Tasks:
    """What is due on each night's servers, and how long each would take."""
    count = nights * servers
    shares, slowness = np.transpose(list(HARDWARE.values()))
    hardware, repairs = (
        rng.choice(len(HARDWARE), count, p=shares),
        rng.poisson(MEAN_REPAIRS, count),
    )
    server, kind = (rng.random((count, len(UPGRADES))) < PROBABILITY_DUE).nonzero()
    minutes, spread, priority = np.array(list(UPGRADES.values()))[kind].T
    hardware, repairs, behind = hardware[server], repairs[server], rng.geometric(0.55, len(kind))

    usual = 60 * minutes * slowness[hardware] * _QUIRKS[kind, hardware]
    usual *= 1 + LONGER_FOR_EACH_VERSION * (behind - 1)
    straggles = rng.random(len(kind)) < STRAGGLERS + STRAGGLERS_FOR_EACH_REPAIR * repairs
    fault = np.where(straggles, 3 * (1 + rng.pareto(1.5, len(kind))), 1)
    duration = np.minimum(np.ceil(usual * rng.lognormal(0, spread) * fault), DAY / 2)
    time = (server // servers * DAY).astype(float)
    return Tasks(
        labels={"type": as_texts(UPGRADES)[kind], "hardware": as_texts(HARDWARE)[hardware]},
        numbers={"versionsbehind": behind.astype(float), "repairs": repairs.astype(float)},
        time=time,
        duration=duration,
        finished_at=time + duration,
        server=as_texts(f"server-{number + 1:05}" for number in server),
        priority=priority,
    )
