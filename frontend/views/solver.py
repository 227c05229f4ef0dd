"""The solver's forms. Each starts a run, and can start from one of the visitor's own."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.api.catalog import entry_out
from frontend.presenters import schema_forms
from frontend.presenters.lessons import translated
from frontend.responses import in_words
from frontend.views import history_item
from frontend.views.classroom import rooms
from frontend.visitors import remembered_visitor, visitor_of
from games.catalog import entries
from games.catalog.models import PolicySet
from games.classroom.models import Room
from games.classroom.queries.rounds import observed_play_of
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds import rationality
from games.experiments.run_kinds.solution import roles_in
from server_sim.play.bots import BOTS
from server_sim.theory import (
    Comparison,
    GameProblem,
    ServerGame,
    Tournament,
    TriggerProblem,
    examples,
)
from server_sim.theory.repeated.trigger_stability import TriggerPlayer

# Each kind of run, and the name of the page with its form.
KINDS = {
    "solution": "solver",
    "trigger": "threats",
    "advice": "advice",
    "tournament": "tournament",
    "rationality": None,
}


@never_cache
def question(request: HttpRequest, kind: str) -> HttpResponse:
    sets = entries.visible(PolicySet, visitor_of(request))
    given = {
        "kind": kind,
        "earlier": _earlier(request, kind),
        "games": _listed(examples.example_games()),
        "servers": _listed(examples.reference_servers()),
        "policy_sets": [entry_out(each).model_dump() for each in sets],
    }
    forms = schema_forms.described(
        Comparison,
        Tournament,
        commons=ServerGame,
        party=TriggerPlayer,
        puzzle=GameProblem,
        standoff=TriggerProblem,
    )
    return render(request, "pages/solver.html", {"kind": kind, "given": given, "forms": forms})


@require_POST
def fit_room(request: HttpRequest, uid: str) -> HttpResponse:
    room = history_item.own(request, Room, uid)
    part = rooms.part_in_query(request, room)
    treatments = {str(number): number for number in range(1, len(part.games) + 1)}
    record = observed_play_of(part, treatments.get(request.GET.get("treatment", ""), 1))
    title = rationality.title_for(room.title)
    run = runs.submit(remembered_visitor(request), rationality.KIND, record, title)
    return redirect("run", run.uid)


def answer_context(run: Run, parameters: Any) -> dict[str, Any]:
    commons, page = getattr(parameters, "commons", None), KINDS[run.kind]
    bots = {
        k: {"title": b.title.render(_), "summary": b.summary.render(_)} for k, b in BOTS.items()
    }
    return {
        "answer": {
            "kind": run.kind,
            "bots": bots,
            "play": reverse("play-now"),
            "is_simulated": bool(commons),
            "is_together": not getattr(parameters, "is_sequential", True),
        },
        "roles": commons and roles_in(commons)[0],
        "form_page": page and f"{reverse(page)}?run={run.uid}",
        "policies": in_words(commons.own_policies) if commons else [],
        "assumptions": _assumptions(commons) if commons else "",
    }


def _assumptions(commons: ServerGame) -> str:
    rules = commons.rules(())
    server = rules.server
    memory = _("Memory has no limit.")
    if server.memory_gb:
        memory = _("Memory is %(size)s GB, with “%(what)s” when it is full.") % {
            "size": _number(server.memory_gb),
            "what": server.when_memory_is_full,
        }
    return _(
        "A round is %(ticks)s ticks. A has %(work)s work, can start %(heavy)s workers, and scores "
        "10 × √(work done / %(par)s). B has a job in %(need)s%% of rounds, can start %(light)s "
        "workers, and scores 10 × (share done)³. LA scores the mean of the users who had work, "
        "less its prices. %(memory)s"
    ) % {
        "memory": memory,
        "ticks": rules.ticks,
        "work": _number(rules.heavy.work),
        "heavy": " / ".join(map(str, rules.heavy_menu.workers)),
        "light": " / ".join(map(str, rules.light_menu.workers)),
        "par": _number(rules.work_for_par),
        "need": _number(100 * commons.need_chance),
    }


def _number(value: float) -> str:
    return number_format(f"{value:g}")


def _listed(named: dict[str, Any]) -> list[dict[str, Any]]:
    listed = [{"name": title.render(_), "spec": spec.to_json()} for title, spec in named.values()]
    for game in (each["spec"].get(key) for each in listed for key in ("game", "idle")):
        if game:
            game["note"] = translated(game["note"])
    return listed


def _earlier(request: HttpRequest, kind: str) -> object:
    named = (run for run in history_item.runs_in_query(request, 1) if run.kind == kind)
    return next((runs.parameters_of(run).to_json() for run in named), None)
