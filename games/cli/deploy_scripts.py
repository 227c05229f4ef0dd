"""The option `--scripts`, which saves a rule's Apply, Verify and Undo as files."""

from pathlib import Path

import click

from games.cli.common import BadInputError
from server_sim.traces.deploy.recipe import FILE_NAMES


def _check_is_free(_context: click.Context, _option: click.Parameter, folder: Path) -> Path:
    for name in FILE_NAMES.values() if folder else ():
        if (folder / name).exists():
            taken = click.format_filename(folder / name)
            raise BadInputError(f"{taken}: exists. Choose another folder")
    return folder


SCRIPTS_OPTION = click.Option(
    ["--scripts"],
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    callback=_check_is_free,
    help="Write apply.sh, verify.sh and undo.sh there. Nothing is run.",
)


def write_scripts(scripts: dict[str, str], folder: Path) -> None:
    name = click.format_filename(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for step, script in scripts.items():
            (folder / FILE_NAMES[step]).write_text(script, encoding="utf-8", newline="\n")
    except OSError as error:
        raise BadInputError(f"{name}: cannot be written: {error.strerror}") from None
    click.echo(f"Wrote {', '.join(FILE_NAMES.values())} in {name}.", err=True)
