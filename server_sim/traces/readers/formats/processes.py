"""Samples of single processes, summed for each user as `server-sim record` would have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from server_sim.i18n import phrase as _
from server_sim.traces.readers.formats.base import Record

HEADINGS = (
    *("user", "time", "interval", "nice", "workers", "cpu_seconds", "memory_kb"),
    *("server_cores", "server_memory_gb"),
)
NO_USERS = _(
    "The file does not say whose each process is, so each counts as a user of its own, and the "
    "advice is not about people. Record with server-sim record, pidstat -U or atop -P PRG,PRC,PRM."
)


@dataclass
class Process:
    """`cores` is the mean that it used in the sample, and `waiting` what more it wanted."""

    line: int
    user: str = ""
    nice: int = 0
    cores: float = 0
    waiting: float = 0
    memory_kb: float = 0


def by_user(
    processes: Iterable[Process], end: float, interval: float, server: dict[str, object]
) -> Iterator[Record]:
    groups = defaultdict(list)
    for process in processes:
        groups[process.user, process.nice].append(process)
    for (user, nice), own in groups.items():
        yield (
            own[0].line,
            {
                "user": user,
                "time": round(end - interval),
                "interval": round(interval),
                "nice": nice,
                "workers": f"{sum(each.cores + each.waiting for each in own):.4f}",
                "cpu_seconds": f"{interval * sum(each.cores for each in own):.4f}",
                "memory_kb": round(sum(each.memory_kb for each in own)),
                **server,
            },
        )
