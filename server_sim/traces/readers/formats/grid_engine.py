"""Grid Engine's file `accounting`, whose fields are in the manual page accounting(5)."""

import re

from server_sim.traces.readers.formats.base import OF_A_QUEUE, KnownFormat, each_line, moment

QUEUE, OWNER, SUBMIT, START, END, WALLCLOCK, MAXRSS = 0, 3, 8, 9, 10, 13, 16
JOB, SLOTS, TASK, CATEGORY, PE_TASK = 5, 34, 35, 39, 41


def _read(line: str) -> dict[str, object] | None:
    cells = line.split(":")
    # The category may hold a time with colons of its own, and then all later fields are further on.
    rest = re.sub(r"(?<==)(\d+):(\d\d?):(\d\d?)\b", _as_seconds, ":".join(cells[CATEGORY:]))
    cells[CATEGORY:] = rest.split(":")
    if cells[PE_TASK] != "NONE":
        return None  # A task of a parallel job, whose own record has all its slots.
    requests = dict(re.findall(r"\b(h_rt|gpus?)=(\d+)", cells[CATEGORY]))
    return {
        "job": f"{cells[JOB]}_{cells[TASK]}",
        "user": cells[OWNER],
        "partition": cells[QUEUE],
        "submit": moment(cells[SUBMIT]),
        "start": moment(cells[START]),
        "end": moment(cells[END]),
        "runtime_s": cells[WALLCLOCK],
        "requested_time_s": requests.get("h_rt"),
        "cores": int(cells[SLOTS]),
        "gpus": requests.get("gpu") or requests.get("gpus"),
        "memory_kb": int(float(cells[MAXRSS])),
    }


def _as_seconds(time: re.Match[str]) -> str:
    return str(3600 * int(time[1]) + 60 * int(time[2]) + int(time[3]))


FORMAT = KnownFormat(
    "grid_engine",
    re.compile(r"([^:]*:){5}\d+:[^:]*:-?\d+:(\d+:){5}([\d.]+:){18}"),
    OF_A_QUEUE,
    each_line(_read),
)
