"""The advice on a log, for a terminal. It has the order and the words of the page."""

from collections.abc import Iterable
from textwrap import indent

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from games.cli.common import new_table, printable
from server_sim.i18n import Phrase
from server_sim.traces import LogAdvice
from server_sim.traces.advice import report, summary
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.ranking import Ranked
from server_sim.traces.advice.recipes import SERVERS
from server_sim.traces.advice.warnings import notes_on_the_file, warnings
from server_sim.traces.deploy.recipe import Recipe

MAX_USERS_SHOWN = 8


def print_section(title: Phrase | str, *parts: Iterable[Phrase | str] | Table) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(f"\n{title}", style="bold")
    for part in parts:
        for line in [part] if isinstance(part, Table) else (printable(str(each)) for each in part):
            console.print(line)


def print_advice(advice: LogAdvice, *, with_details: bool) -> None:
    print_section("What was read", _account(advice))
    if advice.fit and advice.account.has_waits:
        print_section("Does the replay match the log?", _fit(advice))
    chosen = summary.chosen_change(advice)
    gains = [*summary.what_it_does(chosen), *report.in_hours(advice, chosen)] if chosen else []
    print_section(summary.headline(advice), gains, summary.reasons(advice), warnings(advice))
    if best := summary.best_rules(advice):
        print_section(
            "The best rules: the change in total wait, compared with now", _best(advice, best)
        )
    if advice.own:
        print_section(report.own_headline(advice.own), report.on_own_rule(advice))
    if with_details or advice.question.policies:
        print_section("Every rule, at its best setting", _ranking(advice))
    if not with_details:
        click.echo("\nWith --details you get every rule, who uses the server, and what is assumed.")
        return
    if said := list(report.details(advice)):
        print_section("Who gains, and who loses", said)
    print_section("Who uses what", _users(advice))
    print_section("What the model assumes", (f"- {each}" for each in assumptions(advice)))


def print_recipe(
    ranked: Ranked, server: str, recipe: Recipe, *, with_scripts: bool, is_saved: bool
) -> None:
    heading = f"Put it on your server ({SERVERS[server]}): {summary.title_of(ranked)}"
    if not (with_scripts or is_saved) and recipe.scripts:
        print_section(
            heading, ["With --scripts FOLDER you get the scripts Apply, Verify and Undo."]
        )
        return
    print_section(heading, (f"- {each}" for each in recipe.cautions))
    if recipe.configuration and server == "jupyterhub":
        click.echo(
            f"\n# First add this to jupyterhub_config.py\n{indent(recipe.configuration, '#   ')}"
        )
    for step, script in recipe.scripts.items() if with_scripts else ():
        # So that pasting it all does not undo the rule.
        lines = indent(script, "#   ", lambda _line: True) if step == "undo" else script
        # Not through the console, which would wrap a long command.
        click.echo(f"\n# {step.title()} (nothing here has been run)\n{lines}", nl=False)


def _account(advice: LogAdvice) -> Iterable[Phrase | str]:
    account = advice.account
    yield f"Format: {report.FORMATS[account.format]}."
    yield from summary.basis(advice)
    for what, listed in (
        ("Skipped", account.skipped),
        ("Not counted as a job", account.other_rows),
    ):
        for each in listed:
            value = f": {each.first_value}" if each.first_value else ""
            yield f"{what}, {each.reason}: {each.count:,} (first on line {each.first_line}{value})"
    yield from notes_on_the_file(advice)


def _fit(advice: LogAdvice) -> Table:
    table = new_table("Mean wait", "In the log", "Replayed")
    for label, waits in [*summary.fit_by_group(advice), *summary.fit_by_pool(advice)]:
        times = (str(summary.as_a_time(each)) for each in (waits.logged, waits.replayed))
        table.add_row(Text(printable(str(label))), *times)
    return table


def _best(advice: LogAdvice, best: list[Ranked]) -> Table:
    groups = summary.effects_of(advice, best[0])
    table = new_table("Rule", *(str(summary.GROUPS[group]) for group in groups))
    for ranked in best:
        label = "\n  ".join(
            map(str, filter(None, (summary.title_of(ranked), summary.price_of(ranked))))
        )
        table.add_row(
            label, *(str(each.in_words) for each in summary.effects_of(advice, ranked).values())
        )
    return table


def _users(advice: LogAdvice) -> Table:
    table = new_table("User", "Group", "Jobs", "Core hours", "Share", "Typical cores")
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
    if advice.fit:
        table = new_table("Rule", *map(str, summary.GROUPS.values()), "Score")
    else:
        slowdowns = (
            f"{group}\n{case}" for case in ("slowdown", "gamed") for group in ("Light", "Heavy")
        )
        table = new_table("Rule", *slowdowns, "Cost", "Score")
    for ranked in filter(None, (*advice.ranking, advice.own)):
        logged, gamed = ranked.best.logged, ranked.best.gamed
        if advice.fit:
            effects = summary.effects_of(advice, ranked)
            cells = [str(effects[g].in_words) if g in effects else "-" for g in summary.GROUPS]
        else:
            cells = [
                _figure(s)
                for own in (logged, gamed)
                for s in (own.light_slowdown, own.heavy_slowdown)
            ]
            cells.append(f"+{logged.cost:.1%}" if logged.cost else "")
        is_overloaded, is_over_memory = ranked.best.faults
        marks = " (overloaded)" * is_overloaded + " (memory is full)" * is_over_memory
        table.add_row(
            f"{summary.title_of(ranked)}{marks}" + " (yours)" * (ranked is advice.own),
            *cells,
            _figure(ranked.best.score),
            style="bold" if ranked is advice.named(advice.recommended) else "",
        )
    return table


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.{2 if value < 100 else 0}f}"
