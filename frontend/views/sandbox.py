from pathlib import PurePath
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.api.catalog import entry_out
from frontend.forms.history import FileForm
from frontend.presenters import schema_forms
from frontend.uploads import parse_upload
from frontend.views.runs import words
from frontend.visitors import remembered_visitor, visitor_of
from games.catalog import entries
from games.experiments import runs
from games.experiments.run_kinds.simulation import KIND
from server_sim import InputError, Scenario
from server_sim.io.documents import MAX_BYTES


@never_cache
def sandbox(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/sandbox.html", _editing(request) | {"words": words()})


@never_cache
def scaling(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/scaling.html", _editing(request))


def from_file(request: HttpRequest) -> HttpResponse:
    form = FileForm(
        request.FILES if request.method == "POST" else None,
        _("Scenario file"),
        _("JSON, YAML or TOML, up to 4 MB and 10,000 jobs."),
        MAX_BYTES,
    )
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            scenario = parse_upload(Scenario, file)
        except InputError as error:
            form.show(error)
        else:
            title = scenario.name or PurePath(file.name).stem[:80].strip()
            owner = remembered_visitor(request)
            names = entries.names_used_in(scenario, owner)
            return redirect("run", runs.submit(owner, KIND, scenario, title, names).uid)
    return render(request, "pages/scenario_file.html", {"form": form})


def _editing(request: HttpRequest) -> dict[str, Any]:
    catalog = {
        kind: [entry_out(each).model_dump() for each in entries.visible(model, visitor_of(request))]
        for kind, model in entries.PARTS.items()
    }
    return {"forms": schema_forms.forms(), "catalog": catalog}
