"""A bot is given the previews that a student in its seat would see, and nothing else."""

from collections.abc import Sequence
from statistics import fmean

from server_sim.play.choices import Choice
from server_sim.play.previews import Option


def self_interested(options: Sequence[Option]) -> Choice:
    """The most points on average over the forecasts. A tie goes to the more modest move."""

    def worth(option: Option) -> float:
        return round(fmean(forecast.points for forecast in option.forecasts), 6)

    return max(options, key=worth).choice
