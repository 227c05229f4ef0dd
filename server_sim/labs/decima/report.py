"""Decima's outcomes in words, tables and charts."""

from dataclasses import replace
from functools import partial

from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.labs.decima.evaluation import PEAK_GAP, SETTINGS, TIMES_AS_FAST, Evaluated
from server_sim.labs.decima.simulation.safety_net import SafetyNet
from server_sim.labs.decima.workloads.jobs import STREAM_GAP
from server_sim.labs.lab import Lab
from server_sim.labs.outcome import Outcome, Row
from server_sim.labs.reporting import (
    Chart,
    Method,
    ReferenceLine,
    Section,
    Words,
    amount,
    change_in,
    give_or_take,
    methods_in,
    series_of,
    share,
)

METHODS = {
    "decima": Method(_("Decima"), "LA"),
    "imitation": Method(_("Imitation alone")),
    "srpt_cap": Method(_("SRPT-cap")),
    "tuned_srpt_cap": Method(_("SRPT-cap, tuned")),
    "tuned_fair": Method(_("Fair, tuned")),
    "fair": Method(_("Fair, strict")),
    "fair_sticky": Method(_("Fair, sticky")),
    "naive": Method(_("Fair, by work")),
    "sjf_cp": Method(_("Shortest job first")),
    "fifo": Method(_("First in, first out")),
    "untrained": Method(_("Untrained"), "A"),
    "untrained_with_net": Method(_("Untrained, with the net"), "B"),
    "decima_with_net": Method(_("Decima, with the net"), "series-0"),
    "fallback": Method(_("The fallback alone"), "ink", "dot"),
    "input_baseline": Method(_("On the same workload"), "LA"),
    "time_baseline": Method(_("On other workloads"), "A"),
    "batch": Method(_("Batch"), "B"),
    "stream": Method(_("Stream"), "A"),
    "peak": Method(_("Peak")),
}
_HEADINGS: list[Words] = ["", *(METHODS[setting].title for setting in SETTINGS)]
_change = partial(share, sign="+")


def of_training(trained: Outcome) -> list[Section]:
    told = _(
        "Before step 0 it imitates SRPT-cap. After that it learns from what happens, and the best "
        "step is kept."
    )
    rows = [
        [
            METHODS[method].title,
            *(amount(trained.row(method, s)["mean_jct"], 1) for s in ("batch", "stream")),
        ]
        for method in methods_in(trained.results)
    ]
    return [
        Section(
            "learning", _("Learning"), [told], _HEADINGS[:3], rows, [_learning(trained, "learning")]
        )
    ]


def of_ablation(found: Outcome) -> list[Section]:
    told = _(
        "A rollout is judged against others. If they ran other workloads, the luck of the arrivals "
        "drowns what the decisions did."
    )
    own = found.results[0]["gradient_variance"] if found.results else 1
    rows = [
        [
            METHODS[row["method"]].title,
            _("×%(number)s", number=amount(row["gradient_variance"] / own)),
            give_or_take(row, "gain", _change),
        ]
        for row in found.rows()
    ]
    headings: list[Words] = ["", _("Variance of the gradient"), _("Time saved")]
    return [
        Section(
            "ablation",
            _("The input-dependent baseline"),
            [told],
            headings,
            rows,
            [_learning(found, "ablation")],
        )
    ]


def of_evaluation(found: Evaluated) -> list[Section]:
    if not found.rows(setting="overload"):
        return [_means(found)] if found.results else []
    return [_means(found), _gains(found), _timelines(found), _slowest(found), _safety(found)]


def showcase(lab: Lab) -> list[Section]:
    means, gains, timelines, slowest, safety = of_evaluation(lab.shipped_outcome("evaluation"))
    real = lab.shipped_outcome("tpch")
    told = _(
        "Measured TPC-H queries, from Mao and others’ Decima simulator. The model has only ever "
        "seen generated jobs."
    )
    on_real_jobs = [
        replace(
            _means(real),
            key="real",
            title=_("On real jobs: %(log)s", log="TPC-H"),
            paragraphs=[told],
            notes=[],
        ),
        replace(_gains(real), key="real-gains", title=_("Decima’s lead on them"), paragraphs=[]),
    ]
    learning, ablation = (
        of_training(lab.shipped_outcome("training")),
        of_ablation(lab.shipped_outcome("ablation")),
    )
    return [timelines, means, gains, slowest, *on_real_jobs, *learning, *ablation, safety]


def _learning(found: Outcome, figure: str) -> Chart:
    series = series_of(found.curves_of(figure), METHODS.__getitem__, 100)
    marks = [ReferenceLine(METHODS["srpt_cap"].title, 0)]
    return Chart(
        figure,
        _("Completion time, over SRPT-cap’s"),
        _("Steps of reinforcement"),
        _("Per cent"),
        series,
        marks,
        highest=20,
    )


def _by_setting(found: Evaluated, *measures: str) -> list[list[Words]]:
    def cell(rows: list[Row]) -> Words:
        if not rows:
            return "…"
        first, *others = (rows[0][each] for each in measures)
        if others:
            return _("%(usual)s (%(longest)s)", usual=amount(first), longest=amount(others[0]))
        return amount(first, 1 if first < 1000 else 0)

    return [
        [METHODS[method].title, *(cell(found.rows(method=method, setting=s)) for s in SETTINGS)]
        for method in methods_in(found.rows(setting="batch"))
    ]


def _means(found: Evaluated) -> Section:
    told = _(
        "Seconds from a job’s arrival to its end, on 50 executors. A batch is 20 jobs at once. A "
        "stream is 200 that come %(gap)s s apart on average, and at the peak %(peak)s s.",
        gap=numeral(found.mean_gap, 2),
        peak=numeral(found.mean_gap * PEAK_GAP / STREAM_GAP, 2),
    )
    notes = [
        _(
            "%(batches)s batches and %(streams)s streams of each kind. Baselines are tuned on "
            "others.",
            batches=found.batches,
            streams=found.streams,
        )
    ]
    if found.jobs_in_file:
        notes.append(
            _(
                "They are drawn from the jobs in the file: %(count)s.",
                count=numeral(found.jobs_in_file),
            )
        )
    return Section(
        "means",
        _("Mean completion time"),
        [told],
        _HEADINGS,
        _by_setting(found, "mean_jct"),
        notes=notes,
    )


def _gains(found: Evaluated) -> Section:
    others = ("fair_sticky", "tuned_fair", "srpt_cap", "tuned_srpt_cap", "imitation")
    rows = [
        [
            METHODS[other].title,
            *(change_in(found.row("decima", setting), f"over_{other}") for setting in SETTINGS),
        ]
        for other in others
    ]
    told = _(
        "Its time against each, with paired 95%% intervals. The last row is what reinforcement "
        "adds."
    )
    return Section("gains", _("Decima’s lead"), [told], _HEADINGS, rows)


def _slowest(found: Evaluated) -> Section:
    told = _(
        "The 95th percentile in seconds, and in brackets the longest. Putting small jobs first "
        "makes the large ones wait."
    )
    return Section(
        "slowest",
        _("The slowest jobs"),
        [told],
        _HEADINGS,
        _by_setting(found, "p95_jct", "longest_jct"),
    )


def _timelines(found: Evaluated) -> Section:
    drawing = {
        "kind": "timelines",
        "graphs": [graph.model_dump() for graph in found.graphs],
        "timelines": [
            {**each.model_dump(), "name": METHODS[each.method].title} for each in found.timelines
        ],
    }
    told = _(
        "Each row is an executor, and each colour a job. A gap is an executor that moves or "
        "waits, and a dashed line a job’s end."
    )
    return Section("timelines", _("One batch, two schedulers"), [told], drawing=drawing)


def _safety(found: Evaluated) -> Section:
    def chart(setting: str, title: Phrase) -> Chart:
        return Chart(
            setting,
            title,
            _("Seconds"),
            _("Jobs present"),
            series_of(found.curves_of(setting), METHODS.__getitem__),
        )

    told = _(
        "SRPT-cap takes over when more than %(jobs)s jobs are present or one is old, and lets go "
        "at "
        "half of that. No scheduler can stop an overload from piling up, but the pile stays near "
        "the fallback’s.",
        jobs=numeral(SafetyNet().most_jobs),
    )
    titles = {
        "untrained": _("At the peak"),
        "overload": _("A burst, %(times)s times as fast", times=TIMES_AS_FAST),
    }
    rows = [
        [
            METHODS[method].title,
            *(
                amount(next((r["most_jobs"] for r in found.rows(method=method, setting=s)), None))
                for s in titles
            ),
        ]
        for method in methods_in(found.rows(setting="overload"))
    ]
    charts = [chart(*each) for each in titles.items()]
    return Section(
        "safety",
        _("The safety net"),
        [told],
        [_("Most jobs present"), *titles.values()],
        rows,
        charts,
    )
