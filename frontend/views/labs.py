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
from frontend.views import history_item
from frontend.visitors import visitor_of
from games.experiments import runs
from games.experiments.models import Run
from games.logs import storage
from games.logs.models import Log
from games.logs.run_kinds import labs
from server_sim.labs import LABS, Lab
from server_sim.labs.lab import Action
from server_sim.labs.reporting import rendered
from server_sim.traces import ReadOptions

MAX_LISTED = 8


def index(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/labs.html", {"labs": list(map(_about, LABS.values()))})


@never_cache
def lab_page(request: HttpRequest, name: str) -> HttpResponse:
    lab, visitor = _named(name), visitor_of(request)
    kinds = [labs.kind_of(lab, action).name for action in lab.all_actions]
    earlier = next(
        (run for run in history_item.runs_in_query(request, 1) if run.kind in kinds), None
    )
    files = Log.open_to(visitor).filter(lab__in=(lab.name, ""))
    models = labs.runs_with_a_model(lab).filter(visitor.owns())
    given = {
        "lab": lab.name,
        "actions": list(map(_action, lab.all_actions)),
        "reading": schema_forms.fields_of(ReadOptions),
        "files": [{"id": each.uid, "name": each.name} for each in files],
        "models": [{"id": each.uid, "name": each.title, "at": each.created_at} for each in models],
        "samples": {
            key: reverse("lab-sample", args=[name, file])
            for key, (file, _make) in lab.samples.items()
        },
        "largest_file": storage.largest_upload(visitor),
        "earlier": earlier
        and {"action": labs.lab_of(earlier.kind)[1].name, **runs.parameters_of(earlier).to_json()},
    }
    context = {
        "lab": _about(lab),
        "labs": list(map(_about, LABS.values())),
        "given": given,
        "playground": rendered(lab.playground(), _),
        "script": f"commons/labs/{lab.name}/page.js",
        "sections": _shipped_sections(lab, get_language()),
        "missing": ", ".join(lab.missing_libraries),
        "install_command": lab.install_command,
        "runs": Run.objects.filter(visitor.owns(), kind__in=kinds)[:MAX_LISTED],
        "files": files.filter(lab=lab.name),
    }
    return render(request, "pages/lab.html", context)


def sample(request: HttpRequest, name: str, file: str) -> FileResponse:
    if (make := dict(_named(name).samples.values()).get(file)) is None:
        raise Http404
    return FileResponse(BytesIO(make()), as_attachment=True, filename=file)


def run_context(run: Run, asked: labs.LabParameters) -> dict[str, Any]:
    lab, action = labs.lab_of(run.kind)
    page = f"{reverse('lab', args=[lab.name])}?run={run.uid}#run"
    context = {"is_lab": True, "form_page": page}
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
            }
            for key, about in action.files.items()
        ],
    }


@lru_cache(maxsize=16)
def _shipped_sections(lab: Lab, _language: str) -> Any:
    return rendered(lab.showcase(lab), _)
