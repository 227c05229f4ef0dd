"""LSF's file `lsb.acct`, whose fields are in the manual page lsb.acct(5)."""

import re

from server_sim.traces.readers.formats.base import OF_A_QUEUE, KnownFormat, each_line, moment

END, JOB, ASKED_FOR, SUBMIT, NOT_BEFORE, START = 2, 3, 6, 7, 8, 10
USER, QUEUE, ASKED_HOSTS = 11, 12, 22
# Counted from the end of the list of hosts.
INDEX, MAX_MEMORY = 29, 30

_FIELD = re.compile(r'"((?>(?:[^"]|"")*))"|(\S+)')


def _read(line: str) -> dict[str, object] | None:
    cells = [quoted or bare for quoted, bare in _FIELD.findall(line)]
    if cells[0] != "JOB_FINISH":
        if not re.fullmatch("[A-Z_0-9]+", cells[0]):
            raise ValueError(line)
        return None
    count_at = ASKED_HOSTS + 1 + int(cells[ASKED_HOSTS])
    after_hosts = count_at + 1 + int(cells[count_at])
    # A host is listed once for each slot, or else as 16*host.
    hosts = (each.rpartition("*")[0] for each in cells[count_at + 1 : after_hosts])
    return {
        "job": "_".join([cells[JOB], *cells[after_hosts + INDEX :][:1]]),
        "user": cells[USER],
        "partition": cells[QUEUE],
        "submit": moment(cells[SUBMIT]),
        "eligible": moment(cells[NOT_BEFORE]),
        "start": moment(cells[START]),
        "end": cells[END],
        "cores": sum(int(slots or 1) for slots in hosts) or cells[ASKED_FOR],
        "memory_kb": "".join(cells[after_hosts + MAX_MEMORY :][:1]),
    }


FORMAT = KnownFormat("lsf", re.compile(r'"JOB_FINISH" "'), OF_A_QUEUE, each_line(_read))
