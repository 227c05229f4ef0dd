"""Better time requests for a log's jobs, for the advice on a batch queue."""

from importlib.util import find_spec

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.labs.acela.data.readers import MAX_IN_A_HISTORY, tasks_of
from server_sim.labs.acela.predictor.model_selection import MIN_TASKS, Candidate, Fitting
from server_sim.traces import Log

LEARNED_FROM = 0.25
PROMISE = 0.95


def predicted_requests(log: Log) -> Floats:
    """Predicts how long a log's jobs need, each from jobs that had ended before it came.

    Args:
        log: The jobs, from `read_log`.

    Returns:
        The seconds for each job to ask for, meant to be enough for 95% of them. It is NaN for the
        first quarter, which is learned from, and where the job's own request is no longer.

    Raises:
        InputError: If the log is too short or too long, or if LightGBM is not installed.
    """
    if not find_spec("lightgbm"):
        raise InputError.because(_("it needs LightGBM, from the extra “labs”"))
    history, until = tasks_of(log), int(LEARNED_FROM * len(log.user))
    if len(history) > MAX_IN_A_HISTORY:
        raise InputError.because(_("Acela takes %(most)s jobs at most", most=MAX_IN_A_HISTORY))
    if np.count_nonzero(history.finished_at < history.time[until]) < MIN_TASKS / 2:
        raise InputError.because(_("the log is too short to learn from"))
    later = Fitting(history, until).calibrated(Candidate("quantile", PROMISE), PROMISE)
    predicted = np.concatenate([np.full(until, np.nan), later])
    return np.where(predicted < history.requested, predicted, np.nan)
