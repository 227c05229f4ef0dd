"""Imitate SRPT-cap, then improve on it by policy gradients. The seed decides every step."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from server_sim.i18n import phrase as _
from server_sim.labs.adam import Adam
from server_sim.labs.decima.learning import gradients
from server_sim.labs.decima.model import Model
from server_sim.labs.decima.network.layers import Weights, glorot_init
from server_sim.labs.decima.rollouts import LearnedScheduler, Scheduler, WorkloadSource, roll_out
from server_sim.labs.decima.simulation.cluster import Cluster, completion_times
from server_sim.labs.decima.simulation.heuristics import SRPT_CAP, Heuristic
from server_sim.labs.decima.workloads.jobs import BATCH_JOBS, STREAM_GAP
from server_sim.labs.lab import Checkpoints
from server_sim.labs.outcome import Curve, Outcome, Seed, Watch, seeded_rng, unwatched
from server_sim.parallel import parallel_map
from server_sim.schema import About, Keyword, Number, Schema, WholeNumber

TEACHERS = {"batch": Heuristic(SRPT_CAP, 32.0, True), "stream": Heuristic(SRPT_CAP, 32.0, False)}
JOBS_TO_DRAW_FROM = 4000
BATCH_SIZES, STREAM_JOBS, STREAM_GAPS = (12, 23), 30, (14.0, 30.0)
# In a batch, what is done now still tells on the last job, so a later cost fades more slowly.
BATCH_DISCOUNT = 0.25
IMITATION_RATE = 0.005
MAX_LOOKS = 50
# What a step of imitation takes, beside one of reinforcement.
IMITATION_EFFORT = 0.15


class Training(Schema):
    """The settings for training Decima.

    Attributes:
        seed: The seed of the random draws.
        imitation_steps: The steps in which it imitates a heuristic.
        iterations: The policy-gradient steps after that.
        rollouts: The rollouts of one batch, and of one stream, in each step.
        learning_rate: Adam's learning rate.
        discount: How fast a later cost fades, per second.
        entropy: The coefficient of the entropy bonus.
        baseline: "input" compares a rollout with others on the same workload, and "time" with
            those on other workloads.
    """

    seed: Seed = 0
    imitation_steps: Annotated[
        WholeNumber, Field(ge=0, le=10_000), About(_("Steps of imitation"))
    ] = 400
    iterations: Annotated[
        WholeNumber,
        Field(ge=1, le=20_000),
        About(
            _("Steps of reinforcement"), _("About five a second. The shipped model had thousands.")
        ),
    ] = 200
    rollouts: Annotated[
        WholeNumber,
        Field(ge=2, le=16),
        About(_("Rollouts"), _("In each step, of one batch and of one stream.")),
    ] = 6
    learning_rate: Annotated[Number, Field(gt=0, le=0.1), About(_("Learning rate"))] = 0.0007
    discount: Annotated[
        Number,
        Field(ge=0, le=1),
        About(_("Discount"), _("How fast a later cost fades, each second.")),
    ] = 0.02
    entropy: Annotated[
        Number, Field(ge=0, le=10), About(_("Entropy"), _("The reward for trying other stages."))
    ] = 0.01
    baseline: Annotated[
        Literal["input", "time"],
        Keyword,
        About(
            _("A rollout is compared with others"),
            choices={"input": _("On the same workload"), "time": _("On other workloads")},
        ),
    ] = "input"


class Trained(Outcome):
    """Its figures are from the workloads on which the best step was chosen."""

    model: Model | None = None


class _Standing(BaseModel):
    """All that it takes to go on. A look is a step, and each setting's time over SRPT-cap's."""

    version: Literal[1] = 1
    training: Training
    step: int = 0
    adam: Adam
    warm_start: list[float]
    best: list[float]
    looks: list[tuple[float, float, float]] = []


def train(
    training: Training | None = None,
    watch: Watch = unwatched,
    checkpoints: Checkpoints | None = None,
) -> Trained:
    """Lets a new network imitate a heuristic, and then improves it by policy gradients.

    Args:
        training: The settings.
        watch: Called with the fraction done, and a function for the outcome so far or None.
        checkpoints: An object with `load` and `save`, through which a stopped training goes on.

    Returns:
        The `model`, and its learning curves.
    """
    training = training or Training()
    first = glorot_init(seeded_rng("train", training.seed)).tolist()
    standing = _Standing(training=training, adam=Adam.at(first), warm_start=first, best=first)
    if checkpoints and (saved := checkpoints.load()):
        with suppress(ValidationError):
            earlier = _Standing.model_validate_json(saved)
            standing = earlier if earlier.training == training else standing
    judge, imitated = Validator(training.seed), training.imitation_steps
    between = max(10, -(-training.iterations // MAX_LOOKS))

    while (step := standing.step - imitated) < training.iterations:
        adam = standing.adam
        if step < 0:
            batch, stream = _workloads(
                training.seed, seeded_rng("train", training.seed, 0, standing.step)
            )
            gradient = gradients.imitation_gradient(
                adam.weights, [(batch, TEACHERS["batch"]), (stream, TEACHERS["stream"])]
            )
            adam.climb(gradient, IMITATION_RATE * min(1, -2 * step / imitated))
        else:
            reinforce(adam, training, step)
        standing.step, step = standing.step + 1, step + 1
        if step == 0:
            standing.warm_start = adam.weights.tolist()
            standing.adam = Adam.at(standing.warm_start)
        if (
            step % (between if step > 0 else max(imitated // 4, 1)) == 0
            or step == training.iterations
        ):
            look = (step, *judge.over_srpt_cap(adam.weights))
            if all(sum(look[1:]) < sum(each[1:]) for each in standing.looks):
                standing.best = adam.weights.tolist()
            standing.looks.append(look)
            if checkpoints:
                checkpoints.save(standing.model_dump_json())
        effort = IMITATION_EFFORT * min(standing.step, imitated) + max(step, 0)
        watch(
            effort / (IMITATION_EFFORT * imitated + training.iterations), lambda: _so_far(standing)
        )

    model = Model.of(np.array(standing.best), np.array(standing.warm_start))
    methods = {
        "decima": LearnedScheduler(model.arrays[0]),
        "imitation": LearnedScheduler(model.arrays[1]),
    }
    results = [
        {"method": method, "setting": setting, "mean_jct": judge.mean_jct(setting, scheduler)}
        for setting, teacher in TEACHERS.items()
        for method, scheduler in (methods | {"srpt_cap": teacher}).items()
    ]
    return Trained(results=results, curves=_so_far(standing).curves, model=model)


def reinforce(adam: Adam, training: Training, step: int) -> None:
    rate = training.learning_rate * min(
        1, (step + 1) / 20, 2 * (1.025 - step / training.iterations)
    )
    adam.climb(policy_gradient(adam.weights, training, step), rate)


def policy_gradient(weights: Weights, training: Training, step: int) -> Weights:
    rng = seeded_rng("train", training.seed, 1, step)
    if training.baseline == "input":
        drawn = [_workloads(training.seed, rng)] * training.rollouts
    else:
        drawn = [_workloads(training.seed, rng) for _rollout in range(training.rollouts)]
    groups = list(zip(*drawn, strict=True))
    discounts = (training.discount * BATCH_DISCOUNT, training.discount)
    return gradients.reinforce_gradient(weights, groups, discounts, training.entropy, rng)


class Validator:
    """Workloads that are neither trained nor tested on."""

    def __init__(self, seed: int) -> None:
        rng, source = seeded_rng("select", seed), WorkloadSource()
        self._workloads = {
            "batch": [source.cluster(BATCH_JOBS, 0, rng) for _each in range(20)],
            "stream": [source.cluster(100, STREAM_GAP, rng) for _each in range(8)],
        }
        self._usual = {setting: self.mean_jct(setting, rule) for setting, rule in TEACHERS.items()}

    def mean_jct(self, setting: str, scheduler: Scheduler) -> float:
        ended = parallel_map(lambda each: roll_out(each, scheduler), self._workloads[setting])
        return float(np.mean([completion_times(each).mean() for each in ended]))

    def over_srpt_cap(self, weights: Weights) -> tuple[float, float]:
        batch, stream = (
            self.mean_jct(s, LearnedScheduler(weights)) / usual - 1
            for s, usual in self._usual.items()
        )
        return batch, stream


def _workloads(seed: int, rng: np.random.Generator) -> tuple[Cluster, Cluster]:
    source = _training_jobs(seed)
    batch = source.cluster(int(rng.integers(*BATCH_SIZES)), 0, rng)
    return batch, source.cluster(STREAM_JOBS, rng.uniform(*STREAM_GAPS), rng)


@lru_cache(maxsize=1)
def _training_jobs(seed: int) -> WorkloadSource:
    return WorkloadSource(WorkloadSource().drawn(JOBS_TO_DRAW_FROM, seeded_rng("train", seed, 2)))


def _so_far(standing: _Standing) -> Trained:
    def curves() -> Iterator[Curve]:
        steps, *by_setting = np.transpose(standing.looks)
        for setting, values in zip(TEACHERS, by_setting, strict=True):
            yield Curve.of("learning", setting, steps, values)

    return Trained(curves=list(curves()) if standing.looks else [])
