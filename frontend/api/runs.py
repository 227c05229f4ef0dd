from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status

from frontend.api import history
from frontend.api.auth import Request
from games.catalog import entries
from games.experiments import runs
from games.experiments.models import Document, Run
from games.experiments.run_kinds import kind_named, kind_names, simulation, sweep
from games.experiments.run_kinds.base import Parameters, RunKind
from server_sim import Scenario, Sweep

router = Router(tags=["runs"])

_ANY_RESULT = reduce(or_, (kind_named(name).result for name in kind_names()))


class RunOut(history.HistoryItemOut):
    """`is_identical` says whether a repeat gave the very same result."""

    kind: str
    summary: str
    status: Run.Status
    progress: float
    error: str
    seed: int
    code_version: str
    is_identical: bool | None


def run_out(request: Request, run: Run) -> RunOut:
    own = {key: getattr(run, key) for key in RunOut.__annotations__}
    return RunOut(**history.history_item_fields(request, run), **own)


def start(
    request: Request,
    kind: RunKind[Parameters, Any],
    parameters: Parameters,
    title: str | None = None,
) -> Status[RunOut]:
    names = entries.names_used_in(parameters, request.auth)
    run = runs.submit(request.auth, kind, parameters, title or "", names)
    return Status(202, run_out(request, run))


history.add_routes(router, Run, RunOut, run_out)


@router.post("/simulations", response={202: RunOut}, summary="Start a simulation")
def start_simulation(request: Request, scenario: Scenario) -> Status[RunOut]:
    return start(request, simulation.KIND, scenario, scenario.name)


@router.post("/sweeps", response={202: RunOut}, summary="Start a sweep")
def start_sweep(request: Request, plan: Sweep) -> Status[RunOut]:
    return start(request, sweep.KIND, plan, plan.scenario.name)


@router.get("/runs/{id}/parameters", response=dict[str, Any], summary="Read what was submitted")
def read_parameters(request: Request, id: UUID) -> HttpResponse:
    return _stored(_own(request, id), Document.Part.PARAMETERS)


@router.get("/runs/{id}/result", response=_ANY_RESULT, summary="Read the result")
def read_result(request: Request, id: UUID) -> HttpResponse:
    run = _own(request, id)
    runs.check_has_result(run)
    return _stored(run, Document.Part.RESULT)


@router.post("/runs/{id}/cancel", response=RunOut, summary="Cancel it, if it is still under way")
def cancel_run(request: Request, id: UUID) -> RunOut:
    runs.cancel(_own(request, id).pk)
    return run_out(request, _own(request, id))


@router.post("/runs/{id}/repeat", response={202: RunOut}, summary="Run it again, as a new run")
def repeat_run(request: Request, id: UUID) -> Status[RunOut]:
    return Status(202, run_out(request, runs.repeat(request.auth, _own(request, id))))


def _own(request: Request, id: UUID) -> Run:
    return get_object_or_404(Run, request.auth.owns(), uid=id)


def _stored(run: Run, part: Document.Part) -> HttpResponse:
    return HttpResponse(runs.document(run, part), content_type="application/json")
