"""Did it work? A log from before a change, beside one from after it."""

from collections.abc import Iterator
from datetime import date
from typing import Literal, Self
from uuid import UUID

from django.utils.translation import gettext
from pydantic import BaseModel, model_validator

from games.accounts.models import Visitor
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from games.exports.tables import ExportTable
from games.logs import storage
from games.logs.run_kinds.replay import SUMMARY, check_owns_log
from games.logs.run_kinds.replay_display import worded
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Name, Schema
from server_sim.traces import AdviceRequest, FollowUp, ReadOptions, follow_up, split_log
from server_sim.traces.advice import follow_up_report as report
from server_sim.traces.advice.follow_up import check_can_follow_up
from server_sim.traces.advice.summary import GROUPS, as_a_time

WAITS = {
    "group": "light or heavy users",
    "before": "Seconds of waiting before the change: for a job, or with no queue for an hour's run",
    "without_change": "What the later jobs would have waited under the earlier rule",
    "predicted": "What they should have waited under the new rule",
    "observed": "What they did wait",
    "least": "The lower end of a 95% interval for without_change",
    "most": "Its upper end",
}


class FollowUpParameters(Schema):
    version: FirstVersion = 1
    log: UUID
    name: Name
    reading: ReadOptions = ReadOptions()
    question: AdviceRequest
    changed_on: date | None = None
    other_log: UUID | None = None
    other_reading: ReadOptions = ReadOptions()

    @model_validator(mode="after")
    def _has_two_periods(self) -> Self:
        if (self.changed_on is None) == (self.other_log is None):
            raise InputError.because(_("give either a date or another log"), "changed_on")
        check_can_follow_up(self.question)
        return self


class Group(BaseModel):
    key: str
    label: str
    seconds: list[float]
    in_words: list[str]


class Display(BaseModel):
    version: Literal[2] = 2
    headline: str
    has_worked: bool
    rule: str
    measure: str
    findings: list[str]
    basis: list[str]
    columns: list[str]
    groups: list[Group]


def _execute(asked: FollowUpParameters, reporter: ProgressReporter) -> FollowUp:
    log = storage.read_jobs(asked.log, asked.reading)
    if asked.changed_on:
        before, after = split_log(log, asked.changed_on)
    else:
        assert asked.other_log is not None
        before, after = log, storage.read_jobs(asked.other_log, asked.other_reading)
    return follow_up(before, after, asked.question, as_progress(reporter))


def _check_owner(owner: Visitor, asked: FollowUpParameters) -> None:
    for uid in filter(None, (asked.log, asked.other_log)):
        check_owns_log(owner, uid)


def _display(_asked: FollowUpParameters, found: FollowUp) -> Display:
    seconds = {
        g: [getattr(each, key) for key in report.COLUMNS] for g, each in found.groups.items()
    }
    return Display(
        headline=report.headline(found).render(gettext),
        has_worked=report.has_worked(found),
        rule=report.rule_of(found).render(gettext),
        measure=report.measure(found).render(gettext),
        findings=worded(report.findings(found)),
        basis=worded(report.basis(found)),
        columns=worded(report.COLUMNS.values()),
        groups=[
            Group(
                key=key,
                label=GROUPS[key].render(gettext),
                seconds=own,
                in_words=worded(map(as_a_time, own)),
            )
            for key, own in seconds.items()
        ],
    )


def _tables(asked: FollowUpParameters, found: FollowUp) -> dict[str, ExportTable]:
    def summary() -> Iterator[tuple[str, str]]:
        shown = _display(asked, found)
        yield from (("headline", shown.headline), ("rule", shown.rule))
        for topic in ("findings", "basis"):
            yield from ((topic, line) for line in getattr(shown, topic))

    def waits() -> Iterator[list[object]]:
        for group, each in found.groups.items():
            yield [group, *(getattr(each, key) for key in list(WAITS)[1:])]

    return {"summary": ExportTable(SUMMARY, summary), "waits": ExportTable(WAITS, waits)}


KIND = RunKind(
    name="follow_up",
    title=_("Did it work?"),
    parameters=FollowUpParameters,
    result=FollowUp,
    describe=lambda asked: gettext("Did it work on %(name)s?") % {"name": asked.name},
    queue=lambda _asked: "long",
    execute=_execute,
    display=_display,
    display_version=2,
    conclude=lambda _asked, found: " · ".join(
        worded([report.headline(found), report.rule_of(found)])
    ),
    table_names=("summary", "waits"),
    tables=_tables,
    check_owner=_check_owner,
)
