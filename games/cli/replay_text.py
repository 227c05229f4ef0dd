"""The advice on a log, for a terminal."""

from collections.abc import Iterable
from textwrap import indent

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from games.cli.common import printable
from server_sim.i18n import Phrase
from server_sim.traces import LogAdvice
from server_sim.traces.advice import report
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.ranking import Ranked

MAX_USERS_SHOWN = 8
_DEPLOYING = {"linux": "To deploy with no batch system", "slurm": "The nearest in Slurm"}
_STEPS = {
    "configuration": "First set these in slurm.conf, on every node",
    "apply": "Apply (nothing here has been run)",
    "verify": "Verify, in a new login of a user whom it covers",
    "undo": "Undo",
}


def conclusions(advice: LogAdvice) -> Iterable[Phrase]:
    yield from report.findings(advice)
    yield from report.who_gains(advice.changes)
    yield from report.logged_waits(advice)
    yield from report.on_buying(advice)


def print_advice(advice: LogAdvice, deployed: Ranked | None, server: str | None) -> None:
    console = Console(highlight=False, markup=False, emoji=False)

    def section(title: Phrase | str, *lines: Iterable[Phrase | str]) -> None:
        console.print(f"\n{title}", style="bold")
        for line in (line for each in lines for line in each):
            console.print(printable(str(line)))

    section("What was read", _account(advice))
    section("Who uses it")
    console.print(_users(advice))
    section("Slowdown under each rule, as logged and with the heavy users gaming it")
    console.print(_ranking(advice))
    section(report.headline(advice), conclusions(advice), report.warnings(advice))
    if advice.own:
        section(report.own_headline(advice.own), report.on_own_rule(advice))
    section("What the model assumes", (f"- {each}" for each in assumptions(advice)))
    if deployed and deployed.best.policies:
        recipes = report.recipes_of(advice, deployed)
        recipe = recipes[server := server or next(iter(recipes))]
        heading = f"{_DEPLOYING[server]}: {report.title_of(deployed)}"
        section(heading, (f"- {each}" for each in recipe.cautions))
        for step, script in recipe.scripts.items():
            # So that pasting it all neither runs a line of slurm.conf nor undoes the rule.
            lines = script if step in ("apply", "verify") else indent(script, "#   ")
            # Not through the console, which would wrap a long command.
            click.echo(f"\n# {_STEPS[step]}\n{lines}", nl=False)


def _account(advice: LogAdvice) -> Iterable[Phrase | str]:
    account = advice.account
    yield f"Format: {report.FORMATS[account.format]}."
    yield from report.basis(advice)
    yield f"Users: {account.users:,}, of whom {advice.usage.heavy.users:,} heavy."
    for what, listed in (
        ("Skipped", account.skipped),
        ("Not a job of its own", account.other_rows),
    ):
        for each in listed:
            value = f": {each.first_value}" if each.first_value else ""
            yield f"{what}, {each.reason}: {each.count:,} (first on line {each.first_line}{value})"
    yield from account.notes


def _table(first: str, *numeric: str) -> Table:
    table = Table(
        first, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for heading in numeric:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _users(advice: LogAdvice) -> Table:
    table = _table("User", "Group", "Jobs", "Core hours", "Share", "Typical cores")
    users = advice.usage.users
    for user in users[:MAX_USERS_SHOWN]:
        figures = f"{user.jobs:,}", f"{user.core_hours:,.1f}", f"{user.share:.1%}"
        group = "heavy" if user.is_heavy else "light"
        table.add_row(Text(user.name), group, *figures, f"{user.typical_cores:,.0f}")
    if rest := users[MAX_USERS_SHOWN:]:
        jobs, hours, share = (
            sum(getattr(u, k) for u in rest) for k in ("jobs", "core_hours", "share")
        )
        table.add_row(f"{len(rest):,} more", "", f"{jobs:,}", f"{hours:,.1f}", f"{share:.1%}", "")
    return table


def _ranking(advice: LogAdvice) -> Table:
    headings = "Light", "Heavy", "Light\ngamed", "Heavy\ngamed", "Kept\nidle", "Cost", "Score"
    table = _table("Rule", *headings)
    for ranked in filter(None, (*advice.ranking, advice.own)):
        logged, gamed = ranked.best.logged, ranked.best.gamed
        slowdowns = [
            s for each in (logged, gamed) for s in (each.light_slowdown, each.heavy_slowdown)
        ]
        table.add_row(
            _label(ranked) + " (yours)" * (ranked is advice.own),
            *map(_figure, slowdowns),
            f"{logged.idle_while_wanted:.0%}",
            f"+{logged.cost:.1%}" if logged.cost else "",
            _figure(ranked.best.score),
            style="bold" if ranked is advice.named(advice.recommended) else "",
        )
    return table


def _label(ranked: Ranked) -> str:
    is_overloaded, is_over_memory = ranked.best.faults
    value = f" {ranked.best.value}" if ranked.best.setting else ""
    return ranked.name + value + " (overloaded)" * is_overloaded + " (memory full)" * is_over_memory


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.{2 if value < 100 else 0}f}"
