"""What `atop -P PRG,PRC,PRM,CPU,MEM` prints, live or from its daily file with -r."""

import re
from collections.abc import Iterator

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.traces.readers.formats.base import KnownFormat, Lines, Record
from server_sim.traces.readers.formats.processes import HEADINGS, NO_USERS, Process, by_user

_LINE = re.compile(r"\s*([A-Za-z]{3}) (\S+) (\d{9,}) \d{4}/\d\d/\d\d \d\d:\d\d:\d\d (\d+) (.*)")
# A name may hold spaces and brackets. With -Z it has neither.
_PROCESS = re.compile(r"(\d+) (?:\(.{0,15}\)|\S+) [A-Za-z] (-?\d.*)")
_USERS_ARE_NUMBERS = _("atop gives each user’s number, and not the login.")


def _read(lines: Lines, notes: list[Phrase]) -> Iterator[Record]:
    processes: dict[str, Process] = {}
    server: dict[str, object] = {}
    end = interval = 0
    # The sample after RESET covers all the time since the machine started.
    follows_reset = is_since_boot = has_users = False

    def summed() -> Iterator[Record]:
        if not is_since_boot and interval:
            for pid, process in processes.items():
                process.user = process.user or ("" if has_users else f"process {pid}")
            kept = (each for each in processes.values() if has_users or each.cores)
            yield from by_user(kept, end, interval, server)

    for number, line in lines:
        if not (found := _LINE.match(line)):
            follows_reset |= line.strip() == "RESET"
            continue
        if int(found[3]) != end:
            yield from summed()
            processes, end, interval = {}, int(found[3]), int(found[4])
            is_since_boot, follows_reset = follows_reset, False
        label, rest = found[1], found[5]
        has_users |= label == "PRG"
        try:
            if label == "CPU":
                server["server_cores"] = int(rest.split()[1])
            elif label == "MEM":
                page, pages = map(int, rest.split()[:2])
                server["server_memory_gb"] = f"{page * pages / 2**30:.1f}"
            elif label in ("PRG", "PRC", "PRM") and interval:
                _add(processes, number, label, rest, interval)
        except (ValueError, LookupError, OverflowError):
            yield number, None
    yield from summed()
    notes.append(_USERS_ARE_NUMBERS if has_users else NO_USERS)


def _add(processes: dict[str, Process], line: int, label: str, text: str, interval: int) -> None:
    if not (found := _PROCESS.match(text)):
        raise ValueError(text)
    pid, cells = found[1], found[2].split()
    is_process_at = {"PRC": 10, "PRM": 13}.get(label)
    if is_process_at and cells[is_process_at : is_process_at + 1] == ["n"]:
        return  # A thread, which its process has counted already.
    process = processes.setdefault(pid, Process(line))
    if label == "PRG":
        process.user = cells[0]
    elif label == "PRM":
        process.memory_kb = int(cells[2])
    else:
        ticks_a_second, in_user_mode, in_the_kernel, process.nice = map(int, cells[:4])
        process.cores = (in_user_mode + in_the_kernel) / max(ticks_a_second, 1) / interval
        process.waiting = int(cells[11]) / 1e9 / interval if len(cells) > 11 else 0


FORMAT = KnownFormat("atop", _LINE, HEADINGS, _read)
