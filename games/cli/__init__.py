"""The `server-sim` command. Its names, flags and JSON output are public."""

import atexit
import gc
import io
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module

import click

# What `--help` lists. Taking it from the commands would import them all, which takes a second.
SUMMARIES = {
    "Play and teach": {
        "serve": "Start the web app and its workers.",
        "rehearse": "Test a server with a class of bots.",
        "lessons": "List the lessons, or check their claims.",
    },
    "Simulate and solve": {
        "simulate": "Simulate a scenario file.",
        "solve": "Find every equilibrium of a game.",
        "trigger": "Find how patient players must be for a threat to work.",
        "lab": "Train and evaluate a learned scheduler.",
    },
    "Your real server": {
        "top": "Show each user's cores, workers and memory now.",
        "advise": "Say how many workers to start now.",
        "monitor": "Send this machine's samples to its dashboard.",
        "record": "Write this machine's samples to a log.",
        "replay": "Replay a job log, and say which rule the server needs.",
        "did-it-work": "Compare the waits before and after a change.",
        "calibrate": "Measure how this machine divides its cores.",
    },
    "Host a site": {
        "backup": "Save the whole database in a file.",
        "restore": "Fill the database from a backup.",
        "prepare": "Create or upgrade the database.",
        "web": "Serve the pages, on PostgreSQL and Redis.",
        "worker": "Do the background runs of one queue.",
        "manage": "Run a Django command.",
    },
}
_NAMES = [name for section in SUMMARIES.values() for name in section]
# Any other command is in the module of `games.cli` that has its name.
_MODULES = dict.fromkeys(("prepare", "web", "worker", "manage"), "production")
_MODULES["restore"] = "backup"


class _LazyCommands(Mapping[str, click.Command]):
    """Importing every command would slow the start of each."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in _NAMES:
            raise KeyError(name)
        function = name.replace("-", "_")
        module = import_module(f"games.cli.{_MODULES.get(name, function)}")
        command: click.Command = getattr(module, function)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


class _Group(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _NAMES))
        for title, section in SUMMARIES.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in section.items()])


@click.group(
    cls=_Group,
    commands=_LazyCommands(),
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
    from games.cli.common import reporting_bad_input
    from games.core import plugins

    # Output that is redirected on Windows has no δ, and no room for most names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if names := [*plugins.configured_names(), *more_plugins]:
        plugins.configure(names)
        with reporting_bad_input():
            plugins.load()


def run() -> None:
    """`main`, as the whole of a process."""
    # Importing makes many objects and no garbage. Searching them for it, on the way and once more
    # at the exit, would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main(prog_name="server-sim")
