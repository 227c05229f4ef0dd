"""What `pidstat -u` prints at an interval, best with -h -H -U -r."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.io.tables.fields import GIGABYTES_IN
from server_sim.traces.readers.formats.base import KnownFormat, Lines, Record
from server_sim.traces.readers.formats.processes import HEADINGS, NO_USERS, Process, by_user
from server_sim.traces.usage import DAY

COMMAND = "pidstat -h -H -U -u -r 60"

_HEADER = re.compile(r".{0,40}\s(PID|TID)\s+%usr\s+%system\s")
_CORES = re.compile(r"Linux .*\((\d+) CPU\)")
_TIME = re.compile(r"\s*(?:(\d{9,})|(\d\d)[:.](\d\d)[:.](\d\d)(?: ([AP])M)?)\s(.*)")


def _read(lines: Lines, notes: list[Phrase]) -> Iterator[Record]:
    samples: dict[int, dict[str, Process]] = defaultdict(dict)
    server: dict[str, object] = {}
    headings: list[str] = []
    now = 0
    for number, line in lines:
        found = _TIME.match(line)
        cells = (found[6] if found else re.sub(r"^\s*#\s*Time", "", line)).split()
        if banner := _CORES.match(line.lstrip()):
            server["server_cores"] = banner[1]
        elif cells[-1:] == ["Command"] and {"PID", "TID"} & set(cells):
            headings = cells
        elif found and headings:  # The lines of averages have a word in place of the time.
            now = _time(found, now)
            try:
                _add(samples[now], number, dict(zip(headings, cells, strict=False)))
            except (ValueError, LookupError):
                yield number, None
    if len(samples) < 2:
        cause = _(
            "is one sample of pidstat, and a log needs many. Run this for a week: %(command)s",
            command=COMMAND,
        )
        raise InputError.because(cause)
    interval = median_low(later - earlier for earlier, later in pairwise(sorted(samples)))
    for end, processes in samples.items():
        yield from by_user(processes.values(), end, interval, server)
    if not {"USER", "UID"} & set(headings):
        notes.append(NO_USERS)


def _time(found: re.Match[str], before: int) -> int:
    """A time of day is on the day of the line before, or else on the next."""
    if found[1]:
        return int(found[1])
    hour = int(found[2]) % 12 + 12 * (found[5] == "P") if found[5] else int(found[2])
    time = 3600 * hour + 60 * int(found[3]) + int(found[4])
    return before + (time - before) % DAY if before else DAY + time


def _add(processes: dict[str, Process], line: int, values: dict[str, str]) -> None:
    if "Command" not in values:
        raise ValueError(line)
    if (pid := values.get("PID") or values["TGID"]) in ("-", "0"):
        return  # A thread, which its process has counted already.
    user = values.get("USER") or values.get("UID") or f"process {pid}"
    process = processes.setdefault(pid, Process(line, user))
    if "%CPU" in values:
        process.cores = _number(values["%CPU"]) / 100
        process.waiting = _number(values.get("%wait", "0")) / 100
    if "RSS" in values:
        process.memory_kb = _number(values["RSS"])


def _number(text: str) -> float:
    """With --human, a share ends in % and a size in its unit."""
    unit = GIGABYTES_IN.get(text[-1].lower(), GIGABYTES_IN["k"]) / GIGABYTES_IN["k"]
    if not 0 <= (number := float(text.rstrip("%BkMGT").replace(",", ".")) * unit) < 1e15:
        raise ValueError(text)
    return number


FORMAT = KnownFormat("pidstat", _HEADER, HEADINGS, _read)
