"""The rules that are tried on a server with no queue, each over the range of its parameter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from server_sim import policies as p
from server_sim import quantities
from server_sim.engine.spec import Server
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.traces.log import Log

CAP_SHARES = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
# Arbiter2's defaults at one site lift a penalty after half an hour.
PATIENCE, LIFTED_AFTER = 1200, 1800


@dataclass(frozen=True)
class PolicyFamily:
    """`values` are tried first. Whole numbers between them are tried around the best."""

    title: Phrase
    policies: Callable[[Server, int], Sequence[p.Policy]]
    setting: Callable[[int], Phrase] | None = None
    values: Callable[[Log, Server], Sequence[int]] = lambda _log, _server: (0,)
    is_bought: bool = False
    needs_memory: bool = False


def limits_below(size: int, shares: Sequence[float] = CAP_SHARES) -> list[int]:
    return sorted({round(size * share) for share in shares} - {0, size})


def _shares(*shares: float) -> Callable[[Log, Server], list[int]]:
    return lambda _log, server: limits_below(server.cores, shares)


def _memory_caps(log: Log, server: Server) -> list[int]:
    """None is below the largest job, which a real server would kill."""
    if not (server.memory_gb and log.account.has_memory):
        return []
    least = float(log.memory_gb.max())
    caps = {math.ceil(max(least, server.memory_gb * share)) for share in CAP_SHARES}
    return sorted(cap for cap in caps if cap < server.memory_gb)


def cores_each(cores: int) -> Phrase:
    return _("%(cores)s for each user", cores=quantities.cores(cores))


def _gigabytes_each(size: int) -> Phrase:
    return _("%(size)s GB for each user", size=numeral(size))


# Of two that do about as well, the earlier is simpler to live with.
FAMILIES = {
    "linux": PolicyFamily(_("No rule"), lambda _server, _value: ()),
    "per_user": PolicyFamily(p.FairShare.title, lambda _server, _value: [p.FairShare()]),
    "per_user+core_cap": PolicyFamily(
        _("Fair share and a core cap"),
        lambda _server, cores: [p.FairShare(), p.CoreCap(cores=cores)],
        cores_each,
        _shares(*CAP_SHARES),
    ),
    "per_user+memory_cap": PolicyFamily(
        _("Fair share and a memory cap"),
        lambda _server, size: [p.FairShare(), p.MemoryCap(memory_gb=size)],
        _gigabytes_each,
        _memory_caps,
        needs_memory=True,
    ),
    "forced_nice": PolicyFamily(
        p.ForcedNice.title,
        lambda _server, nice: [p.ForcedNice(applies_to="A", nice=nice)],
        lambda nice: _("nice %(nice)s for heavy users", nice=nice),
        lambda _log, _server: (1, 3, 6, 10, 14, 19),
    ),
    "process_cap": PolicyFamily(
        p.ProcessCap.title,
        lambda _server, workers: [p.ProcessCap(workers=workers)],
        lambda workers: _("%(workers)s workers for each user", workers=numeral(workers)),
        lambda log, server: [*_shares(*CAP_SHARES)(log, server), server.cores, 2 * server.cores],
    ),
    "core_cap": PolicyFamily(
        p.CoreCap.title,
        lambda _server, cores: [p.CoreCap(cores=cores)],
        cores_each,
        _shares(*CAP_SHARES),
    ),
    "memory_cap": PolicyFamily(
        p.MemoryCap.title,
        lambda _server, size: [p.MemoryCap(memory_gb=size)],
        _gigabytes_each,
        _memory_caps,
        needs_memory=True,
    ),
    "reservation": PolicyFamily(
        p.Reservation.title,
        lambda _server, cores: [p.Reservation(applies_to="B", cores=cores)],
        lambda cores: _("%(cores)s held for light users", cores=quantities.cores(cores)),
        _shares(0.05, 0.1, 0.2, 0.35, 0.5),
    ),
    "overload_penalty": PolicyFamily(
        p.OverloadPenalty.title,
        lambda _server, cores: [p.OverloadPenalty(cores=cores)],
        lambda cores: _("%(cores)s cores in the hour after an overload", cores=numeral(cores)),
        _shares(*CAP_SHARES),
    ),
    "escalating_penalty": PolicyFamily(
        p.EscalatingPenalty.title,
        lambda _server, cores: [
            p.EscalatingPenalty(cores=cores, patience=PATIENCE, lifted_after=LIFTED_AFTER)
        ],
        lambda cores: _("a normal limit of %(cores)s cores", cores=numeral(cores)),
        lambda log, server: [*_shares(*CAP_SHARES)(log, server), server.cores],
    ),
    "batch_queue": PolicyFamily(
        _("Install a batch queue"), lambda _server, _value: [p.BatchQueue(order="fair_share")]
    ),
    # Its value is not the policy's: it says which jobs leave.
    "on_demand": PolicyFamily(
        p.OnDemand.title,
        lambda server, _times: [p.OnDemand(applies_to="B", cores=server.cores)],
        lambda times: _("for light jobs that would take over %(times)s times as long", times=times),
        lambda _log, _server: (2, 3, 5, 10),
        is_bought=True,
    ),
    "more_capacity": PolicyFamily(
        p.MoreCapacity.title,
        lambda server, cores: [
            p.MoreCapacity(cores=cores, memory_gb=(server.memory_gb or 0) * cores / server.cores)
        ],
        lambda cores: _("%(cores)s more cores", cores=numeral(cores)),
        lambda _log, server: sorted({math.ceil(server.cores * s) for s in (0.1, 0.25, 0.5, 1)}),
        is_bought=True,
    ),
}
