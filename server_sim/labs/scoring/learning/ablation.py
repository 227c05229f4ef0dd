"""SAC without each of the paper's three ideas."""

from typing import Annotated

import numpy as np
from pydantic import Field

from server_sim.i18n import phrase as _
from server_sim.labs.outcome import (
    Curve,
    Outcome,
    Seed,
    Watch,
    seeded_rng,
    unwatched,
    with_interval,
    with_ratio,
)
from server_sim.labs.scoring.learning.agents import roll_out
from server_sim.labs.scoring.learning.episode import STACKED, UNSTACKED, ObservationSettings
from server_sim.labs.scoring.learning.training import (
    Episodes,
    best_round,
    problems,
    source_of_problems,
)
from server_sim.labs.scoring.simulation.generator import SETTINGS
from server_sim.progress import part
from server_sim.schema import About, Schema, WholeNumber

VIEWS = {
    "sac": STACKED,
    "absolute_reward": ObservationSettings(rewards_improvement=False),
    "no_stacking": UNSTACKED,
    "detailed": ObservationSettings(is_coarse=False),
}


class Ablation(Schema):
    """The settings for training SAC without each of the paper's three ideas.

    Attributes:
        seed: The seed of the random draws.
        episodes: The episodes in each training.
        seeds: How many trainings to average over.
    """

    seed: Seed = 0
    episodes: Episodes = 400
    seeds: Annotated[WholeNumber, Field(ge=1, le=10), About(_("Seeds to average"))] = 1


def ablate(ablation: Ablation | None = None, watch: Watch = unwatched) -> Outcome:
    """Measures what the reward, the stacked frames and the coarse description each do for SAC.

    Args:
        ablation: The settings.
        watch: Called with the fraction done, and a function for the outcome so far or None.

    Returns:
        Each variant's figures. Intervals are over the seeds, each with its own training and test.
    """
    from server_sim.labs.scoring.learning import sac

    asked, found = ablation or Ablation(), Outcome()
    count = int(np.clip(asked.episodes // 20, 4, 150))
    shares: dict[tuple[str, str], list[float]] = {
        (method, s): [] for method in VIEWS for s in SETTINGS
    }
    seeds, trainings = range(asked.seed, asked.seed + asked.seeds), len(VIEWS) * asked.seeds

    def progress(fraction: float) -> None:
        watch(fraction, lambda: found)

    for place, (method, view) in enumerate(VIEWS.items()):
        curves = []
        for done, seed in enumerate(seeds, place * asked.seeds):
            judged_on = problems(seeded_rng("select", seed), "seen", max(count // 4, 2))
            rounds = sac.learn(
                source_of_problems(seeded_rng("train", seed, 3)),
                asked.episodes,
                seeded_rng("train", seed, 4),
                view,
            )
            curves.append(Curve(figure="ablation", method=method, x=[], y=[]))
            agent = best_round(
                rounds,
                asked.episodes,
                judged_on,
                curves[-1],
                part(progress, done / trainings, (done + 1) / trainings),
            )
            for at, setting in enumerate(SETTINGS):
                rng = seeded_rng("test", seed, at, 1)
                shares[method, setting].append(
                    1 - roll_out(agent, problems(rng, setting, count), rng).gain
                )
        found.curves.append(
            Curve.of(
                "ablation",
                method,
                curves[0].x,
                np.mean(np.array([each.y for each in curves], float), axis=0),
            )
        )
        for setting in SETTINGS:
            own = shares[method, setting]
            found.results.append(
                {
                    "method": method,
                    "setting": setting,
                    **with_interval("over_fixed", own),
                    **with_ratio("over_sac", own, shares["sac", setting]),
                }
            )
    return found
