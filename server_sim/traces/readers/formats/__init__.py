"""Logs that are no tables. Each format is known by its signature, and has a reader of its own."""

from collections.abc import Sequence

from server_sim.traces.readers.formats import atop, grid_engine, jobcomp, lsf, pbs, pidstat
from server_sim.traces.readers.formats.base import KnownFormat

_FORMATS = [each.FORMAT for each in (pbs, grid_engine, lsf, jobcomp, pidstat, atop)]


def format_of(first_lines: Sequence[str]) -> KnownFormat | None:
    starts = [line.lstrip()[:2000] for line in first_lines]
    return next((each for each in _FORMATS if any(map(each.signature.match, starts))), None)
