"""What `sacct --json` prints, from Slurm 21.08 on."""

import re
from collections.abc import Iterator
from typing import IO, Any

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import MAX_LARGE_BYTES, json_documents
from server_sim.traces.readers.formats.base import OF_A_QUEUE, Record
from server_sim.traces.readers.rows import SACCT_COMMAND

HEADINGS = OF_A_QUEUE
SIGNATURE = re.compile(r'\s*(\[\s*)?\{\s*"')
# Slurm's values for "not set" and "no limit" are just below 2³².
_NO_VALUE = 2**32 - 2


def read(text: IO[str]) -> list[Record]:
    """A job's place in the list stands for its line."""
    text.seek(0)
    dumps = json_documents(text.read(MAX_LARGE_BYTES + 1))
    lists = (dump.get("jobs") if isinstance(dump, dict) else dump for dump in dumps)
    jobs = [job for each in lists if isinstance(each, list) for job in each]
    records = list(_records(jobs))
    if not any(values for _number, values in records):
        cause = _(
            "is JSON, but not with jobs from sacct --json. With Slurm, make a log with: "
            "%(command)s",
            command=SACCT_COMMAND,
        )
        raise InputError.because(cause)
    return records


def _records(jobs: list[Any]) -> Iterator[Record]:
    for number, job in enumerate(jobs, start=1):
        try:
            yield number, _values(job)
        except (LookupError, TypeError, AttributeError):
            yield number, None


def _values(job: Any) -> dict[str, object]:
    time, tres = job["time"], job["tres"]
    held = _amounts(tres["allocated"]) or _amounts(tres.get("requested"))
    steps = (each.get("tres", {}).get("requested", {}) for each in job.get("steps") or ())
    used = max((_amounts(each.get("max")).get("mem", 0) for each in steps), default=0)
    by_model = sum(count for name, count in held.items() if name.startswith("gres/gpu:"))
    return {
        "job": job.get("job_id"),
        "user": job.get("user") or job.get("association", {}).get("user"),
        "partition": job.get("partition"),
        "submit": _number(time["submission"]) or None,
        "eligible": _number(time.get("eligible")) or None,
        "start": _number(time["start"]) or None,
        "runtime_s": _number(time["elapsed"]),
        "requested_time_s": 60 * _number(time.get("limit")) or None,
        "cores": held.get("cpu"),
        "gpus": held.get("gres/gpu", by_model),
        "memory_kb": used // 1024 or None,
        "requested_memory_kb": 1024 * held.get("mem", 0) or None,
    }


def _amounts(listed: Any) -> dict[str, int]:
    return {
        "/".join(filter(None, (each["type"], each.get("name")))): each["count"]
        for each in listed or ()
    }


def _number(given: Any) -> float:
    """From Slurm 23.02 a number may come as {"set": true, "infinite": false, "number": 60}."""
    if isinstance(given, dict):
        given = given["number"] if given.get("set") and not given.get("infinite") else 0
    return given if given and 0 < given < _NO_VALUE else 0
