"""Acela's outcomes in words, tables and charts."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.labs.acela.data.readers import ReadSummary
from server_sim.labs.acela.fleet_report import LONG_ENOUGH, MEAN_ERROR, METHODS, on_the_fleet
from server_sim.labs.acela.planning import Planned, Task
from server_sim.labs.acela.predictor.model_selection import MIN_TASKS
from server_sim.labs.acela.training import Choice, Studied
from server_sim.labs.lab import Lab
from server_sim.labs.reporting import (
    Chart,
    ReferenceLine,
    Section,
    Words,
    amount,
    compared,
    give_or_take,
    promise_line,
    series_of,
    share,
    who_won,
)

MAX_TASKS_SHOWN = 200
_QUANTILE = _("Quantile")


def of_a_study(found: Studied) -> list[Section]:
    sections = [_collected(found.collected)] if found.collected else []
    if found.rows(setting="fleet"):
        return [*on_the_fleet(found), _candidates(found)]
    if found.results:
        sections = [_verdict(found), on_a_history(found, _("How well it predicts")), *sections]
    elif found.collected and not (found.curves or found.is_reused):
        told = _(
            "It takes %(least)s tasks, spread over time, to learn anything. Until then each task "
            "is "
            "allowed its requested time, or a worst case of its kind.",
            least=MIN_TASKS,
        )
        sections.insert(0, Section("too-little", _("Too little to learn from"), [told]))
    return sections + [_candidates(found)] * bool(found.curves)


def showcase(lab: Lab) -> list[Section]:
    credit = _("The log is from the Parallel Workloads Archive.")
    logs = []
    for name, title in (("kth", "KTH SP2"), ("curie", "CEA Curie")):
        told = on_a_history(lab.shipped_outcome(name), _("On real jobs: %(log)s", log=title))
        logs.append(replace(told, key=name, notes=[*told.notes, credit]))
    return [*of_a_study(lab.shipped_outcome("evaluation")), *logs]


def of_a_plan(found: Studied) -> list[Section]:
    """While it trains, there is no plan yet."""
    planned = [_plan(found)] if isinstance(found, Planned) and found.plan else []
    return planned + of_a_study(found)


def on_a_history(found: Studied, title: Words) -> Section:
    own, has_requests = found.row("acela_calibrated", "test"), bool(found.rows(method="requested"))
    told = _(
        "On the last %(count)s tasks, which it had not seen, the calibrated prediction was long "
        "enough for %(share)s. The promise is %(slo)s.",
        count=numeral(found.tested_on),
        share=percent(own["opr"], 1),
        slo=percent(found.slo, 1),
    )
    rows = [
        [
            METHODS[row["method"]].title,
            give_or_take(row, "opr", share),
            amount(row["mae"]),
            give_or_take(row, "mae_change", partial(share, digits=0, sign="+")),
        ]
        for row in found.rows(setting="test")
    ]
    against = _("Against the requests") if has_requests else _("Against the worst case")
    note = _(
        "The history is split by time: three fifths to train, one to choose, and one to test. "
        "Intervals are 95%%, over ten stretches of the test."
    )
    if found.is_reused:
        note = _(
            "The saved model’s trees were not trained again. They were calibrated on the tasks "
            "before each one, and tested on the history’s last fifth. Intervals are 95%%."
        )
    return Section(
        "tested", title, [told], ["", LONG_ENOUGH, MEAN_ERROR, against], rows, notes=[note]
    )


def _verdict(found: Studied) -> Section:
    own = found.row("acela_calibrated", "test")
    other = "requested" if found.rows(method="requested") else "worst_case"
    ratio = {f"ratio{end}": 1 + own[f"mae_change{end}"] for end in ("", "_low", "_high")}
    promise = _(
        "Acela’s calibrated predictions were long enough for %(own)s of the tasks, and "
        "“%(method)s” for %(other)s.",
        own=percent(own["opr"], 1),
        method=METHODS[other].title,
        other=percent(found.row(other, "test")["opr"], 1),
    )
    return who_won(promise, compared(_("Acela’s mean error"), METHODS[other].title, ratio, "ratio"))


def _candidates(found: Studied) -> Section:
    def chart(key: str, title: Phrase, unit: Phrase, *marks: ReferenceLine) -> Chart:
        series = series_of(found.curves_of(key), METHODS.__getitem__, 100 if marks else 1)
        return Chart(key, title, _QUANTILE, unit, series, marks, has_points=True)

    promise = promise_line(found.slo)
    charts = [
        chart("validation_opr", LONG_ENOUGH, _("Per cent"), promise),
        chart("validation_mae", _("Mean error"), _("Seconds")),
    ]
    chosen = [
        _choice(m, found.chosen[m]) for m in ("acela", "acela_calibrated") if m in found.chosen
    ]
    told = _(
        "The promise is that %(share)s of the predictions are long enough. Of the candidates that "
        "keep it, the one with the least error is chosen.",
        share=percent(found.slo, 1),
    )
    return Section("candidates", _("The candidates"), [told], charts=charts, notes=chosen)


def _choice(method: str, choice: Choice) -> Phrase:
    if choice.loss is None:
        return _("%(method)s: the request itself, scaled.", method=METHODS[method].title)
    return _(
        "%(method)s: quantile %(quantile)s. %(trim)s.",
        method=METHODS[method].title,
        quantile=numeral(choice.quantile),
        trim=METHODS[f"trim_{choice.trim:g}"].title,
    )


def _collected(collected: ReadSummary) -> Section:
    told = _(
        "%(count)s tasks are used. Predictions rest on how the latest went, and on: %(columns)s.",
        count=numeral(collected.used),
        columns=", ".join(collected.features) or "–",
    )
    left_out = [each.told for each in collected.left_out]
    return Section("collected", _("What was understood"), [told, *left_out, *collected.notes])


def _plan(found: Planned) -> Section:
    def minutes(seconds: float, to_the_safe_side: Callable[[float], int]) -> Words:
        return amount(to_the_safe_side(seconds / 6) / 10, 1)

    def cells(task: Task) -> list[Words]:
        start = _("Does not fit") if task.starts_at is None else minutes(task.starts_at, math.floor)
        allowed = minutes(task.seconds, math.ceil)
        marked = (
            allowed if task.basis == "model" else _("%(minutes)s (worst case)", minutes=allowed)
        )
        return [" · ".join(filter(None, (task.server, task.task, task.kind))), start, marked]

    told = [
        _(
            "%(fit)s of %(all)s tasks fit in a window of %(minutes)s minutes. Servers: "
            "%(servers)s.",
            fit=numeral(sum(task.starts_at is not None for task in found.plan)),
            all=numeral(len(found.plan)),
            minutes=numeral(found.window_minutes),
            servers=numeral(len({task.server for task in found.plan})),
        )
    ]
    if found.is_reused:
        told.append(
            _("A saved model was used, with a promise of %(share)s.", share=percent(found.slo, 1))
        )
    for column, count in Counter(task.unseen for task in found.plan if task.unseen).items():
        cause = _(
            "Tasks that get a worst case, since the history has too little like their "
            "“%(column)s”: %(count)s.",
            column=column,
            count=numeral(count),
        )
        told.append(cause)
    if found.plan[0].basis == "too_little_data":
        told.append(_("The history is too short to learn from, so every task gets a worst case."))
    notes = [
        _("These are the first %(count)s. The downloads have them all.", count=MAX_TASKS_SHOWN)
    ]
    headings = [_("Task"), _("Starts by (minutes)"), _("Allow (minutes)")]
    rows = list(map(cells, found.plan[:MAX_TASKS_SHOWN]))
    notes *= len(found.plan) > len(rows)
    downloads = ["plan.csv", "predictions.csv"]
    return Section("plan", _("The plan"), told, headings, rows, (), notes, downloads)
