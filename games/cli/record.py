import csv
import json
import os
import signal
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO

import click

from games.cli.common import (
    BadInputError,
    duration_option,
    interval_option,
    json_option,
    showing_progress,
)
from games.core.data_dir import secret_in
from server_sim.machines.recording import FIRST_LINES, rows_of
from server_sim.machines.sampler import Sampler, with_hashed_names
from server_sim.machines.users import HIDING_IN_WORDS


@click.command()
@click.argument("path", metavar="[FILE]", default="usage.csv", type=click.Path(path_type=Path))
@interval_option(30)
@duration_option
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
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    samples, rows, users = 0, 0, set[object]()
    interval = min(interval, duration or interval)
    try:
        with _continued(path, hash_names) as file, suppress(KeyboardInterrupt):
            key = secret_in(_key_file(path)).encode() if hash_names else None
            click.echo(f"Recording to {click.format_filename(path)}. Ctrl+C stops it.", err=True)
            sampler = Sampler()
            if sampler.hiding:
                click.echo(f"Warning: {HIDING_IN_WORDS[sampler.hiding]}", err=True)
            with showing_progress("Recording") as progress:
                for sample in sampler.every(interval, duration):
                    started_at = datetime.now().astimezone() - timedelta(seconds=sample.seconds)
                    named = with_hashed_names(sample, key) if key else sample
                    written = list(rows_of(named, started_at))
                    csv.writer(file, lineterminator="\n").writerows(written)
                    file.flush()
                    samples, rows = samples + 1, rows + len(written)
                    users |= {user for _time, _interval, user, *_rest in written}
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
            start = earlier.read(len(FIRST_LINES))
            earlier.seek(-1, os.SEEK_END)
            end = earlier.read()
        if start != FIRST_LINES.encode():
            raise BadInputError(f"{name}: holds something else than a recording. Name another file")
        if _key_file(path).exists() != hash_names:
            how = "without" if hash_names else "with"
            raise BadInputError(f"{name}: was begun {how} --hash-names, so it must go on that way")
    file = open(path, "a", encoding="utf-8", errors="replace", newline="", opener=_privately)  # noqa: SIM115
    # A recording that was killed may end in mid-line.
    file.write(("" if end == b"\n" else "\n") if start else FIRST_LINES)
    return file


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _key_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.key")
