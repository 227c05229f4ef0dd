"""Real job logs: reading them, replaying them under policies, and choosing one.

The names listed here are public.
"""

from server_sim.traces.advice import LogAdvice, advise
from server_sim.traces.calibration import Calibration, calibrate
from server_sim.traces.log import Log
from server_sim.traces.question import Question
from server_sim.traces.reading import read_log
from server_sim.traces.reading.options import Reading
from server_sim.traces.replaying import Replay, replay
from server_sim.traces.sample import sample_log
from server_sim.traces.usage import Usage, usage_of

__all__ = [
    "Calibration",
    "Log",
    "LogAdvice",
    "Question",
    "Reading",
    "Replay",
    "Usage",
    "advise",
    "calibrate",
    "read_log",
    "replay",
    "sample_log",
    "usage_of",
]
