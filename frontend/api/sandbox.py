"""What the editors ask for as one types. It is small enough to need no run, and not public."""

from typing import Any

from ninja import Router

from frontend.api.auth import Request
from frontend.api.errors import problems_out
from frontend.presenters.lessons import briefing
from frontend.presenters.schema_forms import MAX_JOBS
from frontend.slow_requests import PREVIEWS, run_in_pool
from games.experiments.run_kinds import simulation
from server_sim import InputError, Scenario, simulate
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson
from server_sim.policies.sets import PolicySet, cautions
from server_sim.scaling import Scaling, scaling_curve, workers_that_fit

router = Router()


@router.post("/previews/scenario", include_in_schema=False)
def preview_scenario(request: Request, scenario: Scenario) -> dict[str, Any]:
    if len(scenario.actors) > MAX_JOBS:
        raise InputError.because(_("must have at most %(limit)s entries", limit=MAX_JOBS), "actors")
    display = run_in_pool(PREVIEWS, _display, scenario)
    return {"display": display, "cautions": problems_out(scenario.cautions())}


@router.post("/previews/policies", include_in_schema=False)
def preview_policies(request: Request, given: PolicySet) -> dict[str, Any]:
    return {"cautions": problems_out(cautions(given.policies))}


@router.post("/previews/lesson", include_in_schema=False)
def preview_lesson(request: Request, lesson: Lesson) -> dict[str, Any]:
    return {"briefing": briefing(lesson.check_size()), "minutes": lesson.minutes()}


@router.post("/previews/scaling", include_in_schema=False)
def preview_scaling(request: Request, given: Scaling) -> dict[str, Any]:
    return {
        "points": run_in_pool(
            PREVIEWS,
            scaling_curve,
            given.server,
            given.actor,
            max(given.most_workers, given.actor.workers),
        ),
        "workers": given.actor.workers,
        "cores": given.server.cores,
        "memory_gb": given.server.memory_gb,
        "workers_that_fit": workers_that_fit(given.server, given.actor),
    }


def _display(scenario: Scenario) -> object:
    return simulation.display(scenario, simulate(scenario))
