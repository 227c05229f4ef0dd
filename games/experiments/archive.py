"""A finished run as an export, and back."""

from functools import partial
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from pydantic import AfterValidator, Field

from games.accounts.models import Visitor, digest_of
from games.experiments import runs
from games.experiments.models import Document, Run
from games.experiments.run_kinds import kind_named, kind_names
from games.exports.archive import Archive
from games.exports.tables import Dataset
from server_sim.errors import InputError
from server_sim.i18n import phrase as _


def _known(kind: str) -> str:
    if kind not in kind_names():
        raise InputError.because(_("is a kind of run that this release does not have"))
    return kind


class RunArchive(Archive):
    type: Literal["run"] = "run"
    kind: Annotated[str, AfterValidator(_known)]
    code_version: Annotated[str, Field(max_length=40, pattern=r"^[\w.+!-]*$")]
    parameters: dict[str, Any]
    result: dict[str, Any]


def dataset(run: Run, *, for_others: bool) -> Dataset:
    runs.check_has_result(run)
    kind, parameters = kind_named(run.kind), runs.parameters_of(run)
    result = runs.result_for_others(run) if for_others else runs.result_of(run)
    files = kind.files if kind.has_files(result) else {}
    about = {"kind": run.kind, "summary": run.summary, "seed": run.seed}
    return Dataset(
        about=Archive.about(run, for_others=for_others)
        | about
        | {"code_version": run.code_version},
        tables=kind.tables(parameters, result),
        files={name: partial(write, result) for name, write in files.items()},
        archive=lambda: RunArchive(
            **Archive.heading(run, for_others=for_others),
            kind=run.kind,
            code_version=run.code_version,
            parameters=parameters.to_json(),
            result=result.model_dump(mode="json"),
        ),
    )


def restore(owner: Visitor, document: object, uid: UUID) -> Run:
    """The result is taken as it stands; running it again checks it."""
    archive = RunArchive.model_validate(document)
    kind = kind_named(archive.kind)
    parameters = kind.parameters.parse(archive.parameters)
    result = kind.result.model_validate(archive.result)
    # A result that cannot be tabled or read back fails here, and not when it is next opened.
    for table in kind.tables(parameters, result).values():
        for _row in table.rows():
            pass
    stored = result.model_dump_json()
    kind.result.model_validate_json(stored)

    assert kind.display is not None
    display = kind.display(parameters, result).model_dump_json()
    with transaction.atomic():
        run = runs.new_run(owner, kind, parameters, "")
        run.uid, run.imported_at = uid, timezone.now()
        run.status, run.progress, run.digest = Run.Status.DONE, 1, digest_of(stored)
        run.created_at = run.finished_at = archive.created_at
        run.code_version = archive.code_version
        run.save()
        run.relabel(archive.labels)
        run.documents.create(part=Document.Part.RESULT, content=stored)
        run.documents.create(part=Document.Part.DISPLAY, content=display)
        runs.conclude(run, parameters, result)
    return run
