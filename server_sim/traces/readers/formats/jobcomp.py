"""The log that Slurm writes with JobCompType=jobcomp/filetxt."""

import re

from server_sim.traces.readers.formats.base import OF_A_QUEUE, KnownFormat, each_line

# A job's name may hold anything, so what follows it is read from the last JobState on.
_RECORD = re.compile(r"JobId=\d+ UserId=([^(]*)\(.* JobState=(\w+ Partition=.*)")
_PAIR = re.compile(r"(?<!\S)(\w+)=(\S*)")


def _read(line: str) -> dict[str, object]:
    if not (found := _RECORD.match(line)):
        raise ValueError(line)
    values = dict(_PAIR.findall(found[2]))
    minutes = values.get("TimeLimit", "")
    return {
        "job": line.split(maxsplit=1)[0].removeprefix("JobId="),
        "user": found[1],
        "partition": values["Partition"],
        "submit": values.get("SubmitTime") or values["StartTime"],
        "eligible": values.get("EligibleTime"),
        "start": values["StartTime"] if values.get("NodeList") != "(null)" else "",
        "end": values["EndTime"],
        "requested_time_s": 60 * int(minutes) if minutes.isdigit() else None,
        "cores": values["ProcCnt"],
        "resources": values.get("Tres"),
    }


FORMAT = KnownFormat(
    "jobcomp", re.compile(r"JobId=\d+ UserId=\S+\("), (*OF_A_QUEUE, "resources"), each_line(_read)
)
