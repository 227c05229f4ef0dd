"""What every command has in common."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from games.core.data_dir import VARIABLE
from games.core.environment import is_web_address
from server_sim.errors import InputError


class BadInputError(click.ClickException):
    exit_code = 2


@contextmanager
def reporting_bad_input(source: Path | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        prefix = f"{click.format_filename(source)}: " if source else ""
        lines = (prefix + printable(problem.render()) for problem in error.problems)
        raise BadInputError("\n       ".join(lines)) from None


@contextmanager
def showing_progress(title: str) -> Iterator[Callable[[float], None]]:
    stderr = Console(stderr=True)
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        task = progress.add_task(title, total=1)
        yield lambda fraction: progress.update(task, completed=fraction)


def new_table(first: str, *numeric: str) -> Table:
    table = Table(
        first, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for heading in numeric:
        table.add_column(heading, justify="right")
    return table


def web_address(_context: click.Context, _option: click.Parameter, url: str) -> str:
    if url and not is_web_address(url):
        raise click.BadParameter("write it as http://NAME:PORT, https://NAME or https://NAME/PATH")
    return url.rstrip("/")


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _use_data_dir(_context: click.Context, _option: click.Parameter, folder: Path | None) -> None:
    if folder:
        os.environ[VARIABLE] = str(folder.expanduser().resolve())


def interval_option(default: float) -> Callable[[Any], Any]:
    return click.option(
        "--interval",
        type=click.FloatRange(0.1, 3600),
        default=default,
        show_default=True,
        help="Seconds between samples.",
    )


duration_option = click.option(
    "--duration", type=click.FloatRange(0.1, 1e9), help="Seconds.  [default: until it is stopped]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_use_data_dir,
    expose_value=False,
    help="Where the database and the secret are kept.  [default: your user's data directory]",
)
