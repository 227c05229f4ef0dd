"""CLASP: the least power that keeps a promise, by a learner whose price a controller sets.

The names listed here are public, and so is `environment.SpeedEnv`.
"""

from server_sim.i18n import phrase as _
from server_sim.labs.clasp import controller_report, report
from server_sim.labs.clasp.controllers import ControllerComparison, compare_controllers
from server_sim.labs.clasp.evaluation import MEASURES, Evaluated, Evaluation, evaluate
from server_sim.labs.clasp.model import Model
from server_sim.labs.clasp.optimum import least_power
from server_sim.labs.clasp.training import Trained, Training, train
from server_sim.labs.lab import Action, Lab, Source
from server_sim.labs.outcome import Outcome
from server_sim.labs.shipped_files import shipped_folder
from server_sim.schema import About

_ARRIVALS = About(
    _("Your own arrivals"),
    _("Optional. A job log, or a table with a row and a time for each request."),
)

LAB: Lab = Lab(
    name="clasp",
    title="CLASP",
    question=_("How slow can the server run and keep its promise?"),
    summary=_(
        "A slower server uses less power, and drops more jobs. CLASP learns the best speeds for "
        "every price of a dropped job, and a controller moves the price until the promise is just "
        "kept."
    ),
    source=Source(
        "Adaptive constrained reinforcement learning for energy-aware scheduling under "
        "changing load"
    ),
    model=Model,
    measures=MEASURES,
    folder=shipped_folder("clasp"),
    showcase=report.showcase,
    playground=lambda: LAB.shipped_model.for_a_browser(),
    all_actions=(
        Action(
            "train",
            _("Train"),
            _("Learn the speeds from nothing, and tune the controller."),
            Training,
            Trained,
            train,
            report.of_training,
            gives_a_model=True,
        ),
        Action(
            "evaluate",
            _("Evaluate"),
            _("Compare a model with the baselines and the optimum, on fresh seeds."),
            Evaluation,
            Evaluated,
            evaluate,
            report.of_evaluation,
            takes_a_model=True,
            files={"input": _ARRIVALS},
            takes_a_job_log=True,
        ),
        Action(
            "controllers",
            _("Compare controllers"),
            _("See whether PID beats plain dual ascent under noise, delay or fast changes."),
            ControllerComparison,
            Outcome,
            compare_controllers,
            controller_report.of_controllers,
            takes_a_model=True,
        ),
    ),
)

__all__ = [
    "LAB",
    "ControllerComparison",
    "Evaluation",
    "Model",
    "Training",
    "compare_controllers",
    "evaluate",
    "least_power",
    "train",
]
