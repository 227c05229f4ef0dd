"""Spark's event log, which `spark.eventLog.enabled` writes: one JSON object on each line."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import orjson

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

SIGNATURE = re.compile(r'"Event"\s*:\s*"SparkListener')

_NEEDED = re.compile(r'"SparkListener(LogStart|JobStart|TaskEnd|StageCompleted)"')


@dataclass
class _Application:
    """Everything goes by a stage's number, which is unique within one application."""

    job_of: dict[int, int] = field(default_factory=dict)
    parents: dict[int, list[int]] = field(default_factory=dict)
    seconds: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, kind: str, event: Any) -> None:
        if kind == "JobStart":
            for stage in event["Stage IDs"]:
                if stage not in self.seconds:
                    self.job_of[stage] = event["Job ID"]
        elif kind == "StageCompleted":
            self.parents[event["Stage Info"]["Stage ID"]] = [*event["Stage Info"]["Parent IDs"]]
        elif event.get("Task End Reason", {}).get("Reason", "Success") == "Success":
            task = event["Task Info"]
            took = max(task["Finish Time"] - task["Launch Time"], 0)
            self.seconds[event["Stage ID"]].append(took / 1000)

    def jobs(self) -> Iterable[dict[str, Any]]:
        """A stage that was skipped, or that never completed, is left out."""
        by_job = defaultdict(list)
        for stage in self.seconds:
            if stage in self.parents and stage in self.job_of:
                by_job[self.job_of[stage]].append(stage)
        for job, own in by_job.items():
            stages = [
                {
                    "name": f"stage {stage}",
                    "parents": [f"stage {each}" for each in self.parents[stage] if each in own],
                    "tasks": len(self.seconds[stage]),
                    "mean": fmean(self.seconds[stage]),
                }
                for stage in own
            ]
            yield {"name": f"job {job}", "stages": stages}


def jobs_in(lines: Iterable[str]) -> list[dict[str, Any]]:
    """Each of Spark's jobs, in the form of our own files."""
    applications = [_Application()]
    for number, line in enumerate(lines, start=1):
        if not (found := _NEEDED.search(line, 0, 100)):
            continue
        if found[1] == "LogStart":
            applications.append(_Application())
            continue
        try:
            applications[-1].add(found[1], orjson.loads(line))
        except (ValueError, LookupError, TypeError, AttributeError):
            if line.endswith("\n"):  # The last line of a running application may be half written.
                cause = _("line %(line)s is no whole event of Spark’s", line=number)
                raise InputError.because(cause) from None
    if not (jobs := [job for each in applications for job in each.jobs()]):
        raise InputError.because(_("is an event log of Spark’s, but no stage in it was completed"))
    return jobs
