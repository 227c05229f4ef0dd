import hashlib
import json
import os
import re
import signal
import socket
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import IO

import click
import platformdirs
from filelock import FileLock, Timeout

from games.cli.common import (
    BadInputError,
    duration_option,
    interval_option,
    json_option,
    printable,
    reporting_bad_input,
    web_address,
)
from games.core.data_dir import secret_in
from games.monitor.buffer import Buffer
from games.monitor.sending import INTERVAL, TOKEN_VARIABLE, Sender, watch


@click.command()
@click.option(
    "--url",
    required=True,
    envvar="SERVER_SIM_MONITOR_URL",
    callback=web_address,
    help="The address of the Server Commons site.",
)
@click.option(
    "--token-file",
    type=click.File(errors="replace"),
    help=f"A file with the machine's token.  [default: the variable {TOKEN_VARIABLE}]",
)
@interval_option(INTERVAL)
@duration_option
@click.option("--hash-names", is_flag=True, help="Send a code for each user, by a key kept here.")
@click.option(
    "--state-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where unsent samples and the key are kept.  [default: in your user's state directory]",
)
@json_option
def monitor(
    url: str,
    token_file: IO[str] | None,
    interval: float,
    duration: float | None,
    hash_names: bool,
    state_dir: Path | None,
    as_json: bool,
) -> None:
    """Send this machine's samples to its dashboard on a Server Commons site.

    Get a token there, under Run a server, Machines. No flag takes the token itself, since other
    users can read a command line. It needs no privilege, sends no command lines, and keeps the
    samples on disk while the site is down.
    """
    token = (token_file.read(1000) if token_file else os.environ.get(TOKEN_VARIABLE, "")).strip()
    if not re.fullmatch(r"scm_[\w-]+", token, re.ASCII):
        problem = "That is not a machine's token" if token else "The machine's token is missing"
        raise BadInputError(
            f"{problem}. Get one at {url}/machines/, and put it in {TOKEN_VARIABLE} or --token-file"
        )
    folder, interval = state_dir or _default_folder(url), min(interval, duration or interval)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "lock", blocking=False), reporting_bad_input():
            key = secret_in(folder / "key").encode() if hash_names else None
            buffer = Buffer(folder / "samples.sqlite3", key)
            sender = Sender(url, token, buffer, _say, interval=interval)
            with suppress(KeyboardInterrupt):
                watch(buffer, sender, duration, _say)
            counts = {"sent": sender.sent, "waiting": buffer.count()}
    except Timeout:
        raise BadInputError(f"another monitor is running with {folder}") from None
    except (OSError, sqlite3.Error) as error:
        raise BadInputError(f"cannot keep samples in {folder}: {error}") from None
    said = "Samples sent: {sent:,}. Still waiting: {waiting:,}.".format_map(counts)
    click.echo(json.dumps(counts) if as_json else said)


def _default_folder(url: str) -> Path:
    """One for each machine and site, since machines often share their users' homes."""
    name = hashlib.sha256(f"{socket.gethostname()} {url}".encode()).hexdigest()[:12]
    return platformdirs.user_state_path("server-sim", appauthor=False) / f"monitor-{name}"


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
