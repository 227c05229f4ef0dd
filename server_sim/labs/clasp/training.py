"""Learning the speeds, and then tuning the controller."""

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.clasp import learning
from server_sim.labs.clasp.dynamics import arrivals_at
from server_sim.labs.clasp.model import PRICES, Model, SpeedPolicy, Target, TrainingSteps
from server_sim.labs.clasp.optimum import least_power
from server_sim.labs.clasp.rollouts import roll_out
from server_sim.labs.outcome import Curve, Outcome, Seed, Watch, seeded_rng, unwatched
from server_sim.schema import Schema

WATCHED_LOADS, WATCHED_STEPS = (1.5, 2.5, 3.5), 100_000
SHARE_OF_LEARNING = 0.8


class Training(Schema):
    """The settings for training CLASP.

    Attributes:
        seed: The seed of the random draws.
        target: The share of the jobs that may be dropped.
        steps: The steps of Q-learning.
    """

    seed: Seed = 0
    target: Target = 0.05
    steps: TrainingSteps = 40_000_000


class Trained(Outcome):
    """Its figures are from the seeds that were used to tune it."""

    target: float
    model: Model | None = None


def train(training: Training | None = None, watch: Watch = unwatched) -> Trained:
    """Learns the speeds by Q-learning, and then tunes the price controller.

    Args:
        training: The settings.
        watch: Called with the fraction done, and a function for the outcome so far or None.

    Returns:
        The `model`, and its learning curves.
    """
    training = training or Training()
    target, seed = training.target, training.seed
    watched = [
        arrivals_at([load], WATCHED_STEPS, seeded_rng("select", seed, 1)) for load in WATCHED_LOADS
    ]
    least = np.array([least_power(load, target) or np.nan for load in WATCHED_LOADS])
    rates, wastes = list[Floats](), list[Floats]()

    def so_far() -> Trained:
        steps = np.arange(1, len(rates) + 1) * training.steps / learning.LESSONS
        curves = [
            Curve.of(figure, str(load), steps, own)
            for figure, values in (("violation_rate", rates), ("over_optimum", wastes))
            for load, own in zip(WATCHED_LOADS, np.transpose(values), strict=True)
        ]
        return Trained(target=target, curves=curves)

    for speeds in learning.learned_speeds(PRICES, target, training.steps, seed):
        policy = SpeedPolicy(speeds, learning.UNTUNED)
        rolled_out = roll_out(policy, target, watched)
        rates.append(rolled_out.rate_of_each)
        wastes.append(rolled_out.power[:, 0] / least - 1)
        watch(SHARE_OF_LEARNING * len(rates) / learning.LESSONS, so_far)

    def progress(fraction: float) -> None:
        watch(SHARE_OF_LEARNING + (1 - SHARE_OF_LEARNING) * fraction, so_far)

    policy = learning.tuned(policy, learning.PID, target, seed, progress)
    rolled_out = roll_out(policy, target, watched)
    results = [
        {"method": "clasp", "setting": load, "violation_rate": rate, "power": power}
        | {"over_optimum": power / best - 1 if (best := least_power(load, target)) else None}
        for load, rate, power in zip(
            WATCHED_LOADS, rolled_out.rate_of_each, rolled_out.power[:, 0], strict=True
        )
    ]
    model = Model.of(policy, target, training.steps)
    return Trained(target=target, results=results, curves=so_far().curves, model=model)
