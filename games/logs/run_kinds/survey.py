"""Reading a log, to show what was understood of it."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from games.experiments.run_kinds.base import ProgressReporter, RunKind
from games.logs import storage
from server_sim.errors import InputError
from server_sim.i18n import Sentence
from server_sim.i18n import phrase as _
from server_sim.io.tables.layout import Layout
from server_sim.schema import FirstVersion, Schema
from server_sim.traces import Log, ReadOptions, Usage, usage_of
from server_sim.traces.log import ReadReport
from server_sim.traces.readers import open_log
from server_sim.traces.replaying.pools import Pool, pools_of

JOBS_SHOWN = 5


class SurveyParameters(Schema):
    version: FirstVersion = 1
    log: UUID
    reading: ReadOptions = ReadOptions()
    is_quick: bool = False


class Column(BaseModel):
    """`field` is what it is taken to hold, or empty."""

    heading: str
    examples: list[str]
    field: str


class Job(BaseModel):
    """`submit` is seconds from the first job."""

    user: str
    submit: float
    cores: float
    runtime: float
    memory_gb: float


class Survey(BaseModel):
    """With a `problem` there is no account. `unsaid` then names the option that would settle it."""

    version: Literal[1] = 1
    columns: list[Column] = []
    problem: Sentence | None = None
    unsaid: str = ""
    account: ReadReport | None = None
    first_jobs: list[Job] = []
    usage: Usage | None = None
    pools: list[Pool] = []


def _execute(source: SurveyParameters, _report: ProgressReporter) -> Survey:
    columns: list[Column] = []
    try:
        with storage.opened(source.log) as file, open_log(file, source.reading) as log_file:
            columns = _columns(log_file.layout)
            log = log_file.read()
    except InputError as error:
        [problem] = error.problems
        return Survey(
            columns=columns, problem=problem.cause, unsaid="".join(map(str, problem.place))
        )
    return Survey(
        columns=columns,
        account=log.account,
        first_jobs=_jobs(log),
        usage=usage_of(log),
        pools=pools_of(log),
    )


def _columns(layout: Layout) -> list[Column]:
    fields = {at: field for field, at in layout.places.items()}
    return [
        Column(
            heading=layout.headings[at][:60] if layout.headings else "",
            examples=list(dict.fromkeys(row[at][:40] for row in layout.first_rows if row[at]))[:3],
            field=fields.get(at, ""),
        )
        for at in range(len(layout.names))
    ]


def _jobs(log: Log) -> list[Job]:
    return [
        Job(
            user=log.names[log.user[at]],
            submit=log.submit[at],
            cores=log.cores[at],
            runtime=log.runtime[at],
            memory_gb=log.memory_gb[at],
        )
        for at in range(min(JOBS_SHOWN, len(log.user)))
    ]


KIND = RunKind(
    name="survey",
    title=_("Reading a log"),
    parameters=SurveyParameters,
    result=Survey,
    describe=lambda source: str(source.log),
    queue=lambda source: "short" if source.is_quick else "long",
    execute=_execute,
)
