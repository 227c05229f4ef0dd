import json
from contextlib import ExitStack

import click

from games.cli.common import json_option, reporting_bad_input, showing_progress, web_address
from server_sim.errors import InputError, Problem


@click.command()
@click.option("--players", metavar="N", help="The size of the class.  [default: 200]")
@click.option("--spread", metavar="S", help="All move within so many seconds.  [default: 3]")
@click.option("--rounds", metavar="R", help="[default: 5]")
@click.option("--seed", metavar="N", help="Decides the bots' moves and moments.  [default: 0]")
@click.option(
    "--url",
    default="",
    callback=web_address,
    help="A server of yours to rehearse on.  [default: a scratch embedded one]",
)
@click.option(
    "--token",
    envvar="SERVER_SIM_TOKEN",
    show_envvar=True,
    help="With --url: a teacher's token, from the page Account.",
)
@json_option
def rehearse(url: str, token: str | None, as_json: bool, **given: str | None) -> None:
    """Play a room with bots over real sockets, and measure how long they wait for results."""
    from games.rehearsal import load_test
    from games.rehearsal.measurements import RehearsalPlan
    from games.rehearsal.scratch_server import scratch_server

    if url and not token:
        raise click.UsageError("--url needs --token. Create one on that server, under Account.")
    with reporting_bad_input(), ExitStack() as stack:
        try:
            script = RehearsalPlan.parse(
                {key: value for key, value in given.items() if value is not None}
            )
        except InputError as error:
            flags = [Problem(each.cause, (f"--{each.place[0]}",)) for each in error.problems]
            raise InputError(flags) from None
        report = stack.enter_context(showing_progress("Rehearsing"))
        if not url:
            scratch = stack.enter_context(scratch_server())
            url, token = scratch.url, scratch.token
        found = load_test.rehearse(url, str(token), script, report)
    if as_json:
        click.echo(json.dumps(script.to_json() | found.model_dump()))
        return
    waits = f"p50 {found.p50_ms:.0f} ms, p95 {found.p95_ms:.0f} ms, max {found.max_ms:.0f} ms"
    lines = {
        "Joined": f"{script.players} in {found.joining_s:.1f} s",
        "Last move to result": waits,
        "Form to forecasts": f"p95 {found.forecasts.p95_ms:.0f} ms",
        "A round's moves took": f"{found.moving_s:.1f} s at the most",
        "Moves stored": f"{found.moves_stored} of {found.moves_sent}",
    }
    click.echo("\n".join(f"{label:22}{value}" for label, value in lines.items()))
