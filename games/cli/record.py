import json
import os
import secrets
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

import click

from games.cli.common import BadInputError, json_option, showing_progress
from server_sim.traces import recording

_FIRST_LINES = f"{recording.HEADER}\n{','.join(recording.COLUMNS)}\n"


@click.command()
@click.argument("path", metavar="[FILE]", default="usage.csv", type=click.Path(path_type=Path))
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 3600),
    default=30,
    show_default=True,
    help="Seconds between samples.",
)
@click.option(
    "--duration", type=click.FloatRange(0.1, 1e9), help="Seconds.  [default: until it is stopped]"
)
@click.option(
    "--hash-names", is_flag=True, help="Write a code for each user, by a key in FILE.key."
)
@json_option
def record(
    path: Path, interval: float, duration: float | None, hash_names: bool, as_json: bool
) -> None:
    """Sample each user's workers, nice, CPU and memory into a log that `replay` reads.

    FILE is usage.csv unless you name one, and an earlier recording there is continued. It needs no
    privilege, and keeps no command lines.
    """
    if _hides_others():
        click.echo(
            "Warning: /proc hides other users' processes (hidepid). Run it as root.", err=True
        )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    samples, rows, users = 0, 0, set[str]()
    interval = min(interval, duration or interval)
    try:
        with _continued(path, hash_names) as file, suppress(KeyboardInterrupt):
            key = _key(path) if hash_names else None
            click.echo(f"Recording to {click.format_filename(path)}. Ctrl+C stops it.", err=True)
            with showing_progress("Recording") as progress:
                for uses in recording.record(file, interval, duration, key):
                    samples, rows = samples + 1, rows + len(uses)
                    users |= {use.user for use in uses}
                    progress(samples * interval / duration if duration else 0)
    except OSError as error:
        name = click.format_filename(error.filename or path)
        raise BadInputError(f"{name}: cannot be written: {error.strerror}") from None
    if as_json:
        click.echo(
            json.dumps({"file": str(path), "samples": samples, "rows": rows, "users": len(users)})
        )
    else:
        click.echo(f"Samples: {samples:,}. Rows: {rows:,}. Users: {len(users):,}.")
        click.echo(f"Next: server-sim replay {click.format_filename(path)}")


def _continued(path: Path, hash_names: bool) -> IO[str]:
    name, start, end = click.format_filename(path), b"", b"\n"
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            start = earlier.read(len(_FIRST_LINES))
            earlier.seek(-1, os.SEEK_END)
            end = earlier.read()
        if start != _FIRST_LINES.encode():
            raise BadInputError(f"{name}: holds something else than a recording. Name another file")
        if _key_file(path).exists() != hash_names:
            how = "without" if hash_names else "with"
            raise BadInputError(f"{name}: was begun {how} --hash-names, so it must go on that way")
    file = open(path, "a", encoding="utf-8", errors="replace", newline="", opener=_privately)  # noqa: SIM115
    # A recording that was killed may end in mid-line.
    file.write(("" if end == b"\n" else "\n") if start else _FIRST_LINES)
    return file


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _key_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.key")


def _key(path: Path) -> bytes:
    with suppress(FileExistsError), open(_key_file(path), "x", opener=_privately) as new:
        new.write(secrets.token_hex())
    return _key_file(path).read_bytes()


def _hides_others() -> bool:
    return sys.platform == "linux" and not Path("/proc/1/stat").exists()
