"""A trained or untrained agent at work. It needs no library beyond NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.scoring.learning import networks
from server_sim.labs.scoring.learning.episode import TRIALS, Episode, ObservationSettings
from server_sim.labs.scoring.learning.networks import Layers
from server_sim.labs.scoring.simulation.problem import Problem
from server_sim.parallel import parallel_map


class Agent(NamedTuple):
    layers: Layers
    view: ObservationSettings
    is_recurrent: bool = False


class Rollouts(NamedTuple):
    """The arrays are by trial and episode. The `actions` are those before tanh."""

    episodes: list[Episode]
    obs: Floats
    actions: Floats
    rewards: Floats

    @property
    def gain(self) -> float:
        return float(np.mean([each.gain for each in self.episodes]))


def roll_out(
    agent: Agent, problems: Sequence[Problem], rng: np.random.Generator, trials: int = TRIALS
) -> Rollouts:
    episodes, steps = [Episode(each, agent.view) for each in problems], []
    hidden = np.zeros((len(problems), networks.HIDDEN_SIZE))
    for _trial in range(trials):
        obs = np.array([each.seen() for each in episodes])
        if agent.is_recurrent:
            outputs, hidden = networks.gru(np, agent.layers, obs, hidden)
        else:
            outputs = networks.mlp(np, agent.layers, obs)
        mean, log_std = networks.mean_and_log_std(np, outputs)
        actions = mean + np.exp(log_std) * rng.standard_normal(mean.shape)
        rewards = parallel_map(
            lambda pair: pair[0].step(pair[1]), zip(episodes, np.tanh(actions), strict=True)
        )
        steps.append((obs, actions, rewards))
    return Rollouts(episodes, *map(np.array, zip(*steps, strict=True)))
