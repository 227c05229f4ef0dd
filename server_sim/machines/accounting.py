"""From two readings of the process table to the cores that each process used between them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from server_sim.machines.processes import Process, Table


@dataclass(slots=True)
class Activity:
    """`cores` and `workers` are means over the time between the readings."""

    pid: int
    process: Process
    cores: float
    workers: float
    # It is the time of processes that have ended, and is known only from their reaper's figures.
    has_ended: bool = False


@dataclass(slots=True)
class _Ended:
    """A process that is gone. Its `seconds` are counted already, and yet come to its reaper."""

    pid: int
    process: Process
    ancestors: list[int]
    seconds: float


class Accounts:
    """Counts each second of CPU time once.

    The kernel adds all the time of a process that ends to whoever reaps it. That is its parent or,
    if the parent died too, a subreaper further up, or PID 1.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self._not_yet_reaped: list[_Ended] = []

    def advance(self, table: Table, seconds: float, cores: int) -> list[Activity]:
        """What was done since the last table. In all it is never more than the `cores`."""
        before, self.table = self.table, table
        running = list(_of_the_living(before, table, seconds))
        ended = list(self._of_the_ended(before, table, seconds))
        room = cores - _fit(running, cores)
        _fit(ended, room)
        return running + ended

    def _of_the_ended(self, before: Table, after: Table, seconds: float) -> Iterator[Activity]:
        reapers = {
            identity[0]: (process, gained)
            for identity, process in after.items()
            if (gained := process.reaped_seconds - _reaped(before.get(identity))) > 0
        }
        left = {pid: gained for pid, (_process, gained) in reapers.items()}
        reaped_by: dict[int, list[_Ended]] = defaultdict(list)
        newly_ended = list(_gone(before, after))
        for ended in (*self._not_yet_reaped, *newly_ended):
            for pid in ended.ancestors:
                if (taken := min(ended.seconds, left.get(pid, 0))) > 0:
                    left[pid] -= taken
                    ended.seconds -= taken
                    reaped_by[pid].append(ended)
        # A reaper may have been read just before it reaped. Then the time shows in the next table.
        self._not_yet_reaped = [each for each in newly_ended if each.seconds > 0]
        for pid, rest in left.items():
            # The last moments of a job are its owner's, and not those of PID 1.
            if owners := reaped_by[pid]:
                for ended in owners:
                    rate = rest / seconds / len(owners)
                    yield Activity(ended.pid, ended.process, rate, rate, has_ended=True)
            else:
                yield Activity(pid, reapers[pid][0], rest / seconds, rest / seconds, has_ended=True)


def _reaped(process: Process | None) -> float:
    return process.reaped_seconds if process else 0


def _of_the_living(before: Table, after: Table, seconds: float) -> Iterator[Activity]:
    for identity, process in after.items():
        earlier = before.get(identity)
        if earlier and earlier.threads is process.threads:
            continue
        used = max(0.0, process.cpu_seconds - (earlier.cpu_seconds if earlier else 0))
        elapsed = max(process.read_at - earlier.read_at if earlier else seconds, 0.01)
        waited, never_slept = 0.0, 0
        for number, thread in process.threads.items():
            had = earlier.threads.get(number) if earlier else None
            waited += min(
                max(0, thread.waited_seconds - (had.waited_seconds if had else 0)), elapsed
            )
            never_slept += bool(had and thread.sleeps is not None and thread.sleeps == had.sleeps)
        # The kernel adds a wait up when it ends, which for a starved thread can take seconds.
        workers = max((used + waited) / elapsed, never_slept)
        most = len(process.threads) if never_slept == len(process.threads) > 0 else workers
        yield Activity(identity[0], process, used / elapsed, min(workers, most))


def _gone(before: Table, after: Table) -> Iterator[_Ended]:
    if not (gone := sorted(before.keys() - after.keys())):
        return
    parents = {pid: process.parent for (pid, _born), process in before.items()}
    for identity in gone:
        process, ancestors = before[identity], list[int]()
        parent = process.parent
        while parent and parent not in ancestors:
            ancestors.append(parent)
            parent = parents.get(parent, 0)
        # One that has used no time yet may still have had a busy last moment.
        seconds = max(process.cpu_seconds + process.reaped_seconds, 1e-9)
        yield _Ended(identity[0], process, ancestors, seconds)


def _fit(activities: list[Activity], cores: float) -> float:
    """Scales them down to these cores if need be, and returns the cores that they use."""
    total = sum(each.cores for each in activities)
    if total <= cores:
        return total
    for each in activities:
        excess = each.cores * (1 - max(cores, 0) / total)
        each.cores -= excess
        each.workers -= excess if each.has_ended else 0
    return cores
