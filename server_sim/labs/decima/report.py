"""Decima's outcomes in words, tables and charts."""

from dataclasses import replace
from functools import partial

from server_sim.i18n import Phrase, joined, numeral
from server_sim.i18n import phrase as _
from server_sim.labs.decima.evaluation import SETTINGS, TIMES_AS_FAST, Evaluated
from server_sim.labs.decima.load_sweep import GAPS
from server_sim.labs.decima.simulation.safety_net import SafetyNet
from server_sim.labs.decima.workloads.jobs import PEAK_GAP, STREAM_GAP
from server_sim.labs.lab import Lab
from server_sim.labs.outcome import Curve, Outcome, Row
from server_sim.labs.reporting import (
    Chart,
    Method,
    ReferenceLine,
    Section,
    Words,
    amount,
    change_in,
    compared,
    give_or_take,
    methods_in,
    series_of,
    share,
    who_won,
)

METHODS = {
    "decima": Method(_("Decima"), "LA"),
    "imitation": Method(_("Imitation alone")),
    "srpt_cap": Method(_("SRPT-cap")),
    "tuned_srpt_cap": Method(_("SRPT-cap, tuned"), "B"),
    "tuned_fair": Method(_("Fair, tuned"), "A"),
    "fair": Method(_("Fair, strict")),
    "fair_sticky": Method(_("Fair, sticky")),
    "naive": Method(_("Fair, by work")),
    "sjf_cp": Method(_("Shortest job first")),
    "fifo": Method(_("First in, first out")),
    "untrained": Method(_("Untrained"), "A"),
    "untrained_with_net": Method(_("Untrained, with the net"), "B"),
    "decima_with_net": Method(_("Decima, with the safety net"), "series-0"),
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
        "step is kept. The table has the mean completion time in seconds."
    )
    settings = [each for each in SETTINGS if trained.rows(setting=each)]
    rows = [
        [METHODS[method].title, *(amount(trained.row(method, s)["mean_jct"], 1) for s in settings)]
        for method in methods_in(trained.results)
    ]
    headings, chart = _HEADINGS[: 1 + len(settings)], _learning(trained, "learning")
    learning = Section("learning", _("Learning"), [told], headings, rows, [chart])
    if not trained.results:
        return [learning]
    batch, stream = (
        _change(trained.row("decima", s)["mean_jct"] / trained.row("srpt_cap", s)["mean_jct"] - 1)
        for s in ("batch", "stream")
    )
    verdict = _(
        "Against SRPT-cap, the rule that it first imitated, this model changes the mean completion "
        "time by %(batch)s on batches and by %(stream)s on streams. These workloads also chose "
        "the model, which flatters it. Evaluate the model for a fair test.",
        batch=batch,
        stream=stream,
    )
    return [who_won(verdict), learning]


def of_ablation(found: Outcome) -> list[Section]:
    told = _(
        "A rollout is judged against others. If they ran other workloads, the luck of the arrivals "
        "drowns what the decisions did."
    )
    own = found.rows()[0]["gradient_variance"] if found.results else 1
    rows = [
        [
            METHODS[row["method"]].title,
            _("×%(number)s", number=amount(row["gradient_variance"] / own)),
            give_or_take(row, "gain", _change),
        ]
        for row in found.rows()
    ]
    headings: list[Words] = ["", _("Variance of the gradient"), _("Time saved")]
    title, chart = _("The input-dependent baseline"), _learning(found, "ablation")
    section = Section("ablation", title, [told], headings, rows, [chart])
    if len(found.results) < 2:
        return [section]
    same, other = found.rows()
    verdict = _(
        "Judged on the same workload, training saves %(same)s of the time, and judged on other "
        "workloads %(other)s. The gradient’s variance is then %(times)s times as large.",
        same=give_or_take(same, "gain", _change),
        other=give_or_take(other, "gain", _change),
        times=numeral(other["gradient_variance"] / own, 1),
    )
    return [who_won(verdict), section]


def of_evaluation(found: Evaluated) -> list[Section]:
    if not found.rows(setting="overload"):
        return [_means(found)] if found.results else []
    sections = [_means(found), _gains(found), *_busiest(found), _timelines(found)]
    return [_verdict(found), *sections, _slowest(found), _safety(found)]


def of_a_sweep(found: Outcome) -> list[Section]:
    own = found.rows(method="decima")
    rates = [60 / row["setting"] for row in own]

    def chart(measure: str, title: Phrase) -> Chart:
        curves = [
            Curve.of(measure, method, rates, [row[measure] for row in found.rows(method=method)])
            for method in ("decima", "tuned_srpt_cap", "tuned_fair")
        ]
        series = series_of(curves, METHODS.__getitem__)
        return Chart(f"load_{measure}", title, per_minute, _("Seconds"), series, has_points=True)

    per_minute = _("Jobs a minute")
    measures = ("over_tuned_fair", "over_tuned_srpt_cap", "longest_over_tuned_fair")
    rows = [
        [amount(rate, 1), *(change_in(row, each) for each in measures)]
        for rate, row in zip(rates, own, strict=True)
    ]
    headings = [
        per_minute,
        _("Mean, against tuned fair"),
        _("Mean, against tuned SRPT-cap"),
        _("Longest job, against tuned fair"),
    ]
    told = _(
        "Streams of 200 jobs, from a quiet cluster to one that cannot keep up. The baselines are "
        "tuned anew at each load. The table has Decima’s time against theirs, with paired 95%% "
        "intervals."
    )
    charts = [
        chart("mean_jct", _("Mean completion time")),
        chart("longest_jct", _("The longest job")),
    ]
    section = Section("loads", _("At each load"), [told], headings, rows, charts if own else ())
    if len(own) < len(GAPS):
        return [section]
    verdict = _(
        "Of %(loads)s loads, Decima is clearly quicker than tuned SRPT-cap at %(wins)s, and "
        "clearly slower at %(losses)s.",
        loads=len(own),
        wins=sum(row["over_tuned_srpt_cap_high"] < 1 for row in own),
        losses=sum(row["over_tuned_srpt_cap_low"] > 1 for row in own),
    )
    return [who_won(verdict), section]


def showcase(lab: Lab) -> list[Section]:
    verdict, means, gains, busiest, timelines, slowest, safety = of_evaluation(
        lab.shipped_outcome("evaluation")
    )
    real = lab.shipped_outcome("tpch")
    told = _(
        "Measured TPC-H queries, from Mao and others’ Decima simulator. The model was trained on "
        "generated jobs, but the generator was fitted to these queries. So this is no test of "
        "jobs that are new to it."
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
    loads = of_a_sweep(lab.shipped_outcome("sweep"))[-1]
    learning = of_training(lab.shipped_outcome("training"))[-1]
    ablation = of_ablation(lab.shipped_outcome("ablation"))[-1]
    comparison = [verdict, timelines, means, gains, loads, busiest, slowest]
    return [*comparison, *on_real_jobs, learning, ablation, safety]


def _verdict(found: Evaluated) -> Section:
    def against_both(subject: Phrase, setting: str) -> Phrase:
        row = found.row("decima", setting)
        fair = compared(subject, METHODS["tuned_fair"].title, row, "over_tuned_fair")
        srpt = compared(
            _("Decima’s time"), METHODS["tuned_srpt_cap"].title, row, "over_tuned_srpt_cap"
        )
        return joined(fair, srpt)

    sentences = [
        against_both(_("On batches, Decima’s mean completion time"), "batch"),
        against_both(_("At the peak, Decima’s mean completion time"), "peak"),
    ]
    if (ratio := "longest_over_tuned_fair") in (peak := found.row("decima", "peak")):
        subject = _("At the peak, the time of its longest job")
        sentences.append(compared(subject, METHODS["tuned_fair"].title, peak, ratio))
    note = _(
        "Fair gives each job a share of the executors. SRPT-cap serves the job with the least "
        "work left first, up to a cap."
    )
    return who_won(*sentences, notes=[note])


def _busiest(found: Evaluated) -> list[Section]:
    own = [found.row("decima", setting) for setting in ("stream", "peak")]
    if "busiest_jct" not in own[0]:
        return []
    rows = [
        [METHODS[other].title, *(change_in(row, f"busiest_over_{other}") for row in own)]
        for other in ("fair_sticky", "tuned_fair", "tuned_srpt_cap")
    ]
    told = _(
        "The paper finds Decima up to twice as quick in periods of high load, which is a change "
        "of −50%%. Here is Decima’s time against each baseline, for the tenth of the jobs that "
        "arrive to the most work."
    )
    return [Section("busiest", _("When it is busiest"), [told], ["", *_HEADINGS[2:]], rows)]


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
        ),
        _(
            "SRPT-cap has fixed settings, and the tuned one has the best of 20. Where the fixed "
            "ones are the best, the two are the same."
        ),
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
