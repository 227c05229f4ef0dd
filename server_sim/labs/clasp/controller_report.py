"""The comparison of PID with plain dual ascent, in words, a table and charts."""

from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.labs.clasp.controllers import CANDIDATES, CONDITIONS, EXTRA_POWER_ALLOWED, WINDOW
from server_sim.labs.outcome import Curve, Outcome
from server_sim.labs.reporting import (
    Chart,
    Method,
    Section,
    Words,
    amount,
    change_in,
    compared,
    series_of,
    who_won,
)

_METHODS = {
    "clasp": Method(_("PID"), "LA"),
    "dual_ascent": Method(_("Plain dual ascent"), "series-0"),
    "chosen": Method(_("The chosen gains"), "ink"),
}
_TITLES = {
    "plain": _(
        "The load jumps every %(steps)s steps", steps=numeral(CONDITIONS["plain"].steps_at_a_load)
    ),
    "noise": _("Noise: one step in %(count)s is measured", count=CONDITIONS["noise"].sampling),
    "delay": _("Delay: drops are known %(steps)s steps late", steps=CONDITIONS["delay"].delay),
    "fast": _("The load jumps every %(steps)s steps", steps=CONDITIONS["fast"].steps_at_a_load),
}
_SUBJECTS = {
    "plain": _("With slow changes of load, PID’s error"),
    "noise": _("With noise, PID’s error"),
    "delay": _("With delay, PID’s error"),
    "fast": _("With fast changes of load, PID’s error"),
}
_RATIO = "error_over_dual_ascent"
# Gains with more than this many times the chosen ones' error would flatten a chart.
_WORST_SHOWN = 2


def of_controllers(found: Outcome) -> list[Section]:
    done = [name for name in CONDITIONS if found.rows(setting=name)]
    told = _(
        "CLASP sets its price with a PID controller. Plain dual ascent only adds up the error, "
        "which is PID without the P and the D. The error here is how far the share of dropped "
        "jobs strays from the promise, in percentage points, over %(steps)s steps at a time.",
        steps=WINDOW,
    )
    if len(done) < len(CONDITIONS):
        return [_section(found, done, [told])]
    other = _METHODS["dual_ascent"].title
    sentences = (compared(_SUBJECTS[n], other, found.row("clasp", n), _RATIO) for n in done)
    return [who_won(*sentences), _section(found, done, [_answer(found), told])]


def _answer(found: Outcome) -> Phrase:
    rows = found.rows(method="clasp")
    gains = [1 - row[_RATIO] for row in rows if row[f"{_RATIO}_high"] < 1]
    if not gains:
        return _("No. PID’s error is not clearly lower in any of the conditions.")
    return _(
        "PID’s error is clearly lower in %(wins)s of the %(count)s conditions, by at most "
        "%(most)s.",
        wins=len(gains),
        count=len(rows),
        most=percent(max(gains), 1),
    )


def _section(found: Outcome, conditions: list[str], paragraphs: list[Phrase]) -> Section:
    headings: list[Words] = [
        "",
        _("PID’s error"),
        _("Dual ascent’s error"),
        _("Change in error"),
        _("Change in power"),
    ]
    rows = [
        [
            _TITLES[name],
            *(amount(100 * found.row(each, name)["tracking_error"], 2) for each in CANDIDATES),
            change_in(found.row("clasp", name), _RATIO),
            change_in(found.row("clasp", name), "power_over_dual_ascent"),
        ]
        for name in conditions
    ]
    method = _(
        "Both have the same cap on the price. In each condition, both get the best of %(count)s "
        "sets of gains that use at most %(extra)s more power than the optimum. The table is from "
        "fresh runs, with paired 95%% intervals.",
        count=len(CANDIDATES["clasp"]),
        extra=percent(EXTRA_POWER_ALLOWED),
    )
    reading = _(
        "The charts show what other gains would give, but for the very worst. Below 0, a "
        "controller uses less power than the optimum, which it can do only by breaking the promise."
    )
    charts = [_chart(found, name) for name in conditions]
    title = _("Does PID help?")
    return Section("controllers", title, paragraphs, headings, rows, charts, [method, reading])


def _chart(found: Outcome, condition: str) -> Chart:
    lines = {
        curve.method: [(x, y) for x, y in zip(curve.x, curve.y, strict=True) if y is not None]
        for curve in found.curves_of(condition)
        if curve.x
    }
    # The error falls along a line, so the last point that is allowed was chosen.
    most_power = 100 * EXTRA_POWER_ALLOWED
    chosen = [max((p for p in own if p[0] <= most_power), default=own[0]) for own in lines.values()]
    most_error = _WORST_SHOWN * max((error for _power, error in chosen), default=0)
    shown = {method: [p for p in own if p[1] <= most_error] for method, own in lines.items()}
    curves = [
        Curve.of(condition, method, [x for x, _y in own], [y for _x, y in own])
        for method, own in (shown | {"chosen": chosen}).items()
    ]
    axes = _("Power over the optimum (%%)"), _("Error (percentage points)")
    series = series_of(curves, _METHODS.__getitem__, 100)
    return Chart(condition, _TITLES[condition], *axes, series, has_points=True)
