import math
import random

import pytest

from server_sim.play.choices import Role
from server_sim.play.rounds import menu
from server_sim.play.scoring import points
from server_sim.play.trials import Situation, Trials
from server_sim.theory import ObservedPlay, fit_logit
from tests.support.rules import reference_rules

RULES = reference_rules()
TRIALS = Trials(RULES)
HEAVY, LIGHT = (menu(RULES, frozenset(), role) for role in (Role.A, Role.B))


def simulated_play(precision, count):
    """Written out by hand, so that it shares no arithmetic with the fit."""

    def scores(a, b, need):
        return points(RULES, TRIALS(Situation(frozenset(), 1, a, b)), need=need, urgency=1)

    def logit(worths):
        weights = [math.exp(precision * each) for each in worths]
        return [each / sum(weights) for each in weights]

    replies = {
        (a, n): logit([scores(a, b, n)[Role.B] for b in LIGHT]) for a in HEAVY for n in (0, 1)
    }
    openings = logit(
        [
            sum(
                p * scores(a, b, n)[Role.A] / 2
                for n in (0, 1)
                for b, p in zip(LIGHT, replies[a, n], strict=True)
            )
            for a in HEAVY
        ]
    )
    rng = random.Random(0)
    for a in rng.choices(HEAVY, openings, k=count):
        need = rng.random() < 0.5
        yield {"need": need, "heavy": a, "light": rng.choices(LIGHT, replies[a, need])[0]}


def fitted(rounds):
    return fit_logit(ObservedPlay.parse({"rules": RULES, "rounds": list(rounds)})).estimates


@pytest.mark.parametrize("precision", [0.2, 1, 3])
def test_the_fit_recovers_lambda_from_simulated_play(precision):
    estimate = fitted(simulated_play(precision, 3000))["all"]
    assert estimate.precision == pytest.approx(precision, rel=0.1)
    assert estimate.low <= precision <= estimate.high
    assert estimate.decisions == 6000


def test_random_and_flawless_play_are_the_two_ends():
    assert fitted(simulated_play(0, 300))["all"].low == 0
    flawless = fitted(each | {"decided": ["A"]} for each in simulated_play(50, 50))
    assert (flawless["A"].high, flawless["A"].share_best, "B" in flawless) == (None, 1, False)
