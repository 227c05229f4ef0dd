"""The scripts that give a rule to a Slurm cluster."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from server_sim import policies as p
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.traces.deploy.recipe import Recipe, as_lines, scripts_for
from server_sim.traces.usage import Usage

# With no name, a limit is for all partitions together. So it is for several, with commas between.
ALL_PARTITIONS = ""

_PARTITION = re.compile(r"|\w[\w.-]{0,63}(,\w[\w.-]{0,63})*", re.ASCII)
_MULTIFACTOR = ("PriorityType=priority/multifactor", "PriorityWeightFairshare=10000")


@dataclass
class Steps:
    """Collects the changes that make up one rule."""

    _configuration: list[str] = field(default_factory=list)
    _changes: list[str] = field(default_factory=list)
    _measurements: list[str] = field(default_factory=list)
    _has_limits: bool = False
    cautions: list[Phrase] = field(default_factory=list)

    @property
    def has_changes(self) -> bool:
        return bool(self._changes)

    def use_backfilling(self) -> None:
        self._configuration.append("SchedulerType=sched/backfill")
        self._changes.append("use_backfilling")
        self._measurements.append("measure_backfilling")
        self.cautions.append(
            _("Backfilling plans with the time that jobs ask for, so users must give --time.")
        )

    def use_fair_share(self) -> None:
        self._configuration += _MULTIFACTOR
        self._changes += ["need_accounting", "use_fair_share"]
        self._measurements.append("measure_fair_share")
        caution = _(
            "Slurm’s fair share compares accounts first, and then the users in each. The replay "
            "compares users only. It needs slurmdbd."
        )
        self.cautions.append(caution)

    def limit_cores(self, partition: str, most: int) -> None:
        self._limit(partition, f"limit_each_user {{}} cpu {most}", "--ntasks={}", most)

    def limit_gpus(self, partition: str, most: int) -> None:
        self._limit(partition, f"limit_each_user {{}} gres/gpu {most}", "--gpus={}", most)

    def limit_memory(self, partition: str, megabytes: int) -> None:
        self._limit(partition, f"limit_each_user {{}} mem {megabytes}", "--mem={}M", megabytes)

    def limit_time(self, partition: str, minutes: int) -> None:
        self._limit(partition, f"limit_time {{}} {minutes}", "--time={}", minutes)

    def _limit(self, partition: str, call: str, option: str, most: int) -> None:
        if not _PARTITION.fullmatch(partition):
            caution = _(
                "“%(name)s” is no name of a Slurm partition, so the script leaves it out.",
                name=partition,
            )
            self.cautions.append(caution)
            return
        if not self._has_limits:
            self._has_limits = True
            self._changes += ["need_accounting", "enforce_limits"]
            caution = _(
                "The limit goes on the partition’s QOS, so every user keeps their own QOSes. A job "
                "that could never fit is refused when it is submitted. It needs slurmdbd."
            )
            self.cautions.append(caution)
        if partition == ALL_PARTITIONS:
            self.cautions.append(_("The limit is for all partitions together."))
        name = f"'{partition}'"
        self._changes.append(call.format(name))
        self._measurements.append(
            f"measure_limit {name} {option.format(most)} {option.format(most + 1)}"
        )

    def recipe(self) -> Recipe:
        if not self.has_changes:
            return Recipe(cautions=self.cautions)
        changes = dict.fromkeys(self._changes)
        apply = ["need_slurm", "need_controller", *changes, "write_configuration"]
        tester = "tester=${1:-}  # The user whose jobs are tried. Empty: whoever has used most."
        return Recipe(
            configuration=as_lines(*self._configuration),
            **scripts_for("slurm", [tester], apply, ["need_slurm", *self._measurements]),
            cautions=self.cautions,
        )


def nearest_recipe(policies: Sequence[p.Policy], usage: Usage) -> Recipe:
    """The nearest that Slurm has to rules that were replayed with no queue."""
    steps = Steps()
    for policy in policies:
        match policy:
            case p.FairShare():
                steps.use_fair_share()
            case p.BatchQueue():
                steps.use_backfilling()
                steps.use_fair_share()
            case p.CoreCap(cores=most) | p.ProcessCap(workers=most):
                steps.limit_cores(ALL_PARTITIONS, most)
                if usage.widest_job > most:
                    caution = _(
                        "The log has a job on %(cores)s cores, which Slurm would refuse.",
                        cores=numeral(usage.widest_job),
                    )
                    steps.cautions.append(caution)
            case p.MemoryCap():
                _limit_requested_memory(steps, policy.memory_gb, usage)
            case p.MoreCapacity() | p.OnDemand():
                steps.cautions.append(_("This is a purchase, and no setting."))
            case _:
                caution = _(
                    "Slurm has no safe setting for this. Its fair share, or a limit for each user, "
                    "comes nearest."
                )
                steps.cautions.append(caution)
    if steps.has_changes and not any(policy.makes_jobs_wait() for policy in policies):
        nearest = _(
            "This is the nearest that Slurm has. It orders a queue, which the replay does not, so "
            "compare the waits in a new log after some weeks."
        )
        steps.cautions.insert(0, nearest)
    return steps.recipe()


def _limit_requested_memory(steps: Steps, used_gb: float, usage: Usage) -> None:
    """Slurm counts what jobs ask for, which is often many times what they use."""
    if (requests := usage.memory_requests) is None:
        caution = _(
            "Slurm limits the memory that jobs ask for, and this log does not have that. Make it "
            "again with the column ReqMem."
        )
        steps.cautions.append(caution)
        return
    size = math.ceil(max(used_gb * requests.times_the_use, requests.largest_gb))
    steps.limit_memory(ALL_PARTITIONS, size * 1024)
    caution = _(
        "Slurm limits the memory that jobs ask for. Yours ask for %(times)s times what was "
        "replayed, and %(largest)s GB at most, so the limit is %(size)s GB.",
        times=numeral(requests.times_the_use, 1),
        largest=numeral(requests.largest_gb, 0),
        size=numeral(size),
    )
    steps.cautions.append(caution)
