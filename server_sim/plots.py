"""Results as Plotly figures, for notebooks and HTML files. Import it only when it is needed."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from server_sim.engine.timeline import Band, Timeline
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.results import Result

# The colours of the site's pages.
ROLE_COLOURS = {"A": "#b04a00", "B": "#006ba8"}
COLOURS = ("#8f5fbf", "#e69f00", "#56b4e9", "#cc79a7", "#7f8c3a", "#44aa99", "#882255", "#00795a")
GREY, RED = "#777777", "#c62828"
MAX_BARS = 50
PANEL_HEIGHT = 240
# The title and the unit of each of a sweep's measures.
MEASURES = {
    "duration": ("Length of the run", "Ticks"),
    "cost": ("Cost", "Points"),
    "mean_slowdown": ("Mean slowdown", "Times as long as alone"),
    "worst_slowdown": ("Worst slowdown", "Times as long as alone"),
    "jain_index": ("Fairness", "Jain’s index (1 is even)"),
    "utilisation": ("Cores in use", "Share"),
    "idle_while_wanted": ("Cores idle but wanted", "Core-ticks"),
    "peak_memory_gb": ("Peak memory", "GB"),
    "unfinished": ("Jobs that did not finish", "Jobs"),
    "finished_at": ("Finish time of {job}", "Tick"),
    "slowdown": ("Slowdown of {job}", "Times as long as alone"),
}


def of_a_result(result: Result, panels: Sequence[str]) -> go.Figure:
    for name in set(panels) - _PANELS.keys():
        raise InputError.because(_("must be one of %(kinds)s", kinds=", ".join(_PANELS)), name)
    usual = [name for name in _PANELS if name != "memory" or result.peak_memory_gb]
    chosen = [_PANELS[name] for name in panels or usual]
    figure = make_subplots(len(chosen), subplot_titles=[title for title, _y, _draw in chosen])
    timeline = result.chart().timeline
    for row, (_title, y_title, draw) in enumerate(chosen, start=1):
        draw(figure, row, result, timeline)
        figure.update_yaxes(title=y_title, rangemode="tozero", row=row)
        if draw is not _finish_times:
            figure.update_xaxes(title="Tick", range=[0, result.duration or 1], row=row)
    # A job has one entry in the legend, however many panels show it.
    listed = set()
    for trace in figure.data:
        trace.showlegend = bool(trace.legendgroup) and trace.legendgroup not in listed
        listed.add(trace.legendgroup)
    return _styled(figure, height=120 + PANEL_HEIGHT * len(chosen))


def of_a_sweep(
    rows: Sequence[Mapping[str, Any]], parameters: Sequence[str], measure: str, is_logarithmic: bool
) -> go.Figure:
    """A line over the first parameter, for each value of the second. Seeds are averaged."""
    known = dict.fromkeys(
        key for row in rows for key in row if key not in (*parameters, "seed", "error")
    )
    if measure not in known:
        raise InputError.because(_("must be one of %(kinds)s", kinds=", ".join(known)), "measure")
    across, *others = parameters or ["seed"]
    lines: dict[str, dict[Any, list[float | None]]] = {}
    for row in rows:
        name = ", ".join(f"{each} = {row[each]}" for each in others)
        lines.setdefault(name, {}).setdefault(row[across], []).append(row.get(measure))
    figure = go.Figure()
    for (name, points), colour in zip(lines.items(), cycle(COLOURS), strict=False):
        # If one seed has no figure, the mean of the others would flatter the point.
        values = np.array(list(points.values()), float)
        means = np.array([fmean(each) for each in values])
        figure.add_scatter(
            x=[_as_text(each) if isinstance(each, str) else each for each in points],
            y=means,
            error_y={
                "array": values.max(axis=1) - means,
                "arrayminus": means - values.min(axis=1),
                "visible": values.shape[1] > 1,
            },
            mode="lines+markers",
            name=_as_text(name),
            line_color=colour,
        )
    key, _colon, job = measure.partition(":")
    title, unit = (_as_text(each.format(job=job)) for each in MEASURES[key])
    figure.update_layout(title=f"{title}, by {_as_text(across)}")
    figure.update_xaxes(title=_as_text(across), type="log" if is_logarithmic else None)
    return _styled(figure.update_yaxes(title=unit, rangemode="tozero"))


def of_a_scaling_curve(rows: Sequence[Mapping[str, Any]]) -> go.Figure:
    figure = make_subplots(2, shared_xaxes=True, subplot_titles=["Time", "Memory"])
    workers = [row["workers"] for row in rows]
    for place, (key, unit) in enumerate({"ticks": "Ticks", "memory_gb": "GB"}.items(), start=1):
        values = [row[key] for row in rows]
        figure.add_scatter(x=workers, y=values, name=unit, showlegend=False, row=place, col=1)
        figure.update_yaxes(title=unit, rangemode="tozero", row=place)
    return _styled(figure.update_xaxes(title="Workers", row=2), height=2 * PANEL_HEIGHT)


def _allocation(figure: go.Figure, row: int, result: Result, timeline: Timeline) -> None:
    for band, style in _bands(timeline):
        _add_steps(figure, row, timeline, band.cores, band.cores, stackgroup="cores", **style)
    if any(lost := timeline.cores_lost_to_swap):
        style = _style("Lost to swapping", RED)
        _add_steps(figure, row, timeline, lost, lost, stackgroup="cores", **style)
    _add_limit(figure, row, timeline.cores, "The server’s cores")


def _remaining_work(figure: go.Figure, row: int, result: Result, timeline: Timeline) -> None:
    extra = result.chart().extra_servers
    for own in (timeline, *extra):
        for band, style in _bands(own, is_on_demand=own is not timeline):
            _add_steps(figure, row, own, band.work_left_from, band.work_left_to, **style)


def _finish_times(figure: go.Figure, row: int, result: Result, timeline: Timeline) -> None:
    if len(result.actors) > MAX_BARS:
        finished = sorted(
            each.finished_at for each in result.actors if each.finished_at is not None
        )
        figure.add_scatter(y=finished, x0=1, name="Finished at", line_color=GREY, row=row, col=1)
        figure.update_xaxes(title=f"Jobs finished, of {len(result.actors):,}", row=row)
        return
    colours = {band.name: style["line_color"] for band, style in _bands(timeline)}
    figure.add_bar(
        x=[_as_text(each.name) for each in result.actors],
        y=[each.finished_at or 0 for each in result.actors],
        text=[
            "not finished" if each.finished_at is None else f"{each.finished_at:,.5g}"
            for each in result.actors
        ],
        hovertemplate="%{text}<extra></extra>",
        marker_color=[colours.get(each.name, GREY) for each in result.actors],
        cliponaxis=False,
        row=row,
        col=1,
    )
    figure.update_xaxes(type="category", row=row)


def _memory(figure: go.Figure, row: int, result: Result, timeline: Timeline) -> None:
    for band, style in _bands(timeline):
        ends = band.memory_from_gb, band.memory_to_gb
        _add_steps(figure, row, timeline, *ends, stackgroup="memory", **style)
    if timeline.memory_gb:
        _add_limit(figure, row, timeline.memory_gb, "The server’s memory")
    if result.over_memory:
        top = result.peak_memory_gb
        corners = [
            corner
            for start, end in result.over_memory
            for corner in ((start, 0), (start, top), (end, top), (end, 0), (None, None))
        ]
        x, y = zip(*corners, strict=True)
        outline = {"mode": "lines", "line_dash": "dot"}
        figure.add_scatter(x=x, y=y, **outline, **_style("Over the memory", RED), row=row, col=1)


def _cost(figure: go.Figure, row: int, result: Result, timeline: Timeline) -> None:
    ticks, costs = ([point[at] for point in result.cost_so_far] for at in range(2))
    figure.add_scatter(x=ticks, y=costs, mode="lines", name="Cost", line_color=GREY, row=row, col=1)


_PANELS: dict[str, tuple[str, str, Callable[[go.Figure, int, Result, Timeline], None]]] = {
    "allocation": ("Who has the cores", "Cores", _allocation),
    "remaining_work": ("Work left", "Core-ticks", _remaining_work),
    "finish_times": ("When each job finishes", "Tick", _finish_times),
    "memory": ("Memory", "GB", _memory),
    "cost": ("Cost so far", "Cost", _cost),
}


def _bands(timeline: Timeline, *, is_on_demand: bool = False) -> list[tuple[Band, dict[str, Any]]]:
    unused, spare, styled = dict(ROLE_COLOURS), cycle(COLOURS), []
    for band in timeline.bands:
        colour = unused.pop(band.role or band.name or "", None) or next(spare)
        if band.name is None:
            styled.append((band, _style("The other jobs", GREY)))
        else:
            styled.append((band, _style(band.name + ", on demand" * is_on_demand, colour)))
    return styled


def _style(name: str, colour: str) -> dict[str, Any]:
    return {"name": _as_text(name), "legendgroup": _as_text(name), "line_color": colour}


def _add_steps(
    figure: go.Figure,
    row: int,
    timeline: Timeline,
    starts: Sequence[float],
    ends: Sequence[float],
    **style: Any,
) -> None:
    """Each step is a straight line from its start to its end, and may jump to the next."""
    x = np.column_stack([timeline.edges[:-1], timeline.edges[1:]]).ravel()
    y = np.column_stack([starts, ends]).ravel()
    # In a stack, the outline of a job with no cores would be drawn along the job below it.
    width = 0 if "stackgroup" in style else 2
    figure.add_scatter(x=x, y=y, mode="lines", line_width=width, row=row, col=1, **style)


def _add_limit(figure: go.Figure, row: int, limit: float, name: str) -> None:
    line = {"line_dash": "dash", "line_color": GREY, "opacity": 1}
    figure.add_hline(limit, annotation_text=name, row=row, col=1, **line)


def _as_text(text: str) -> str:
    """Plotly reads some HTML in its labels, and a job's name is only a name."""
    return escape(text, quote=False)


def _styled(figure: go.Figure, height: int = 420) -> go.Figure:
    return figure.update_layout(template="plotly_white", height=height, margin={"t": 50, "r": 20})
