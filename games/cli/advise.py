import json
import shlex
import shutil
import textwrap

import click

from games.cli.common import json_option, reporting_bad_input
from server_sim.errors import InputError
from server_sim.machines import WorkerAdvice, advise_workers
from server_sim.machines.this_machine import SECONDS


def _as_a_line(context: click.Context, _parameter: click.Parameter, words: tuple[str, ...]) -> str:
    """What follows the job's command is the job's, so our options would be lost there."""
    for option in ("--core-hours", "--worker-memory-gb", "--workers-only"):
        if any(word.partition("=")[0] == option for word in words):
            raise click.UsageError(f"Put {option} before your job's command.", context)
    # One word that is no program's name is a line for the shell, in quotes.
    if len(words) == 1 and " " in words[0] and not shutil.which(words[0]):
        words = ("sh", "-c", words[0])
    return shlex.join(words) or "YOUR_COMMAND"


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, callback=_as_a_line, is_eager=True)
@click.option(
    "--core-hours",
    required=True,
    metavar="HOURS",
    help="How long the whole job would take on one core.",
)
@click.option("--worker-memory-gb", default="0", metavar="GB", help="What each worker needs.")
@click.option(
    "--seconds", default=SECONDS, show_default=True, help="How long to watch the machine first."
)
@click.option("--workers-only", is_flag=True, help="Print the number of workers alone.")
@json_option
def advise(
    command: str,
    core_hours: str,
    worker_memory_gb: str,
    seconds: float,
    workers_only: bool,
    as_json: bool,
) -> None:
    """Say how many workers to start on this machine now, and at what nice.

    If you end with your job's COMMAND, it is put in the line to run. Nothing is started.
    """
    with reporting_bad_input():
        try:
            advice = advise_workers(core_hours, worker_memory_gb, command, seconds)  # type: ignore[arg-type]
        except InputError as error:
            keys = ("core_hours", "worker_memory_gb", "seconds")
            raise error.renamed({key: f"--{key.replace('_', '-')}" for key in keys}) from None
    if workers_only:
        click.echo(advice.workers)
    elif as_json:
        click.echo(json.dumps(advice.in_words()))
    else:
        _print(advice)


def _print(advice: WorkerAdvice) -> None:
    words, width = advice.in_words(), min(shutil.get_terminal_size().columns, 100)
    assumptions = (
        textwrap.fill(each, width, initial_indent="  - ", subsequent_indent="    ")
        for each in words["assumptions"]
    )
    lines = [
        click.style(textwrap.fill(words["summary"], width), bold=True),
        textwrap.fill(words["reason"], width),
        *("", "Run it with:", f"  {advice.command}"),
        *("", "If your program sets its own number of workers, or uses OpenMP threads:"),
        *(f"  {tool:<12}{setting}" for tool, setting in advice.settings.items()),
        *("", "This assumes:", *assumptions),
    ]
    click.echo("\n".join(lines))
