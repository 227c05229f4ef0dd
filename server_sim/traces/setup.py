"""What a site runs now: as its administrator says, or as `scontrol` prints it."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import Annotated

from pydantic import Field

from server_sim.engine.spec import Cores, Gpus
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import text_of
from server_sim.schema import Listed, Name, Number, Schema

SCONTROL_COMMAND = "scontrol show config; scontrol show partition"
MAX_PARTITIONS = 100
MAX_NODES = 200_000

_SETTING = re.compile(r"(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(\S+)")
_PAIR = re.compile(r"(?<!\S)(\w+)=(\S*)")
_NODES = re.compile(r"(?:[^,\[]|\[[^\][]*\])+")


class PartitionSize(Schema):
    """Nodes that jobs wait for together.

    Attributes:
        names: The partitions that use them.
        cores: Their cores. By default, the most that the log has in use at once.
        gpus: Their GPUs, with the same default.
    """

    names: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_PARTITIONS), Listed]
    cores: Cores | None = None
    gpus: Gpus | None = None


class Setup(Schema):
    """What a site runs now. What is None is not known, and is taken as the default.

    Attributes:
        backfilling: Whether its queue lets a job go ahead into a gap. The default is that it does.
        fair_share: Whether those who have used less get more. The default is that they do not.
        half_life_days: The days after which a queue's fair share counts past use half.
        max_cores_per_user: The most cores that a queue gives one user in a partition.
        partitions: The sizes of the partitions. By default they are guessed from the log.
    """

    backfilling: bool | None = None
    fair_share: bool | None = None
    half_life_days: Annotated[Number, Field(gt=0, le=100_000)] = 7.0
    max_cores_per_user: Cores | None = None
    partitions: Annotated[tuple[PartitionSize, ...], Field(max_length=MAX_PARTITIONS)] = ()


def read_scontrol(content: bytes | str) -> Setup:
    """Reads what a Slurm cluster runs now.

    Args:
        content: The output of `scontrol show config`, of `scontrol show partition`, or of both.

    Returns:
        Its scheduler, its priorities and the sizes of its partitions. No host's name is kept.

    Raises:
        InputError: If it is neither.
    """
    text = text_of(content)
    settings = {key.lower(): value.lower() for key, value in _SETTING.findall(text)}
    found: dict[str, object] = {"partitions": list(_sizes(text))}
    if scheduler := settings.get("schedulertype"):
        found["backfilling"] = "backfill" in scheduler
    if priority := settings.get("prioritytype"):
        weight = settings.get("priorityweightfairshare", "0")
        found["fair_share"] = "multifactor" in priority and weight.strip("0") != ""
    if time := re.fullmatch(
        r"(?:(\d{1,4})-)?(\d\d):(\d\d):\d\d", settings.get("prioritydecayhalflife", "")
    ):
        # A half-life of 0 means that past use never fades.
        found["half_life_days"] = int(time[1] or 0) + int(time[2]) / 24 + int(time[3]) / 1440 or 1e5
    if found == {"partitions": []}:
        cause = _(
            "has no SchedulerType, and no partition with its TotalCPUs. Give the output of: "
            "%(command)s",
            command=SCONTROL_COMMAND,
        )
        raise InputError.because(cause)
    return Setup.parse(found)


def _sizes(text: str) -> Iterator[dict[str, object]]:
    """Partitions that share a node are one pool."""
    pools: list[tuple[list[str], dict[str, tuple[float, float]]]] = []
    blocks = re.split(r"(?=\bPartitionName=)", text)[1:]
    if len(blocks) > MAX_PARTITIONS:
        raise InputError.because(_("has more than %(most)s partitions", most=MAX_PARTITIONS))
    listed = 0
    for block in blocks:
        values = dict(_PAIR.findall(block))
        cores = re.fullmatch(r"[1-9]\d{0,8}", values.get("TotalCPUs", ""))
        if not (cores and (nodes := _nodes_in(values.get("Nodes", "")))):
            continue
        if (listed := listed + len(nodes)) > MAX_NODES:
            raise _too_many_nodes()
        gpus = re.search(r"gres/gpu=(\d{1,7})", values.get("TRES", ""))
        each = int(cores[0]) / len(nodes), int(gpus[1]) / len(nodes) if gpus else 0
        names, sizes = [values["PartitionName"]], dict.fromkeys(nodes, each)
        for other in [pool for pool in pools if not pool[1].keys().isdisjoint(nodes)]:
            pools.remove(other)
            names = other[0] + names
            # The larger partition's total is exact, whatever mix of nodes it has.
            sizes = sizes | other[1] if len(other[1]) > len(sizes) else other[1] | sizes
        pools.append((names, sizes))
    for names, sizes in pools:
        all_cores, all_gpus = (round(sum(each)) for each in zip(*sizes.values(), strict=True))
        yield {"names": names, "cores": all_cores, "gpus": all_gpus or None}


def _nodes_in(listed: str) -> set[str]:
    """Such as gpu[01-04,07],login1. They are counted before any is spelled out."""
    nodes: list[str] = []
    for pattern in _NODES.findall(listed[:20_000]):
        parts = re.split(r"\[([^\]]*)\]", pattern)
        ranges = [list(_ranges_in(part)) for part in parts[1::2]]
        count = math.prod(sum(len(span) for span, _digits in each) for each in ranges)
        if len(nodes) + count > MAX_NODES or len(ranges) > 4 or max(map(len, parts[::2])) > 100:
            raise _too_many_nodes()
        if not count:
            # One empty range leaves no node, and the other ranges may be of any length.
            continue
        choices = [[part] for part in parts]
        choices[1::2] = [
            [str(n).zfill(digits) for span, digits in each for n in span] for each in ranges
        ]
        nodes += map("".join, product(*choices))
    return set(nodes)


def _ranges_in(text: str) -> Iterator[tuple[range, int]]:
    for first, last in re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", text):
        yield range(int(first), int(last or first) + 1), len(first)


def _too_many_nodes() -> InputError:
    return InputError.because(_("has more than %(most)s nodes", most=MAX_NODES))
