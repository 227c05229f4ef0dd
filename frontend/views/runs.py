from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.forms.scenario import MOST_JOBS, ScenarioFileForm, ScenarioForms
from frontend.views.responses import csv_download, reason_for
from frontend.visitors import remembered_visitor, visitor_of
from games.experiments import runs
from games.experiments.kinds.simulation import KIND
from games.experiments.models import Run
from server_sim import Scenario
from server_sim.errors import RefusedError
from server_sim.results import STATUS_IN_WORDS


def new_run(request: HttpRequest) -> HttpResponse:
    from_file = "upload" in request.POST
    typed = ScenarioForms(request.POST if request.POST and not from_file else None)
    upload = ScenarioFileForm(request.POST, request.FILES) if from_file else ScenarioFileForm()
    refusal = ""
    if scenario := upload.scenario() if from_file else typed.scenario():
        title = scenario.name or (upload.title() if from_file else _described(scenario))
        try:
            run = runs.submit(remembered_visitor(request), KIND, scenario, title)
        except RefusedError as error:
            refusal = reason_for(error)
        else:
            return redirect("run", run.uid)
    context = {"typed": typed, "upload": upload, "refusal": refusal, "most_jobs": MOST_JOBS}
    return render(request, "pages/new_run.html", context)


@never_cache
def run_page(request: HttpRequest, uid: str) -> HttpResponse:
    words = {
        "run": dict(Run.Status.choices),
        "job": {status: phrase.render(_) for status, phrase in STATUS_IN_WORDS.items()},
    }
    return render(request, "pages/run.html", {"run": _own_run(request, uid), "words": words})


@require_POST
def cancel(request: HttpRequest, uid: str) -> HttpResponse:
    runs.cancel(_own_run(request, uid).pk)
    return redirect("run", uid)


@never_cache
def download(request: HttpRequest, uid: str, name: str) -> HttpResponse:
    run = _own_run(request, uid)
    if (table := runs.table(run, name)) is None:
        raise Http404
    return csv_download(table, f"{run.title} {name}")


def _own_run(request: HttpRequest, uid: str) -> Run:
    return get_object_or_404(Run, visitor_of(request).owns(), uid=uid)


def _described(scenario: Scenario) -> str:
    jobs = len(scenario.actors)
    text = ngettext("%(jobs)s job on %(cores)s cores", "%(jobs)s jobs on %(cores)s cores", jobs)
    return text % {"jobs": jobs, "cores": scenario.server.cores}
