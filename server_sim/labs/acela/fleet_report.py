"""The comparison on the generated fleet, in words, tables and charts."""

from dataclasses import replace

from server_sim.i18n import Phrase, joined, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.labs.acela.evaluation import BASELINE, SERVERS, WINDOWS
from server_sim.labs.acela.predictor.model_selection import QUANTILES
from server_sim.labs.acela.training import Studied
from server_sim.labs.outcome import Curve, Row
from server_sim.labs.reporting import (
    FROM_AN_EARLIER_RELEASE,
    Chart,
    Method,
    ReferenceLine,
    Section,
    Series,
    Words,
    amount,
    compared,
    give_or_take,
    series_of,
    share,
    who_won,
)

METHODS = {
    "acela_calibrated": Method(_("Acela, calibrated"), "LA"),
    "acela": Method(_("Acela, as published"), "B"),
    "no_trimming": Method(_("With no trimming")),
    "l2": Method(_("Squared loss")),
    "l1": Method(_("Absolute loss")),
    "huber": Method(_("Huber loss")),
    "worst_case": Method(_("Worst case of its kind"), "A", "dash"),
    "table": Method(_("A table of 95th percentiles"), "series-3"),
    "schedule_everything": Method(_("Scheduling everything"), "ink"),
    "requested": Method(_("The time requested")),
    "oracle": Method(_("Knowing every duration")),
    "quantiles": Method(_("Acela’s trees, by quantile"), "B"),
    "tables": Method(_("A table, by quantile"), "series-3"),
    "trim_1": Method(_("All of the history"), "A"),
    "trim_0.999": Method(_("Cut at p99.9"), "B"),
    "trim_0.99": Method(_("Cut at p99"), "LA"),
}
# What the paper reports against its own worst-case planning.
PAPER = {
    "utilisation": (_("Use of the window"), 1.25),
    "scheduled": (_("Scheduled"), 1.33),
    "completed": (_("Completed"), 1.41),
    "cancellation_rate": (_("Share that is cancelled"), 1 / 2.4),
}
LONG_ENOUGH, MEAN_ERROR = _("Long enough"), _("Mean error (s)")
_BY_WINDOW = ("acela", "acela_calibrated", "table", "schedule_everything", BASELINE, "oracle")


def on_the_fleet(found: Studied) -> list[Section]:
    if not found.rows(method="table"):
        verdict = who_won(_use_of_the_window(found), notes=[FROM_AN_EARLIER_RELEASE])
        return [verdict, _beside_the_paper(found), _other_losses(found)]
    return [_verdict(found), _by_window(found), _beside_the_paper(found), _other_losses(found)]


def _verdict(found: Studied) -> Section:
    def best_in(setting: str) -> Phrase:
        rows = [row for row in found.rows(setting=setting) if row["method"] != "oracle"]
        keeping = [row for row in rows if row["completion_rate"] >= found.slo]
        minutes = numeral(WINDOWS[setting] / 60)
        if not keeping:
            return _("In a window of %(minutes)s minutes, no method does.", minutes=minutes)
        best = max(keeping, key=lambda row: row["completed"])
        return _(
            "In a window of %(minutes)s minutes, that is “%(method)s”. It completes %(times)s as "
            "many as worst-case planning, and cancels %(share)s. Acela as published completes "
            "%(own)s as many.",
            minutes=minutes,
            method=_title_of(best["method"]),
            times=give_or_take(best, "completed_ratio", _times),
            share=share(best["cancellation_rate"]),
            own=give_or_take(found.row("acela", setting), "completed_ratio", _times),
        )

    winner = _(
        "The winner completes the most upgrades, while it cancels at most %(share)s of those that "
        "it schedules.",
        share=percent(1 - found.slo, 1),
    )
    own, table = found.row("acela", "window_60"), METHODS["table"].title
    against_the_table = compared(
        _("In 60 minutes, Acela’s number of completed upgrades"), table, own, "completed_over_table"
    )
    if "cancellation_rate_over_table" in own:
        cancelled = compared(
            _("Its share of cancelled ones"), table, own, "cancellation_rate_over_table"
        )
        against_the_table = joined(against_the_table, cancelled)
    note = _(
        "Acela as published aims at something stricter: that %(share)s of its predictions are "
        "long enough. A prediction that is too short seldom cancels an upgrade, since others end "
        "early. The winner is picked on these same nights, which flatters it a little.",
        share=percent(found.slo, 1),
    )
    return who_won(winner, best_in("fleet"), best_in("window_60"), against_the_table, notes=[note])


def _title_of(method: str) -> Phrase:
    kind, _underscore, quantile = method.partition("_")
    if method in METHODS:
        return METHODS[method].title
    if kind == "table":
        return _("A table, at quantile %(quantile)s", quantile=numeral(float(quantile)))
    return _("Acela’s trees, at quantile %(quantile)s", quantile=numeral(float(quantile)))


def _by_window(found: Studied) -> Section:
    def cell(row: Row) -> Words:
        values = {"times": _times(row["completed_ratio"]), "share": share(row["cancellation_rate"])}
        return _("%(times)s (%(share)s)", **values)

    def series(setting: str, name: str, methods: list[str]) -> Series:
        rows = [found.row(method, setting) for method in methods]
        x, y = ([row[key] for row in rows] for key in ("completed", "cancellation_rate"))
        [line] = series_of([Curve.of(setting, name, x, y)], METHODS.__getitem__, 100)
        labels = [_("Quantile %(quantile)s", quantile=numeral(each)) for each in QUANTILES]
        return replace(line, dash=None, labels=labels if len(rows) > 1 else ())

    def chart(setting: str) -> Chart:
        lines = [
            series(setting, "quantiles", [f"quantile_{each:g}" for each in QUANTILES]),
            series(setting, "tables", [f"table_{each:g}" for each in QUANTILES]),
            *(series(setting, each, [each]) for each in ("schedule_everything", BASELINE)),
        ]
        most = ReferenceLine(_("The most that may be cancelled"), 100 * (1 - found.slo))
        axes = _("Upgrades completed in a night"), _("Cancelled (%%)")
        return Chart(setting, titles[setting], *axes, lines, [most], has_points=True)

    titles = {
        setting: _("%(minutes)s minutes", minutes=numeral(seconds / 60))
        for setting, seconds in WINDOWS.items()
    }
    told = _(
        "The same nights are planned with shorter and shorter windows. Further right and further "
        "down is better. Along a line, a lower quantile allows each upgrade less time, so more "
        "fit and more are cancelled. The table looks a duration up by type and hardware alone."
    )
    note = _(
        "Each cell has the completed upgrades against worst-case planning, and in brackets the "
        "share of the scheduled ones that was cancelled."
    )
    rows = [[METHODS[m].title, *(cell(found.row(m, each)) for each in WINDOWS)] for m in _BY_WINDOW]
    headings: list[Words] = [_("Window"), *titles.values()]
    title = _("Where prediction matters")
    return Section("windows", title, [told], headings, rows, list(map(chart, WINDOWS)), [note])


def _times(value: float) -> Words:
    return _("×%(number)s", number=amount(value, 2))


def _use_of_the_window(found: Studied) -> Phrase:
    published = found.row("acela", "fleet")
    return _(
        "Planning for the worst case uses %(before)s of the window. Acela as published uses "
        "%(after)s, and %(share)s of what it schedules is completed.",
        before=percent(found.row(BASELINE, "fleet")["utilisation"]),
        after=percent(published["utilisation"]),
        share=percent(published["completion_rate"], 1),
    )


def _beside_the_paper(found: Studied) -> Section:
    own = [found.row(method, "fleet") for method in ("acela", "acela_calibrated")]
    rows = [
        [title, *(give_or_take(row, f"{name}_ratio", _times) for row in own), _times(paper)]
        for name, (title, paper) in PAPER.items()
    ]
    note = _(
        "%(nights)s fresh nights of %(servers)s generated servers, with paired 95%% intervals. The "
        "paper’s figures are from a real fleet, whose worst-case planning broke its promise.",
        nights=found.tested_on,
        servers=SERVERS,
    )
    headings: list[Words] = ["", _("As published"), _("Calibrated"), _("The paper")]
    title = _("Against worst-case planning")
    return Section("paper", title, [_use_of_the_window(found)], headings, rows, notes=[note])


def _other_losses(found: Studied) -> Section:
    def cells(row: Row) -> list[Words]:
        counts = (amount(row["completed"]), share(row["completion_rate"]))
        # Earlier releases counted an exact prediction as too short.
        long_enough = 1 if row["method"] == "oracle" else row.get("opr")
        return [
            METHODS[row["method"]].title,
            *counts,
            share(long_enough, 0),
            amount(row.get("mae")),
        ]

    told = _(
        "The usual losses are the most accurate, but fall short as often as not. That matters "
        "where a window is nearly full."
    )
    headings: list[Words] = [
        "",
        _("Completed a night"),
        _("Of those scheduled"),
        LONG_ENOUGH,
        MEAN_ERROR,
    ]
    rows = [cells(row) for row in found.rows(setting="fleet") if row["method"] in METHODS]
    return Section("methods", _("Every method, in a window of two hours"), [told], headings, rows)
