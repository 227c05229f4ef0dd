"""What the event loop writes down as it goes: totals, samples of the work done, and a chart.

The chart is a flat list with a row for each step. A row has `ROW_START` numbers about the whole
server, and then `BAND_WIDTH` numbers for each band. `timeline.py` makes a `Timeline` of the rows.
"""

from server_sim.engine import memory
from server_sim.engine.records import CLASSIC, TOLERANCE, Lane, Machine

# When the step ends, the cores lost to swapping, and 1 if more memory was in use than exists.
ROW_START = 3
# Cores, memory before and after, and work left before and after.
BAND_WIDTH = 5


def add_to_band(
    m: Machine, lane: Lane, speed: float, work: float, before: float, after: float
) -> None:
    """`before` and `after` are the lane's memory."""
    band = m.bands[lane.band]
    band.cores += lane.cores * speed
    band.work_done += work
    band.memory_before += before
    band.memory_after += after


def add_row(m: Machine, start: float, end: float, lost_cores: float, used_memory: float) -> None:
    """Ends a step of the chart. One that is too short for the clock to show gets no row."""
    state, chart, at = m.state, m.chart, m.state.chart_length
    chart[at], chart[at + 1] = end, lost_cores
    chart[at + 2] = 1.0 if memory.is_over(state, used_memory) else 0.0
    at += ROW_START
    # The classic scheduler reads memory after a tick's work.
    is_one_tick = state.scheduler == CLASSIC and end - start == 1
    for index in range(len(m.bands)):
        band = m.bands[index]
        chart[at] = band.cores
        chart[at + 1] = band.memory_after if is_one_tick else band.memory_before
        chart[at + 2] = band.memory_after
        chart[at + 3] = band.work_left
        chart[at + 4] = band.work_left = max(band.work_left - band.work_done, 0.0)
        band.cores = band.memory_before = band.memory_after = band.work_done = 0.0
        at += BAND_WIDTH
    if end > start:
        state.chart_length = at


def chart_is_full(m: Machine) -> bool:
    return len(m.chart) > 0 and m.state.chart_length == len(m.chart)


def count_cores(m: Machine, given: float, wanted: float, ticks: float, effort: float) -> None:
    """Call it before the clock moves on by `ticks`."""
    state = m.state
    while (
        state.sample_count < len(m.sample_times)
        and m.sample_times[state.sample_count] <= state.now + ticks
    ):
        elapsed = m.sample_times[state.sample_count] - state.now
        m.work_done_by[state.sample_count] = state.work_done + given * elapsed
        state.sample_count += 1
    state.work_done += given * effort
    if state.cores - given > TOLERANCE:
        unmet = min(state.cores, wanted + state.asked_by_waiting) - given
        state.idle_while_wanted += max(0.0, unmet) * ticks


def count_memory(m: Machine, used: float, ticks: float) -> None:
    # Memory only grows within a step, and filling up is an event, so the end tells all.
    m.state.peak_memory = max(m.state.peak_memory, used)
    if memory.is_over(m.state, used):
        m.state.ticks_over_memory += ticks
