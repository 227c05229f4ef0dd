"""The kind of run that imports an export. It may take a minute, so a worker does it."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from games.accounts.models import Visitor
from games.classroom.models import Room
from games.core import garbage
from games.courses.models import Course
from games.experiments.models import Run
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from games.history import import_export
from games.labels.models import HistoryItem
from games.logs import storage
from games.logs.models import Log
from server_sim.errors import InputError, Place, RefusedError
from server_sim.i18n import Sentence
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Schema


class ImportParameters(Schema):
    """The room or run gets the upload's id, so a second attempt finds what the first one made."""

    version: FirstVersion = 1
    file: UUID
    queue: Literal["short", "long"] = "short"


class ImportResult(BaseModel):
    """With no problem and no refusal, the import worked."""

    version: Literal[1] = 1
    problems: list[tuple[Sentence, Place]] = []
    refusal: tuple[str, Sentence] | None = None


def made_from(upload: UUID) -> HistoryItem | None:
    room = Room.objects.filter(uid=upload, is_hidden=False).first()
    course = Course.objects.filter(uid=upload, is_hidden=False).first()
    return room or course or Run.objects.filter(uid=upload).first()


def _execute(upload: ImportParameters, report: ProgressReporter) -> ImportResult:
    row, result = Log.objects.get(uid=upload.file), ImportResult()
    try:
        if not made_from(row.uid):
            with storage.opened(row.uid) as file, garbage.no_full_collections():
                owner = Visitor(row.visitor, row.owner_id)
                import_export.import_file(owner, file, row.uid, as_progress(report))
    except InputError as error:
        result.problems = [(each.cause, each.place) for each in error.problems]
    except RefusedError as refusal:
        result.refusal = refusal.code, refusal.reason
    storage.delete_content(row)
    return result


KIND = RunKind(
    name="import",
    title=_("Import"),
    parameters=ImportParameters,
    result=ImportResult,
    describe=lambda upload: str(upload.file),
    queue=lambda upload: upload.queue,
    execute=_execute,
)
