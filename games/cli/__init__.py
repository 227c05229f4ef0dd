"""The `server-sim` command. Its names, flags and JSON output are public."""

import io
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module

import click

from games.cli.common import reporting_bad_input
from games.core import plugins

# Each command, and the module of `games.cli` that defines it.
_MODULES = {
    **{name: name for name in ("serve", "simulate", "solve", "trigger", "lessons", "replay")},
    **{name: name for name in ("record", "calibrate", "lab", "rehearse", "backup")},
    **{name: name for name in ("top", "advise", "monitor")},
    **dict.fromkeys(("prepare", "web", "worker", "manage"), "production"),
    "restore": "backup",
    "did-it-work": "did_it_work",
}


class _LazyCommands(Mapping[str, click.Command]):
    """Importing every command would slow the start of each."""

    def __getitem__(self, name: str) -> click.Command:
        module = import_module(f"games.cli.{_MODULES[name]}")
        command: click.Command = getattr(module, name.replace("-", "_"))
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


@click.group(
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
    # Output that is redirected on Windows has no δ, and no room for most names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if names := [*plugins.configured_names(), *more_plugins]:
        plugins.configure(names)
        with reporting_bad_input():
            plugins.load()
