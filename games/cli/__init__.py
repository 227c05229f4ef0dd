"""The `server-sim` command. Its names, flags and JSON output are public."""

import io
import sys

import click

from games.cli.backup import backup, restore
from games.cli.calibrate import calibrate
from games.cli.common import reporting_bad_input
from games.cli.lab import lab
from games.cli.lessons import lessons
from games.cli.production import manage, prepare, web, worker
from games.cli.record import record
from games.cli.rehearse import rehearse
from games.cli.replay import replay
from games.cli.serve import serve
from games.cli.simulate import simulate
from games.cli.solve import solve
from games.cli.trigger import trigger
from games.core import plugins


@click.group(
    commands=[
        *(serve, simulate, solve, trigger, lessons, replay, record, calibrate, lab, rehearse),
        *(prepare, web, worker, backup, restore, manage),
    ],
    context_settings={"max_content_width": 100},
)
@click.version_option(package_name="server-sim")
@click.option(
    "--plugin",
    "more_plugins",
    multiple=True,
    metavar="FILE",
    help="A .py file, or a module's name, with policies and bots of your own.",
)
def main(more_plugins: tuple[str, ...]) -> None:
    """Server Commons: play, and simulate, what happens when people share a server."""
    # Output that is redirected on Windows has no δ, and no room for most names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if names := [*plugins.configured_names(), *more_plugins]:
        plugins.configure(names)
        with reporting_bad_input():
            plugins.load()
