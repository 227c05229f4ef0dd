"""The options that say how to read a log, and what its server is. Two commands share them."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from games.cli.common import reporting_bad_input
from server_sim.errors import InputError, Problem
from server_sim.io.documents import read_bytes
from server_sim.traces import AdviceRequest, Log, ReadOptions, Setup, read_log, read_scontrol

_Command = TypeVar("_Command", bound=Callable[..., Any])

_FLAGS: dict[str | int, str] = {
    **{
        key: "--" + key.replace("_", "-")
        for key in (*ReadOptions.model_fields, *AdviceRequest.model_fields, *Setup.model_fields)
    },
    "policies": "--policy",
    "partitions": "--partition",
    "changed_on": "--on",
}
_SIZE = re.compile(r"([^=]+,[^=]+)|([^=]+)=([^:]+)(?::(.+))?")
_OPTIONS = [
    click.option("--cores", metavar="N", help="The server's cores.  [default: from the log]"),
    click.option("--gpus", metavar="N", help="The server's GPUs.  [default: from the log]"),
    click.option(
        "--memory-gb", metavar="N", help="The server's memory.  [default: from the log, or none]"
    ),
    click.option(
        "--scontrol",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="What Slurm runs now: the output of `scontrol show config; scontrol show partition`.",
    ),
    click.option(
        "--backfilling/--no-backfilling",
        default=None,
        help="What the queue has now.  [default: on]",
    ),
    click.option(
        "--fair-share/--no-fair-share",
        default=None,
        help="What the server has now.  [default: off]",
    ),
    click.option("--max-cores-per-user", metavar="N", help="The limit that the queue has now."),
    click.option(
        "--partition",
        "partitions",
        metavar="NAME=CORES[:GPUS]",
        multiple=True,
        help="A partition's size. It can be repeated. Write a,b=64 for two that share their nodes.",
    ),
    click.option(
        "--heavy-count",
        metavar="N",
        help="How many users count as heavy.  [default: those with half the work]",
    ),
    click.option(
        "--columns",
        metavar="A,B,...",
        help="Name every column in order, such as user,submit,-,cores,runtime or sacct's names; "
        "or some of them, such as user=Owner,cores=4.",
    ),
    click.option(
        "--date-order", metavar="day-first|month-first", help="For dates like 01/02/2026."
    ),
    click.option("--time-unit", metavar="seconds|minutes|hours", help="Of the run times."),
    click.option("--decimal-mark", metavar="point|comma", help="For numbers like 1,234."),
]


def log_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def naming_flags(rule_flag: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        flags = error.renamed(_FLAGS | {"own_rule": rule_flag}).problems
        # Only the flag means anything to its user, and not a place within its value.
        places = ([p for p in each.place if str(p).startswith("--")][:1] for each in flags)
        pairs = zip(flags, places, strict=True)
        raise InputError([Problem(p.cause, tuple(at) or p.place) for p, at in pairs]) from None


def log_at(path: Path, given: dict[str, Any]) -> Log:
    reading = ReadOptions.parse({key: given.get(key) for key in ReadOptions.model_fields})
    return read_log(sys.stdin.buffer if str(path) == "-" else path, reading)


def request_from(given: dict[str, Any]) -> AdviceRequest:
    asked = {key: given.get(key) for key in AdviceRequest.model_fields}
    if given["own_rule"] is not None:
        name, _is, value = given["own_rule"].partition("=")
        asked["own_rule"] = {"name": name, "value": value or None}
    return AdviceRequest.parse(asked | {"now": _setup(given)})


def _setup(given: dict[str, Any]) -> Setup:
    """A flag goes before what the file says."""
    setup = Setup()
    if file := given["scontrol"]:
        with reporting_bad_input(file):
            setup = read_scontrol(read_bytes(file))
    sizes = []
    for text in given["partitions"]:
        if not (found := _SIZE.fullmatch(text)):
            raise click.BadParameter(
                "write NAME=CORES or NAME=CORES:GPUS", param_hint="--partition"
            )
        sizes.append(
            {"names": (found[1] or found[2]).split(","), "cores": found[3], "gpus": found[4]}
        )
    stated = {key: given[key] for key in Setup.model_fields if given.get(key) is not None}
    return Setup.parse(dict(setup) | stated | {"partitions": [*sizes, *setup.partitions]})
