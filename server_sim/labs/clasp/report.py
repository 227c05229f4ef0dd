"""CLASP's outcomes in words, tables and charts."""

from dataclasses import replace
from functools import partial

from server_sim.i18n import Phrase, joined, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.labs.clasp.baselines import FIXED, WEIGHTS
from server_sim.labs.clasp.controller_report import of_controllers
from server_sim.labs.clasp.evaluation import JUMPING_ROLLOUTS, LOADS, Evaluated
from server_sim.labs.clasp.training import Trained
from server_sim.labs.lab import Lab
from server_sim.labs.outcome import Curve
from server_sim.labs.reporting import (
    FROM_AN_EARLIER_RELEASE,
    Chart,
    Method,
    ReferenceLine,
    Section,
    Words,
    amount,
    compared,
    give_or_take,
    methods_in,
    promise_line,
    series_of,
    share,
    who_won,
)

_COLOURS = ("series-2", "A", "series-1", "series-3", "B", "series-0")
METHODS = {
    "clasp": Method(_("CLASP"), "LA"),
    "optimum": Method(_("The exact optimum"), "ink", "dot"),
    "dual_ascent": Method(_("Plain dual ascent"), "series-0", "dash"),
    "clasp_uncapped": Method(_("CLASP, with no cap on the price"), dash="dot"),
    "dual_ascent_uncapped": Method(_("Plain dual ascent, with no cap")),
    "no_pid": Method(_("No controller"), "A"),
    "no_price_in_state": Method(_("No price in the state"), "B"),
    "run_fastest": Method(_("Always full speed"), "series-7", "dash"),
    **{
        f"{FIXED}{weight:g}": Method(_("Fixed price %(price)s", price=numeral(weight)), colour)
        for weight, colour in zip(WEIGHTS, _COLOURS, strict=True)
    },
}
_LOAD, _STEP, _DROPPED, _POWER = _("Load (jobs a step)"), _("Step"), _("Dropped (%%)"), _("Power")
_change = partial(share, sign="+")


def of_training(trained: Trained) -> list[Section]:
    def at_load(load: str) -> Method:
        colour = {"1.5": "B", "2.5": "LA"}.get(load, "A")
        return Method(_("Load %(load)s", load=numeral(float(load))), colour)

    def chart(figure: str, title: Phrase, unit: Phrase, *marks: ReferenceLine) -> Chart:
        series = series_of(trained.curves_of(figure), at_load, 100)
        return Chart(figure, title, _("Steps learned from"), unit, series, marks)

    rows = [
        [
            amount(r["setting"], 1),
            share(r["violation_rate"]),
            amount(r["power"], 3),
            _change(r["over_optimum"]),
        ]
        for r in trained.rows()
    ]
    charts = [
        chart("over_optimum", _("Power over the optimum"), _("Per cent")),
        chart("violation_rate", _("Dropped jobs"), _DROPPED, promise_line(trained.target)),
    ]
    told = _(
        "The controller keeps the promise almost from the start. What is learned is to keep it "
        "cheaply."
    )
    headings = [_LOAD, _("Dropped"), _POWER, _("Over the optimum")]
    learning = Section("learning", _("Learning"), [told], headings, rows, charts)
    wastes = [row["over_optimum"] for row in trained.rows() if row["over_optimum"] is not None]
    if not wastes:
        return [learning]
    verdict = _(
        "The exact optimum is the one to beat. At its worst load, this model’s power differs from "
        "it by %(change)s. Evaluate the model to compare it with the baselines on fresh arrivals.",
        change=_change(max(wastes)),
    )
    return [who_won(verdict), learning]


def of_evaluation(found: Evaluated) -> list[Section]:
    sections = [_against_the_optimum(found), _drift(found), _ablations(found), _jumps(found)]
    return [_verdict(found), *sections, *([_trace(found)] if found.trace else [])]


def showcase(lab: Lab) -> list[Section]:
    *sections, real = of_evaluation(lab.shipped_outcome("evaluation"))
    credit = _(
        "An hour of requests to a language model, from the Azure Public Dataset (CC BY 4.0)."
    )
    *_verdict, study = of_controllers(lab.shipped_outcome("controllers"))
    return [*sections, study, replace(real, notes=[*real.notes, credit])]


def _verdict(found: Evaluated) -> Section:
    def power_against(method: str) -> Phrase:
        # The rows hold the other's power over CLASP's, less 1.
        row = found.row(method, "all")
        ends = {"": "", "_low": "_high", "_high": "_low"}
        ratio = {f"ratio{own}": 1 / (1 + row[f"over_clasp{other}"]) for own, other in ends.items()}
        return compared(_("CLASP’s mean power"), METHODS[method].title, ratio, "ratio")

    sentences = [power_against("dual_ascent")]
    if cheapest := _cheapest_that_keeps_the_promise(found):
        which = _("That is the cheapest fixed price that keeps the promise at every load.")
        sentences.insert(0, joined(power_against(cheapest), which))
    if not found.rows(method="clasp_uncapped"):
        return who_won(*sentences, notes=[FROM_AN_EARLIER_RELEASE])
    pid, plain = (found.row(each, "jumps")["recovery_steps"] for each in ("clasp", "dual_ascent"))
    if pid and plain:
        recovery = _(
            "After a jump of the load, CLASP is back near its promise in %(pid)s steps, and plain "
            "dual ascent in %(plain)s.",
            pid=numeral(pid, 0),
            plain=numeral(plain, 0),
        )
        sentences.append(recovery)
    return who_won(*sentences)


def _cheapest_that_keeps_the_promise(found: Evaluated) -> str | None:
    fixed = (method for method in METHODS if method.startswith(FIXED))
    keeping = (m for m in fixed if found.row(m, "all")["worst_violation_rate"] <= found.target)
    return next(keeping, None)


def _by_load(found: Evaluated, key: str, methods: list[str]) -> list[Chart]:
    def curves(measure: str, methods: list[str]) -> list[Curve]:
        rows = {m: {r["setting"]: r[measure] for r in found.rows(method=m)} for m in methods}
        return [
            Curve(figure=key, method=method, x=list(LOADS), y=[own.get(load) for load in LOADS])
            for method, own in rows.items()
        ]

    rates = series_of(curves("violation_rate", methods), METHODS.__getitem__, 100)
    powers = series_of(curves("power", [*methods, "optimum"]), METHODS.__getitem__)
    return [
        Chart(
            f"{key}_rate",
            _("Dropped jobs"),
            _LOAD,
            _DROPPED,
            rates,
            [promise_line(found.target)],
            True,
        ),
        Chart(f"{key}_power", _POWER, _LOAD, _("Share of full power"), powers, (), True),
    ]


def _against_the_optimum(found: Evaluated) -> Section:
    least = {row["setting"]: row["power"] for row in found.rows(method="optimum")}
    rows = [
        [
            amount(load, 1),
            give_or_take(
                row := found.row("clasp", load), "violation_rate", partial(share, digits=2)
            ),
            amount(row["power"], 4),
            amount(least.get(load), 4),
            give_or_take(row, "over_optimum", _change),
        ]
        for load in LOADS
    ]
    own, fastest = (found.row(method, "all") for method in ("clasp", "run_fastest"))
    told = _(
        "One policy serves every load. It drops %(worst)s of the jobs at the worst of them, on "
        "%(share)s of the power of full speed.",
        worst=percent(own["worst_violation_rate"], 1),
        share=percent(own["power"] / fastest["power"]),
    )
    note = _(
        "Means of %(seeds)s fresh seeds of %(steps)s steps, with 95%% intervals. The optimum is a "
        "linear programme’s; a dash means that no policy can keep the promise.",
        seeds=found.seeds,
        steps=numeral(found.steps),
    )
    headings = [_("Load"), _("Dropped"), _POWER, _("Optimum"), _("Over it")]
    return Section("optimum", _("CLASP beside the optimum"), [told], headings, rows, notes=[note])


def _overall(found: Evaluated, methods: list[str]) -> list[list[Phrase | str]]:
    return [
        [
            METHODS[method].title,
            share((row := found.row(method, "all"))["worst_violation_rate"]),
            amount(row["power"], 3),
            give_or_take(row, "over_clasp", _change) if method != "clasp" else "",
        ]
        for method in methods
    ]


_OVERALL = ("", _("Dropped at the worst load"), _("Mean power"), _("Against CLASP"))


def _drift(found: Evaluated) -> Section:
    weights = [method for method in METHODS if method.startswith(FIXED)]
    told = [
        _(
            "A fixed price of a dropped job is right for one load at most. Below it power is "
            "wasted, and above it the promise is broken."
        )
    ]
    rows = _overall(found, ["clasp", *weights, "run_fastest"])
    charts = _by_load(found, "drift", ["clasp", "fixed_0.1", "fixed_0.25", "fixed_0.6"])
    return Section("drift", _("A fixed price drifts"), told, _OVERALL, rows, charts)


def _ablations(found: Evaluated) -> Section:
    methods = ["clasp", "no_pid", "no_price_in_state"]
    told = _(
        "With no controller, the price stays at its usual level. With no price in the state, the "
        "controller moves a price that the policy cannot see."
    )
    rows, charts = _overall(found, [*methods, "dual_ascent"]), _by_load(found, "parts", methods)
    return Section("ablations", _("With a part taken out"), [told], _OVERALL, rows, charts)


def _over_time(found: Evaluated, setting: str) -> list[Chart]:
    def chart(name: str, title: Phrase, unit: Phrase, *marks: ReferenceLine) -> Chart:
        curves = found.curves_of(key := f"{setting}_{name}")
        series = series_of(curves, METHODS.__getitem__, 100 if marks else 1)
        return Chart(key, title, _STEP, unit, series, marks, highest=3 if name == "price" else None)

    return [
        chart("load", _("Load"), _("Jobs a step")),
        chart("rate", _("Dropped jobs"), _DROPPED, promise_line(found.target)),
        chart("price", _("Price of a dropped job"), _("Price")),
        chart("power", _POWER, _("Share of full power")),
    ]


def _jumps(found: Evaluated) -> Section:
    told = _(
        "The load jumps four times, once to more than the server can take. Without a cap, the "
        "price keeps rising during that overload. It is then slow to come down, whichever "
        "controller sets it."
    )
    if not found.rows(method="clasp_uncapped"):
        told = _("In this run, only CLASP had a cap on its price. Plain dual ascent had none.")
    rows = [
        [
            METHODS[row["method"]].title,
            amount(row["recovery_steps"]) if row["recovery_steps"] else _("Not always"),
            amount(row["power"], 3),
        ]
        for row in found.rows(setting="jumps")
    ]
    note = _(
        "Means of %(count)s runs. It has recovered when it is within a fifth of the promise.",
        count=JUMPING_ROLLOUTS,
    )
    other_measure = _(
        "Recovery ends at the first good stretch, so it does not show whether a controller then "
        "wavers. “Does PID help?” measures the error all through each run."
    )
    headings: list[Words] = ["", _("Steps to recover"), _("Mean power")]
    return Section(
        "jumps",
        _("When the load jumps"),
        [told],
        headings,
        rows,
        _over_time(found, "jumps"),
        [note, other_measure],
    )


def _trace(found: Evaluated) -> Section:
    trace = found.trace
    assert trace is not None
    told = _(
        "%(arrivals)s requests, in steps of %(seconds)s s. The model has only ever seen Poisson "
        "arrivals.",
        arrivals=numeral(trace.arrivals),
        seconds=numeral(trace.seconds_in_a_step),
    )
    notes = []
    if trace.too_many:
        notes.append(
            _(
                "Left out, since their step had 12 already: %(count)s.",
                count=numeral(trace.too_many),
            )
        )
    if trace.unreadable:
        notes.append(_("Rows that could not be used: %(count)s.", count=numeral(trace.unreadable)))
    own = found.rows(setting="trace")
    rows = [
        [METHODS[method].title, share(row["violation_rate"]), amount(row["power"], 3)]
        for method, row in zip(methods_in(own), own, strict=True)
    ]
    headings: list[Words] = ["", _("Dropped"), _("Mean power")]
    return Section(
        "trace", _("On real arrivals"), [told], headings, rows, _over_time(found, "trace"), notes
    )
