"""A lab's page: something to try by hand, the shipped comparison, and forms that start runs."""

from functools import lru_cache
from io import BytesIO
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.presenters import schema_forms
from frontend.presenters.lab_links import LESSON_BEFORE
from frontend.views import history_item
from frontend.visitors import visitor_of
from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import Lesson
from games.experiments import runs
from games.experiments.models import Run
from games.logs import storage
from games.logs.models import Log
from games.logs.run_kinds import labs
from server_sim.i18n import numeral, phrase
from server_sim.labs import LABS, Lab
from server_sim.labs.lab import Action
from server_sim.labs.reporting import rendered
from server_sim.schema import Schema
from server_sim.traces import ReadOptions

MAX_LISTED = 8


def index(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/labs.html", {"labs": list(map(_about, LABS.values()))})


@never_cache
def lab_page(request: HttpRequest, name: str) -> HttpResponse:
    lab, visitor = _named(name), visitor_of(request)
    kinds = [labs.kind_of(lab, action).name for action in lab.all_actions]
    files = Log.open_to(visitor).filter(lab__in=(lab.name, ""))
    models = labs.runs_with_a_model(lab).filter(visitor.owns())
    given = {
        "lab": lab.name,
        "actions": list(map(_action, lab.all_actions)),
        "reading": schema_forms.fields_of(ReadOptions),
        "files": [
            {"id": each.uid, "name": each.name, "is_a_job_log": not each.lab} for each in files
        ],
        "models": [{"id": each.uid, "name": each.title, "at": each.created_at} for each in models],
        "samples": {
            key: reverse("lab-sample", args=[name, file])
            for key, (file, _make) in lab.samples.items()
        },
        "largest_file": storage.largest_upload(visitor),
        "earlier": _filled_in(request, lab, kinds),
    }
    advice = lab.installation_advice
    context = {
        "lab": _about(lab),
        "labs": list(map(_about, LABS.values())),
        "given": given,
        "playground": rendered(lab.playground(), _),
        "script": f"commons/labs/{lab.name}/page.js",
        "sections": _shipped_sections(lab, get_language()),
        "installation_advice": advice and advice.render(_),
        "runs": Run.objects.filter(visitor.owns(), kind__in=kinds)[:MAX_LISTED],
        "files": files.filter(lab=lab.name),
        "source": lab.source,
        "lesson": _lesson_before(lab, visitor),
    }
    return render(request, "pages/lab.html", context)


def sample(request: HttpRequest, name: str, file: str) -> FileResponse:
    if (make := dict(_named(name).samples.values()).get(file)) is None:
        raise Http404
    return FileResponse(BytesIO(make()), as_attachment=True, filename=file)


def run_context(run: Run, asked: labs.LabParameters) -> dict[str, Any]:
    lab, action = labs.lab_of(run.kind)
    page = f"{reverse('lab', args=[lab.name])}?run={run.uid}#run"
    context: dict[str, Any] = {
        "is_lab": True,
        "form_page": page,
        "lab_settings": _settings(action, asked.settings),
    }
    if action.takes_a_model:
        own = labs.runs_with_a_model(lab).filter(uid=asked.model).first() if asked.model else None
        context["lab_model"] = {"name": _model_in_words(action, asked), "run": own}
    if action.gives_a_model:
        context["use_the_model"] = f"{reverse('lab', args=[lab.name])}?model={run.uid}#run"
    if asked.files:
        context["link_shows"] = _(
            "A link shows the names of your files, and what the results quote from them, such as "
            "the names of tasks, jobs and machines. It leaves out the note and the tags."
        )
    if asked.files and action.for_others:
        context["link_shows"] = _(
            "A link shows the names of your files, and of any tasks and servers in a plan. It "
            "leaves out users’ names, the model, the note and the tags."
        )
    return context


def _filled_in(request: HttpRequest, lab: Lab, kinds: list[str]) -> dict[str, Any] | None:
    """The form as an earlier `?run=` had it, or with a `?model=` or a `?log=` chosen."""
    for run in history_item.runs_in_query(request, 1):
        if run.kind in kinds:
            return {"action": labs.lab_of(run.kind)[1].name, **runs.parameters_of(run).to_json()}
    # The form offers only the visitor's own, and so ignores any other id.
    if model := request.GET.get("model"):
        action = next(each for each in lab.all_actions if each.takes_a_model)
        return {"action": action.name, "model": model}
    if (log := request.GET.get("log")) and lab.actions["evaluate"].takes_a_job_log:
        return {"action": "evaluate", "files": {"input": log}}
    return None


def _lesson_before(lab: Lab, visitor: Visitor) -> dict[str, Any] | None:
    slug, invitation = LESSON_BEFORE.get(lab.name, ("", None))
    row = entries.visible(Lesson, visitor).filter(slug=slug).first()
    return {"uid": row.uid, "text": invitation.render(_)} if row and invitation else None


def _settings(action: Action, settings: Schema) -> list[tuple[str, object]]:
    """Each label, with its value. How a file is read is listed only where it was changed."""
    reading = getattr(settings, "reading", ReadOptions())
    values = dict(reading) | dict(settings)
    fields = [*schema_forms.fields_of(action.settings), *schema_forms.fields_of(ReadOptions)]
    listed = [
        (field["label"], _value_in_words(values[field["key"]], field["choices"]))
        for field in fields
        if values[field["key"]] is not None and field["key"] != "seed"
    ]
    return listed + [(_("Columns"), ", ".join(reading.columns))] * bool(reading.columns)


def _value_in_words(value: object, choices: dict[object, str]) -> object:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, int | float):
        return phrase("%(number)s", number=numeral(value, 6)).render(_)
    return choices.get(value, value)


def _model_in_words(action: Action, asked: labs.LabParameters) -> str:
    if asked.model:
        return _("One from an earlier training")
    if action.learns_from_its_input and "input" in asked.files:
        return _("Trained in this run")
    return _("The one that comes with the lab")


def _named(name: str) -> Lab:
    if name not in LABS:
        raise Http404
    return LABS[name]


def _about(lab: Lab) -> dict[str, str]:
    words = {"question": lab.question.render(_), "summary": lab.summary.render(_)}
    return {"name": lab.name, "title": lab.title, **words}


def _action(action: Action) -> dict[str, Any]:
    return {
        "name": action.name,
        "title": action.title.render(_),
        "summary": action.summary.render(_),
        "fields": schema_forms.fields_of(action.settings),
        "takes_a_model": action.takes_a_model,
        "needs_a_model": action.gives_a_model and action.takes_a_model,
        "is_read": "reading" in action.settings.model_fields,
        "files": [
            {
                "key": key,
                "label": about.label.render(_),
                "hint": about.hint and about.hint.render(_),
                "takes_a_job_log": action.takes_a_job_log and key == "input",
            }
            for key, about in action.files.items()
        ],
    }


@lru_cache(maxsize=16)
def _shipped_sections(lab: Lab, _language: str) -> Any:
    return rendered(lab.showcase(lab), _)
