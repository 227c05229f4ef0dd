import json
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from games.cli.common import json_option, new_table, reporting_bad_input, showing_progress
from games.cli.replay_options import log_at, log_options, naming_flags, request_from
from games.cli.replay_text import print_section
from server_sim.traces import follow_up, split_log
from server_sim.traces.advice import follow_up_report as report
from server_sim.traces.advice.summary import GROUPS, as_a_time

_LOG = click.Path(allow_dash=True, path_type=Path)


@click.command("did-it-work")
@click.argument("path", metavar="LOG", type=_LOG)
@click.argument("later", metavar="[LATER_LOG]", required=False, type=_LOG)
@click.option(
    "--rule",
    "own_rule",
    required=True,
    metavar="NAME[=VALUE]",
    help="The rule that you brought in, as for `replay --try`.",
)
@click.option("--on", type=click.DateTime(["%Y-%m-%d"]), help="The first day with the rule.")
@log_options
@json_option
def did_it_work(
    path: Path, later: Path | None, on: datetime | None, as_json: bool, **given: Any
) -> None:
    """Set the waits after a change beside what was predicted, allowing for the load.

    Give one LOG and the day of the change, or a LOG from before it and a LATER_LOG. The options
    about the server say what it ran before the change.
    """
    if bool(later) == bool(on):
        raise click.UsageError("Give --on DATE, or a LATER_LOG.")
    with reporting_bad_input(later), naming_flags("--rule"):
        after = log_at(later, given) if later else None
    with (
        reporting_bad_input(path),
        showing_progress("Replaying") as progress,
        naming_flags("--rule"),
    ):
        question, before = request_from(given), log_at(path, given)
        if after is None:
            assert on is not None
            before, after = split_log(before, on.date())
        found = follow_up(before, after, question, progress)
    verdict = [str(each) for each in (report.headline(found), *report.findings(found))]
    if as_json:
        shown = found.model_dump(mode="json", exclude={"question", "version"})
        for group, each in found.groups.items():
            shown["groups"][group]["outcome"] = each.outcome
        click.echo(json.dumps(shown | {"verdict": verdict}, ensure_ascii=False).encode())
        return
    table = new_table(str(report.measure(found)), *(str(GROUPS[group]) for group in found.groups))
    for key, label in report.COLUMNS.items():
        table.add_row(
            str(label), *(str(as_a_time(getattr(each, key))) for each in found.groups.values())
        )
    print_section(verdict[0], verdict[1:])
    print_section(report.rule_of(found), table, report.basis(found))
