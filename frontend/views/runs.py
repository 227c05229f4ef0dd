from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.presenters import schema_forms
from frontend.responses import in_words, notice
from frontend.views import history_item, labs, logs, solver
from frontend.visitors import remembered_visitor
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds import kind_named, simulation
from games.logs.run_kinds.labs import KINDS as OF_LABS
from games.logs.services import KINDS as OF_LOGS
from server_sim.results import STATUS_IN_WORDS

MAX_COMPARED = 3


def words() -> dict[str, Any]:
    return {
        "run": dict(Run.Status.choices),
        "job": {status: phrase.render(_) for status, phrase in STATUS_IN_WORDS.items()},
    }


def run_context(run: Run) -> dict[str, Any]:
    kind = kind_named(run.kind)
    context = {"run": run, "words": words(), "tables": kind.table_names, "files": list(kind.files)}
    parameters = runs.parameters_of(run)
    if details := kind.details(parameters):
        context |= {"description": kind.describe(parameters), "details": details}
    if run.kind in solver.KINDS:
        return context | solver.answer_context(run, parameters)
    if run.kind in OF_LOGS:
        return context | logs.replay_context(run, parameters)
    if run.kind in OF_LABS:
        return context | labs.run_context(run, parameters)
    scenario = getattr(parameters, "scenario", parameters)
    is_small = len(scenario.actors) <= schema_forms.MAX_JOBS
    return context | {
        "forms": schema_forms.forms(),
        "policies": in_words(scenario.policies),
        "scenario": scenario.to_json() if is_small or scenario is not parameters else None,
        "fits_the_sandbox": is_small,
    }


@never_cache
def run_page(request: HttpRequest, uid: str) -> HttpResponse:
    run = history_item.own(request, Run, uid)
    if saved := history_item.save_labels(request, run):
        return saved
    return render(
        request,
        "pages/run.html",
        history_item.history_item_context(request, run) | run_context(run),
    )


@never_cache
def compare(request: HttpRequest) -> HttpResponse:
    chosen = history_item.runs_in_query(request, 10)
    are_comparable = all(run.is_complete and run.kind == simulation.KIND.name for run in chosen)
    if not (2 <= len(chosen) <= MAX_COMPARED and are_comparable):
        text = _("Go back, and tick two or three simulations that are done.")
        return notice(request, _("These cannot be compared"), text, 400)
    compared = [{"name": run.title, "display": runs.snapshot(run.pk)["display"]} for run in chosen]
    return render(
        request, "pages/compare.html", {"runs": chosen, "compared": compared, "words": words()}
    )


@require_POST
def cancel(request: HttpRequest, uid: str) -> HttpResponse:
    runs.cancel(history_item.own(request, Run, uid).pk)
    return redirect("run", uid)


@require_POST
def repeat(request: HttpRequest, uid: str) -> HttpResponse:
    return redirect(
        "run", runs.repeat(remembered_visitor(request), history_item.own(request, Run, uid)).uid
    )
