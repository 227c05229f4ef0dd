"""Real job logs: reading them, replaying them under policies, and choosing one.

The names listed here are public.
"""

from server_sim.io.tables.options import ReadOptions
from server_sim.traces.advice.follow_up import FollowUp, follow_up, split_log
from server_sim.traces.advice.ranking import LogAdvice, advise
from server_sim.traces.advice.request import AdviceRequest
from server_sim.traces.calibration import Calibration, calibrate

# A name that is not in `__all__` is for the labs, and is not public.
from server_sim.traces.deploy.recipe import FILE_NAMES as FILE_NAMES
from server_sim.traces.deploy.recipe import scripts_for as scripts_for
from server_sim.traces.example_log import sample_log
from server_sim.traces.log import Log
from server_sim.traces.readers import open_log as open_log
from server_sim.traces.readers import read_log
from server_sim.traces.readers.jobs import MAX_JOB_SECONDS as MAX_JOB_SECONDS
from server_sim.traces.replaying.simulation import Replay, replay
from server_sim.traces.setup import Setup, read_scontrol
from server_sim.traces.usage import Usage, usage_of

# Earlier names, which keep working.
Question = AdviceRequest
Reading = ReadOptions

__all__ = [
    "AdviceRequest",
    "Calibration",
    "FollowUp",
    "Log",
    "LogAdvice",
    "Question",
    "ReadOptions",
    "Reading",
    "Replay",
    "Setup",
    "Usage",
    "advise",
    "calibrate",
    "follow_up",
    "read_log",
    "read_scontrol",
    "replay",
    "sample_log",
    "split_log",
    "usage_of",
]
