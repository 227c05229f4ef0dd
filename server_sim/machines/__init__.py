"""A real machine, live: who is on it now, and how many workers to start there.

The names listed here are public.
"""

from server_sim.machines.advice import Choice, WorkerAdvice
from server_sim.machines.sample import Sample
from server_sim.machines.this_machine import advise_workers, sample_machine
from server_sim.machines.users import UserLoad, users_in

__all__ = [
    "Choice",
    "Sample",
    "UserLoad",
    "WorkerAdvice",
    "advise_workers",
    "sample_machine",
    "users_in",
]
