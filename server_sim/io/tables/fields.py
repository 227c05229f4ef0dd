"""What a column can hold, and the headings that say so."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _

SECONDS_IN = {
    **dict.fromkeys(("ms", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "sek", "sekunder"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "minutter"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "timer"), 3600.0),
    **dict.fromkeys(("d", "day", "days", "dage"), 86400.0),
}
GIGABYTES_IN = {
    **dict.fromkeys(("b", "bytes"), 1024.0**-3),
    **{
        prefix + ending: 1024.0 ** (power - 2)
        for power, prefix in enumerate("kmgtp")
        for ending in ("", "b", "i", "ib")
    },
}
_UNITS = {*SECONDS_IN, *GIGABYTES_IN, "milli", "utc", "unix", "epoch"}
_UNIT_BY_DEFINITION = {
    "timelimitraw": "minutes",
    **dict.fromkeys(("elapsedraw", "ruwallclock", "remotewallclocktime"), "seconds"),
}


@dataclass(frozen=True)
class Field:
    """Of two columns that fit, the one whose heading comes first in `headings` is taken."""

    label: Phrase
    headings: str


FIELDS = {
    "user": Field(
        _("User"),
        "user username userid login owner submitter usr bruger brugernavn uid "
        "account project group",
    ),
    "submit": Field(
        _("Submit time"),
        "submit submittime submitted submittedat submittedon submission submissiontime "
        "submitdatetime submittimestamp arrival arrivaltime qtime queued queuedat creationtime "
        "created createdat indsendt qdate timestamp datetime time tidspunkt",
    ),
    "cores": Field(
        _("Cores"),
        "cores ncpus alloccpus allocatedprocessors allocatedcpus allocatedcores cpus ncores "
        "numcores numberofcores corecount cpucores numcpus numberofcpus cpucount ncpu "
        "processors numprocessors numberofprocessors nprocs numprocs nproc procs slots threads "
        "nallocslot requestcpus workers kerner cpu",
    ),
    "runtime": Field(
        _("Run time"),
        "runtime elapsedraw elapsed elapsedtime realtime duration runningtime executiontime "
        "exectime remotewallclocktime "
        "ruwallclock wallclock wallclocktime walltimeused usedwalltime walltime køretid varighed "
        "hours minutes",
    ),
    "start": Field(
        _("Start time"), "start starttime started startedat begin scheduledtime jobstartdate"
    ),
    "eligible": Field(_("Time from which it could start"), "eligible eligibletime"),
    "end": Field(
        _("End time"),
        "end endtime ended endedat finish finishtime finished finishedat deletiontime slut",
    ),
    "date": Field(_("Date, with the time apart"), "date submitdate submissiondate dato"),
    "wait": Field(_("Waiting time"), "wait waittime waitingtime"),
    "memory": Field(_("Memory used"), "memory maxrss mem usedmemory memoryused rss ram hukommelse"),
    "requested_memory": Field(_("Memory requested"), "requestedmemory reqmem memoryrequested"),
    "requested_time": Field(
        _("Time requested"),
        "requestedtime timelimit timelimitraw reqtime timerequested requestedwalltime reqwalltime",
    ),
    "requested_cores": Field(
        _("Cores requested"), "requestedcores reqcpus requestedcpus requestedprocessors"
    ),
    "resources": Field(_("Slurm’s TRES"), "resources alloctres reqtres"),
    "gpus": Field(
        _("GPUs"), "gpus ngpus numgpus numberofgpus gpucount requestgpus gpu allocgres reqgres gres"
    ),
    "partition": Field(_("Partition or queue"), "partition queue qname queuename"),
    "nodes": Field(_("Nodes"), "nodes nnodes allocnodes reqnodes"),
    "job": Field(_("Job number"), "job jobidraw jobid jobnumber"),
    "job_name": Field(_("Job name"), "jobname"),
    "process": Field(_("Process number"), "pid process"),
    "status": Field(_("Status"), "status"),
    "nice": Field(_("Nice"), "nice"),
    "interval": Field(_("Length of a sample"), "interval"),
    "cpu_seconds": Field(_("CPU time in a sample"), "cpuseconds"),
    "server_cores": Field(_("The server’s cores"), "servercores"),
    "server_memory": Field(_("The server’s memory"), "servermemory"),
}


class Vocabulary:
    """The headings of each field of some kind of table, with spaces between."""

    def __init__(self, headings: Mapping[str, str]) -> None:
        self.fields = tuple(headings)
        self.known = {
            heading: (name, rank)
            for name, own in headings.items()
            for rank, heading in enumerate(own.split())
        }


OF_JOBS = Vocabulary({name: field.headings for name, field in FIELDS.items()})
_OF_SACCT = {"elapsed", "elapsedraw", "ncpus", "alloccpus", "reqcpus", "alloctres", "maxrss"}


@dataclass(frozen=True)
class Meaning:
    field: str
    rank: int
    unit: str


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200]).casefold())


def normalised(heading: str) -> str:
    return "".join(words_of(heading))


def unit_of(heading: str) -> str:
    words = words_of(heading)
    if stated := _UNIT_BY_DEFINITION.get(normalised(heading)):
        return stated
    if clock := re.search(r"(?i)\b(h+:m+|m+:s+)\b", heading):
        return "hours" if clock[1][0] in "hH" else "minutes"
    if words[-2:] in (["per", "core"], ["per", "cpu"]):
        del words[-2:]
    return words[-1] if words and words[-1] in _UNITS else ""


@lru_cache(maxsize=2000)
def meaning_of(heading: str, vocabulary: Vocabulary = OF_JOBS) -> Meaning | None:
    if "%" in heading:
        return None
    unit, whole = unit_of(heading), re.sub("per(core|cpu)$", "", normalised(heading))
    bare = whole.removesuffix(unit)
    without_remark = normalised(re.split(r"[(\[]", heading)[0])
    # “CPU hours” is no count of cores.
    field = vocabulary.known.get(bare, ("",))[0]
    if (unit in SECONDS_IN and field == "cores") or (unit and field == "gpus"):
        bare = without_remark = ""
    for name in (whole, bare, bare.removesuffix("in"), without_remark):
        if name in vocabulary.known:
            return Meaning(*vocabulary.known[name], unit)
    return None


def count_known(cells: Sequence[str], vocabulary: Vocabulary = OF_JOBS) -> int:
    return len({meaning.field for cell in cells if (meaning := meaning_of(cell, vocabulary))})


def places_in(headings: Sequence[str], vocabulary: Vocabulary = OF_JOBS) -> dict[str, int]:
    """The column of each field that has one."""
    meanings = (meaning_of(each, vocabulary) for each in headings)
    known = ((m.rank, at, m.field) for at, m in enumerate(meanings) if m)
    return {field: at for _rank, at, field in sorted(known, reverse=True)}


def are_of_sacct(headings: Sequence[str], *, is_split_as_sacct_does: bool) -> bool:
    """A spreadsheet of one's own may well have a Job ID and an Elapsed."""
    names = set(map(normalised, headings))
    signs = len(names & _OF_SACCT) + bool(names & {"jobid", "jobidraw"})
    return signs >= (2 if is_split_as_sacct_does else 3)


def holds_logins(heading: str) -> bool:
    return normalised(heading) not in ("uid", "account", "project", "group")
