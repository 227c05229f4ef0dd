"""What Linux's control groups, of version 1 or 2, say of limits and of sharing the cores."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from server_sim.machines.processes import GB
from server_sim.machines.sample import Sharing

_OF_ONE_USER = re.compile(r"user-\d+\.slice|jupyter-.+\.service")


class Limits(NamedTuple):
    """Each is infinite if there is none."""

    cores: float
    memory_gb: float
    available_gb: float


class Cgroups:
    """On another platform the files are missing, and so there are no limits."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._root, self._mount = root, root / "sys/fs/cgroup"

    def of_the_machine(self) -> Limits:
        """A container has its own limits at the top of its tree."""
        limits = _limits([self._chain("cpu")[0]], [self._chain("memory")[0]])
        cpuset = _text(self._mount / "cpuset.cpus.effective") or _text(
            self._mount / "cpuset/cpuset.effective_cpus"
        )
        return limits._replace(cores=min(limits.cores, len(_numbers_in(cpuset)) or math.inf))

    def of_this_process(self) -> Limits:
        return _limits(self._chain("cpu"), self._chain("memory"))

    def quota_of(self, pid: int) -> float:
        """The cores that a process's groups are limited to, apart from the machine's own limit."""
        return min(map(_quota, self._chain("cpu", pid)[1:]), default=math.inf)

    def online_cores(self) -> list[int]:
        return _numbers_in(_text(self._root / "sys/devices/system/cpu/online"))

    def oom_kills(self) -> int:
        """The processes killed for lack of memory so far. A container counts only its own."""
        counts = _pairs(self._mount / "memory.events") or _pairs(self._root / "proc/vmstat")
        return counts.get("oom_kill", 0)

    def memory_of_user(self, uid: int) -> float | None:
        """The GB in systemd's slice for this user, where a shared page counts once."""
        stat = _pairs(self._mount / f"user.slice/user-{uid}.slice/memory.stat")
        return (stat["anon"] + stat.get("file_mapped", 0)) / GB if "anon" in stat else None

    def is_in_slice_of(self, uid: int, pid: int) -> bool:
        return f"/user-{uid}.slice/" in _text(self._root / f"proc/{pid}/cgroup")

    def sharing(self) -> Sharing:
        if not (self._root / "proc/self/cgroup").exists():
            return "unknown"
        chain = self._chain("cpu")
        groups = [each for each in chain if _has_a_share_of_its_own(each)]
        slices = filter(_has_a_share_of_its_own, chain[0].glob("user.slice/user-*.slice"))
        if any(_OF_ONE_USER.fullmatch(each.name) for each in (*groups, *slices)):
            return "users"
        # The kernel puts each session in an autogroup, unless a cgroup has the process already.
        has_autogroups = _text(self._root / "proc/sys/kernel/sched_autogroup_enabled") == "1"
        return "logins" if has_autogroups and not groups else "workers"

    def _chain(self, controller: str, pid: int | str = "self") -> list[Path]:
        """The folders of a process's group and of those above it, from the top down."""
        top, path = self._mount, "/"
        for line in _text(self._root / f"proc/{pid}/cgroup").splitlines():
            _number, controllers, own = line.split(":", 2)
            if controller in controllers.split(","):
                top, path = self._mount / controller, own
                break
            if not controllers:
                path = own
        parts = [each for each in path.split("/") if each not in ("", "..")]
        return [top.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)]


def _has_a_share_of_its_own(group: Path) -> bool:
    """Of version 1, only the true root has a release agent."""
    is_of_version_1 = (group / "cpu.shares").exists() and not (group / "release_agent").exists()
    return is_of_version_1 or (group / "cpu.weight").exists()


def _limits(cpu_groups: list[Path], memory_groups: list[Path]) -> Limits:
    memories = [each for group in memory_groups for each in _memory_limits(group)]
    return Limits(
        cores=min(map(_quota, cpu_groups)),
        memory_gb=min((limit for limit, _used in memories), default=math.inf) / GB,
        available_gb=max(0, min((limit - used for limit, used in memories), default=math.inf)) / GB,
    )


def _quota(group: Path) -> float:
    names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    quota, period, *_rest = [*" ".join(_text(group / name) for name in names).split(), "", ""]
    return int(quota) / int(period) if quota.isdigit() and period.isdigit() else math.inf


def _memory_limits(group: Path) -> Iterator[tuple[int, int]]:
    """Each with the bytes in use. The kernel drops cached files before it refuses memory."""
    for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
        if (limit := _text(group / name)).isdigit():
            stat = _pairs(group / "memory.stat")
            cached = sum(
                stat.get(f"total_{key}", stat.get(key, 0))
                for key in ("inactive_file", "active_file")
            )
            used = _text(group / "memory.current") or _text(group / "memory.usage_in_bytes")
            yield int(limit), int(used or 0) - cached


def _numbers_in(ranges: str) -> list[int]:
    """From a list such as 0-3,6."""
    found = re.findall(r"(\d+)(?:-(\d+))?", ranges)
    return [each for first, last in found for each in range(int(first), int(last or first) + 1)]


def _pairs(file: Path) -> dict[str, int]:
    return {key: int(value) for key, value in re.findall(r"(?m)^(\w+) (\d+)$", _text(file))}


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="replace").strip()
    except OSError:
        return ""
