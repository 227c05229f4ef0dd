"""A kind of run for each action of each lab, such as `clasp_train`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from typing import Any, Literal
from uuid import UUID

from django.utils.translation import gettext
from pydantic import BaseModel, create_model

from games.accounts.models import Visitor
from games.experiments.models import Document, Run
from games.experiments.run_kinds.base import ProgressReporter, RunKind
from games.exports.tables import ExportTable
from games.logs import storage
from games.logs.models import Log
from server_sim.errors import InputError, Problem, RefusedError
from server_sim.i18n import phrase as _
from server_sim.labs import LABS, Lab, Outcome
from server_sim.labs.lab import Action, reading_of
from server_sim.labs.reporting import rendered
from server_sim.schema import FirstVersion, Schema
from server_sim.traces import ReadOptions

CURVES = {
    "figure": "What is plotted",
    "method": "The line",
    "x": "Along the chart",
    "y": "The value there",
}
ENDS = {"low": "The lower end of its 95% interval", "high": "The upper end"}


class LabParameters(Schema):
    """`model` is a run of yours that made one. `files` are ids of uploads, by what they are for."""

    version: FirstVersion = 1
    settings: Any
    model: UUID | None = None
    files: dict[str, UUID] = {}


class Display(BaseModel):
    version: Literal[1] = 1
    sections: list[dict[str, Any]]


def kind_of(lab: Lab, action: Action) -> RunKind[Any, Any]:
    return KINDS[f"{lab.name}_{action.name}"]


def lab_of(kind: str) -> tuple[Lab, Action]:
    name, action = kind.split("_")
    return LABS[name], LABS[name].actions[action]


def runs_with_a_model(lab: Lab) -> Any:
    kinds = [kind_of(lab, each).name for each in lab.all_actions if each.gives_a_model]
    return Run.objects.filter(kind__in=kinds, status=Run.Status.DONE)


def model_for(owner: Visitor, lab: Lab, uid: UUID | None) -> Any:
    """The model that one of the owner's runs made, or else the shipped one."""
    if uid is None:
        return lab.shipped_model
    if (run := runs_with_a_model(lab).filter(owner.owns(), uid=uid).first()) is None:
        raise RefusedError("no_model", _("That model is gone, or is not yours."))
    return _stored_model(run.uid, run.kind)


def filled_from_model(
    owner: Visitor, lab: Lab, action: Action, asked: LabParameters
) -> LabParameters:
    """Before the settings are stored, since that fills in the defaults."""
    if not (asked.model and action.takes_a_model):
        return asked
    settings = action.fill_from_model(asked.settings, model_for(owner, lab, asked.model))
    return asked.model_copy(update={"settings": settings})


@lru_cache(maxsize=4)
def _stored_model(uid: UUID, kind: str) -> Any:
    stored = Document.objects.filter(run__uid=uid, part=Document.Part.RESULT).first()
    model = stored and KINDS[kind].result.model_validate_json(stored.content).model
    if not model:
        raise InputError.because(_("the model is gone"), "model")
    return model


def _check(lab: Lab, action: Action, owner: Visitor, asked: LabParameters) -> None:
    lab.check_is_installed()
    for key in asked.files.keys() - action.files.keys():
        raise InputError.because(_("is not used here"), "files", key[:80])
    for key in set(action.needed_files) - asked.files.keys():
        raise InputError.because(_("choose a file"), "files", key)
    if asked.model and not action.takes_a_model:
        raise InputError.because(_("is not used here"), "model")
    model = model_for(owner, lab, asked.model) if asked.model else None
    try:
        action.check(asked.settings, model, asked.files)
    except InputError as error:
        [problem] = error.problems
        part = "files" if problem.place[0] in action.files else "settings"
        raise InputError.because(problem.cause, part, *problem.place) from None
    if Log.open_to(owner).filter(uid__in=asked.files.values()).count() < len(
        {*asked.files.values()}
    ):
        raise RefusedError("no_file", _("Its file is gone, or is not yours. Upload it again."))


def _execute(lab: Lab, action: Action, asked: LabParameters, report: ProgressReporter) -> Outcome:
    def watch(fraction: float, so_far: Any) -> None:
        report(lambda: (fraction, so_far and _display(action, asked, so_far())))

    try:
        lab.check_is_installed()
    except RefusedError as refusal:
        raise InputError.because(refusal.reason) from None
    given: dict[str, object] = {"checkpoints": report} if action.resumes else {}
    if asked.model:
        kind = Run.objects.filter(uid=asked.model).values_list("kind", flat=True).first()
        given["model"] = _stored_model(asked.model, kind or "")
    with ExitStack() as stack:
        given |= {key: stack.enter_context(storage.opened(uid)) for key, uid in asked.files.items()}
        try:
            if action.takes_a_job_log and (reading := _reading_on_its_page(asked)):
                with reading_of("input"):
                    given["input"] = storage.read_jobs(asked.files["input"], reading)
            return action.run(asked.settings, watch, **given)
        except InputError as error:
            raise InputError([_naming_its_file(asked, each) for each in error.problems]) from None


def _reading_on_its_page(asked: LabParameters) -> ReadOptions | None:
    """How its owner has said to read an uploaded job log, unless this run says otherwise."""
    uid = asked.files.get("input")
    row = Log.objects.filter(uid=uid, lab="").first() if uid else None
    reading = ReadOptions.parse(row.reading) if row else ReadOptions()
    return reading if reading != ReadOptions() == asked.settings.reading else None


def _naming_its_file(asked: LabParameters, problem: Problem) -> Problem:
    uid = asked.files.get(str(problem.place[0])) if problem.place else None
    file = uid and Log.objects.filter(uid=uid).first()
    return Problem(problem.cause, (file.name,) if file else ())


def _display(action: Action, _asked: LabParameters, outcome: Outcome) -> Display:
    return Display(sections=rendered(action.tell(outcome), gettext))


def _describe(lab: Lab, action: Action, asked: LabParameters) -> str:
    names = Log.objects.filter(uid__in=asked.files.values()).values_list("name", flat=True)
    return " · ".join([f"{lab.title}: {action.title.render(gettext)}", *sorted(names)])


def _tables(
    lab: Lab, action: Action, _asked: LabParameters, found: Outcome
) -> dict[str, ExportTable]:
    columns = {"method": "The learner, or a baseline"}
    for name, meaning in lab.measures.items():
        for key, words in ((name, meaning), *((f"{name}_{end}", own) for end, own in ENDS.items())):
            columns |= {key: words} if any(key in row for row in found.results) else {}

    def points() -> Iterator[Sequence[object]]:
        for curve in found.curves:
            yield from (
                [curve.figure, curve.method, *at] for at in zip(curve.x, curve.y, strict=True)
            )

    def rows_of(table: str) -> Iterator[list[object]]:
        return (
            [getattr(row, key) for key in action.tables[table]] for row in getattr(found, table)
        )

    return {
        **{name: ExportTable(own, partial(rows_of, name)) for name, own in action.tables.items()},
        "results": ExportTable(
            columns, lambda: ([row.get(key) for key in columns] for row in found.results)
        ),
        "curves": ExportTable(CURVES, points),
    }


def _kind(lab: Lab, action: Action) -> RunKind[Any, Any]:
    return RunKind(
        name=f"{lab.name}_{action.name}",
        title=_("%(lab)s: %(action)s", lab=lab.title, action=action.title),
        parameters=create_model(
            f"{lab.name}_{action.name}".title().replace("_", ""),
            __base__=LabParameters,
            __doc__=LabParameters.__doc__,
            settings=(action.settings, action.settings()),
        ),
        result=action.outcome,
        describe=partial(_describe, lab, action),
        queue=lambda _asked: "long",
        execute=partial(_execute, lab, action),
        display=partial(_display, action),
        table_names=(*action.tables, "results", "curves"),
        tables=partial(_tables, lab, action),
        seed=lambda asked: asked.settings.seed,
        files=action.downloads,
        has_files=lambda found: not action.gives_a_model or bool(found.model),
        for_others=action.for_others,
        check_owner=partial(_check, lab, action),
    )


KINDS = {
    f"{lab.name}_{action.name}": _kind(lab, action)
    for lab in LABS.values()
    for action in lab.all_actions
}
