"""The accounting logs of OpenPBS, PBS Professional and Torque, in server_priv/accounting."""

import re

from server_sim.traces.readers.formats.base import OF_A_QUEUE, KnownFormat, each_line, moment

_PAIR = re.compile(r'(?<!\S)([\w.]+)=("[^"]*"|\S*)')
# The record of a whole array, beside those of its jobs.
_ARRAY = re.compile(r"\d+\[\]")


def _read(line: str) -> dict[str, object] | None:
    _time, kind, job, rest = line.split(";", 3)
    if kind != "E" or _ARRAY.match(job):
        return None
    values = dict(_PAIR.findall(rest.rstrip(";")))
    # Torque gives GPUs as host-gpu/0+host-gpu/1.
    gpus = values.get("Resource_List.ngpus") or _slots(values.get("exec_gpus", ""))
    return {
        "job": job,
        "user": values["user"],
        "partition": values.get("queue"),
        "submit": moment(values.get("ctime") or values["qtime"]),
        "eligible": moment(values.get("etime", "")),
        "start": moment(values.get("start", "")),
        "end": values["end"],
        "runtime_s": values.get("resources_used.walltime"),
        "requested_time_s": values.get("Resource_List.walltime"),
        "cores": values.get("total_execution_slots")
        or max(int(values.get("Resource_List.ncpus", 0)), _slots(values.get("exec_host", ""))),
        "gpus": gpus,
        "memory_kb": values.get("resources_used.mem"),
        "requested_memory_kb": values.get("Resource_List.mem"),
    }


def _slots(hosts: str) -> int:
    """PBS writes a/0*16+b/0*16, and Torque a/0+a/1 or a/0-3,8."""
    count = 0
    for host in filter(None, hosts.split("+")):
        slots, _times, repeats = host.partition("/")[2].partition("*")
        for span in slots.split(","):
            first, _dash, last = span.partition("-")
            count += int(repeats) if repeats else int(last) - int(first) + 1 if last else 1
    return count


FORMAT = KnownFormat(
    "pbs", re.compile(r"\d\d/\d\d/\d{4} [\d:.]{8,15};[A-Za-z];[^;]*;"), OF_A_QUEUE, each_line(_read)
)
