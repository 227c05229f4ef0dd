"""People's own jobs: our JSON, Spark's event log, or a WfFormat workflow."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from statistics import fmean
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from server_sim.errors import InputError, Problem
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.io.documents import MAX_BYTES, parse_document
from server_sim.io.tables.unpacking import as_text
from server_sim.labs.decima.workloads import spark
from server_sim.labs.decima.workloads.jobs import LEVELS, Job
from server_sim.labs.lab import File, reading_of
from server_sim.schema import Keyword, Listed, Name, Number, Schema, WholeNumber
from server_sim.schema.messages import problems_in

MAX_JOBS, MAX_STAGES, MAX_TASKS = 1000, 100, 20_000
SHORTEST_TASK = 0.001

_NOT_READ = {
    "digraph": _("is a graph for Graphviz, which has no run times"),
    "instance_num": _("is Alibaba’s table of batch tasks, which is not read"),
}
_UNKNOWN = _("is in no form that is read")
_OF_OUR_FORMS = re.compile(r"(?i)(stages|jobs|workflow)\W{0,3}[:=\]]")
_Time = Annotated[Number, Field(ge=0, le=1e9)]
_Times = Annotated[tuple[_Time, ...], Field(max_length=50)]


class StageIn(Schema):
    """`parents` are names, or places from 0. `fresh`, `first` and `rest` are by executor level."""

    name: Name | None = None
    parents: Annotated[tuple[Name, ...], Field(max_length=MAX_STAGES), Listed] = ()
    tasks: Annotated[WholeNumber, Field(ge=1, le=MAX_TASKS)] = 1
    mean: _Time
    fresh: _Times = ()
    first: _Times = ()
    rest: _Times = ()

    @classmethod
    def _rewritten(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        synonyms = {"id": "name", "seconds": "mean", "duration": "mean", "runtime": "mean"}
        return {synonyms.get(str(k).lower(), k): own for k, own in data.items() if k != "cv"}


class JobIn(Schema):
    name: Name | None = None
    stages: Annotated[tuple[StageIn, ...], Field(min_length=1, max_length=MAX_STAGES)]

    @classmethod
    def _rewritten(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        return {key: own for key, own in data.items() if key not in ("query", "gb")}


class JobsIn(Schema):
    version: Literal[1] = 1
    unit: Annotated[Literal["s", "ms"], Keyword] = "s"
    executor_levels: Annotated[tuple[WholeNumber, ...], Field(min_length=1, max_length=50)] = LEVELS
    jobs: Annotated[tuple[JobIn, ...], Field(min_length=1, max_length=MAX_JOBS)]

    @classmethod
    def _rewritten(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        if any(str(key).lower() == "stages" for key in data):
            return {"jobs": [data]}
        return {key: own for key, own in data.items() if key not in ("cv_order", "provenance")}

    @model_validator(mode="after")
    def _levels_rise(self) -> Self:
        if list(self.executor_levels) != sorted(set(self.executor_levels)):
            raise InputError.because(_("must rise"), "executor_levels")
        return self


class _Command(BaseModel):
    program: str = ""


class _Task(BaseModel):
    """Of WfFormat 1.5's specification or execution, or of an earlier version's one list."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: str | None = None
    name: str | None = None
    parents: list[str] = []
    children: list[str] = []
    runtimeInSeconds: _Time | None = None  # noqa: N815
    runtime: _Time | None = None
    command: _Command = _Command()


class _Part(BaseModel):
    tasks: Annotated[list[_Task], Field(max_length=MAX_TASKS)] = []


class _Workflow(_Part):
    # Their name before version 1.3.
    jobs: Annotated[list[_Task], Field(max_length=MAX_TASKS)] = []
    specification: _Part = _Part()
    execution: _Part = _Part()


def read_jobs(file: File) -> list[Job]:
    document = _document(file)
    if isinstance(document, dict) and "workflow" in document:
        return [_of_a_workflow(document)]
    given = JobsIn.parse({"jobs": document} if isinstance(document, list) else document)
    jobs = []
    for at, job in enumerate(given.jobs):
        with reading_of("jobs", at):
            jobs.append(_of_our_own(job.name or str(at + 1), job.stages, given))
    return jobs


def _document(file: File) -> object:
    with as_text(file) as text:
        start = text.read(MAX_BYTES + 1)
        if spark.SIGNATURE.search(start, 0, 1000):
            text.seek(0)
            return spark.jobs_in(text)
    if (
        not _OF_OUR_FORMS.search(start)
        and not start.lstrip().startswith(("{", "["))
        and start.strip()
    ):
        what = next((own for sign, own in _NOT_READ.items() if sign in start[:2000]), _UNKNOWN)
        cause = _(
            "%(what)s. Give a Spark event log, a workflow in WfFormat, or jobs with stages in JSON "
            "or YAML",
            what=what,
        )
        raise InputError.because(cause)
    return parse_document(start)


def _of_our_own(name: str, stages: Sequence[StageIn], given: JobsIn) -> Job:
    names = [stage.name or str(at) for at, stage in enumerate(stages)]
    known = {str(at): name for at, name in enumerate(names)} | {name: name for name in names}
    parents = [[known.get(each, each) for each in stage.parents] for stage in stages]
    order = _in_order(names, parents)
    if sum(stage.tasks for stage in stages) > MAX_TASKS:
        raise InputError.because(_("has more than %(most)s tasks", most=numeral(MAX_TASKS)))

    def by_level(at: int, wave: str) -> Any:
        times = getattr(stages[at], wave) or (stages[at].mean,) * len(given.executor_levels)
        if len(times) != len(given.executor_levels):
            raise InputError.because(_("needs a time for each executor level"), "stages", at, wave)
        return np.interp(LEVELS, given.executor_levels, times)

    scale, places = (
        1000 if given.unit == "ms" else 1,
        {names[at]: new for new, at in enumerate(order)},
    )
    seconds = np.array(
        [[by_level(at, wave) for wave in ("fresh", "first", "rest")] for at in order]
    )
    return Job(
        name,
        [names[at] for at in order],
        [sorted({places[parent] for parent in parents[at]}) for at in order],
        np.array([stages[at].tasks for at in order]),
        np.maximum(seconds / scale, SHORTEST_TASK),
        np.maximum(np.array([stages[at].mean for at in order]) / scale, SHORTEST_TASK),
    )


def _in_order(names: Sequence[str], parents: Sequence[Sequence[str]]) -> list[int]:
    """Parents first, and otherwise as they were given."""
    places: dict[str, int] = {}
    for at, name in enumerate(names):
        if places.setdefault(name, at) != at:
            raise InputError.because(_("“%(name)s” is there twice", name=name[:80]))
    for name, own in zip(names, parents, strict=True):
        if missing := next((parent for parent in own if parent not in places), None):
            cause = _(
                "“%(name)s” has the parent “%(parent)s”, which is missing",
                name=name[:80],
                parent=missing[:80],
            )
            raise InputError.because(cause)
    sorter = TopologicalSorter(
        {at: [places[each] for each in own] for at, own in enumerate(parents)}
    )
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " → ".join(names[at][:80] for at in error.args[1][:20])
        raise InputError.because(_("has a cycle: %(cycle)s", cycle=cycle)) from None
    order, ready = list[int](), list[int]()
    while sorter.is_active():
        for at in sorter.get_ready():
            heappush(ready, at)
        order.append(heappop(ready))
        sorter.done(order[-1])
    return order


def _of_a_workflow(document: Mapping[str, Any]) -> Job:
    """Tasks that run one program, equally deep in the graph, become a stage."""
    try:
        workflow = _Workflow.model_validate(document["workflow"])
    except ValidationError as error:
        raise InputError(
            [Problem(p.cause, ("workflow", *p.place)) for p in problems_in(error)]
        ) from None
    if not (tasks := workflow.specification.tasks or workflow.tasks or workflow.jobs):
        raise InputError.because(_("has no tasks"), "workflow")
    is_by_id = bool(workflow.specification.tasks)
    names = [(task.id if is_by_id else task.name) or task.name or "" for task in tasks]
    parents = {name: dict.fromkeys(task.parents) for name, task in zip(names, tasks, strict=True)}
    for name, task in zip(names, tasks, strict=True):
        for child in task.children:
            parents.get(child, {})[name] = None
    timed = {task.id or task.name: task for task in workflow.execution.tasks}
    depths, stage_of, groups = dict[str, int](), dict[str, str](), defaultdict(list)
    for at in _in_order(names, [list(parents[name]) for name in names]):
        name, task = names[at], timed.get(names[at], tasks[at])
        if (
            seconds := task.runtime if task.runtimeInSeconds is None else task.runtimeInSeconds
        ) is None:
            raise InputError.because(_("“%(name)s” has no runtimeInSeconds", name=name[:80]))
        depths[name] = 1 + max((depths[each] for each in parents[name]), default=0)
        stage_of[name] = (
            f"{_program(task.command.program, tasks[at].name or name)} ({depths[name]})"
        )
        groups[stage_of[name]].append((name, seconds))
    if len(groups) > MAX_STAGES:
        raise InputError.because(_("has more than %(most)s stages", most=MAX_STAGES))
    stages = [
        StageIn(
            name=stage,
            parents=tuple({stage_of[parent] for name, _seconds in own for parent in parents[name]}),
            tasks=len(own),
            mean=fmean(seconds for _name, seconds in own),
        )
        for stage, own in groups.items()
    ]
    return _of_our_own(
        str(document.get("name") or "1")[:80], stages, JobsIn(jobs=[{"stages": stages}])
    )


def _program(command: str, name: str) -> str:
    """Some give a whole script for a command. Then it is the task's name, less its numbers."""
    if not re.fullmatch(r"\S{1,200}", command) or command in ("sh", "bash", "python", "python3"):
        command = re.sub(r"[_\s(\[-]{0,3}(?:ID)?\d+[)\]]?", "", name[-200:])
    return "".join(filter(str.isprintable, command))[-60:]
