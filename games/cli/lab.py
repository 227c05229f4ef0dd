"""`server-sim lab NAME ACTION`. Each action's flags are made from its settings."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from games.cli.common import (
    BadInputError,
    json_option,
    printable,
    reporting_bad_input,
    showing_progress,
)
from games.cli.deploy_scripts import SCRIPTS_OPTION, write_scripts
from server_sim.errors import InputError, RefusedError
from server_sim.labs import LABS, Lab, Outcome
from server_sim.labs.lab import Action
from server_sim.labs.reporting import Section
from server_sim.schema import About

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_CHECKPOINT = re.compile(r'\{"version":\d+,"training":')
_READING = {
    "columns": ("FIELD=HEADING,...", "For columns whose headings are not understood."),
    "date_order": ("day-first|month-first", "For dates like 01/02/2026."),
    "time_unit": ("seconds|minutes|hours", "Of durations."),
    "decimal_mark": ("point|comma", "For numbers like 1,234."),
}


class _CheckpointFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.parent.is_dir() or (path.exists() and not _CHECKPOINT.match(self.load())):
            raise BadInputError(
                f"{click.format_filename(path)}: is no checkpoint, or has no folder"
            )

    def load(self) -> str:
        return self._path.read_text("utf-8", "replace") if self._path.exists() else ""

    def save(self, state: str) -> None:
        """Whole or not at all, even if the process is killed."""
        unfinished = self._path.with_name(f"{self._path.name}.unfinished")
        unfinished.write_text(state, "utf-8")
        unfinished.replace(self._path)


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _command(lab: Lab, action: Action) -> click.Command:
    options = [
        click.Option(
            [_flag(key)],
            metavar="X",
            help=f"{about.hint or f'{about.label}.'}  [default: {field.default}]",
        )
        for key, field in action.settings.model_fields.items()
        if (about := About.of(field))
    ]
    for key, about in action.files.items():
        required = key in action.needed_files
        options.append(
            click.Option(
                [_flag(key)], type=_FILE, required=required, help=f"{about.label}. {about.hint}"
            )
        )
    if "reading" in action.settings.model_fields:
        options += [
            click.Option([_flag(k)], metavar=form, help=text)
            for k, (form, text) in _READING.items()
        ]
    if action.takes_a_model:
        options.append(
            click.Option(["--model"], type=_FILE, help="One that `train --save` has written.")
        )
    if action.resumes:
        text = "Keep the latest state here, and go on from it if it is of the same settings."
        options.append(click.Option(["--checkpoint"], type=_NEW_FILE, help=text))
    if action.saved_file:
        text = f"Write {action.saved_file[0]} under this name."
        options.append(click.Option(["--save"], type=_NEW_FILE, help=text))
    if action.gives_scripts:
        options.append(SCRIPTS_OPTION)

    @click.command(action.name, params=list(options), help=str(action.summary))
    @json_option
    def command(
        as_json: bool, save: Path | None = None, scripts: Path | None = None, **given: Any
    ) -> None:
        if save and (save.exists() or not save.parent.is_dir()):
            raise BadInputError(f"{click.format_filename(save)}: exists, or its folder does not")
        outcome = _run(lab, action, given)
        if save and action.saved_file:
            save.write_text(action.saved_file[1](outcome).rstrip() + "\n", encoding="utf-8")
        if scripts and action.gives_scripts:
            write_scripts(action.gives_scripts(outcome), scripts)
        if as_json:
            click.echo(
                json.dumps(
                    outcome.model_dump(mode="json", exclude={"model"}), ensure_ascii=False
                ).encode()
            )
        else:
            _print(action.tell(outcome))

    return command


def _run(lab: Lab, action: Action, given: dict[str, Any]) -> Outcome:
    try:
        lab.check_is_installed()
    except RefusedError as refusal:
        raise BadInputError(str(refusal)) from None
    paths = {key: path for key in action.files if (path := given.pop(key))}
    more: dict[str, object] = {}
    if path := given.pop("checkpoint", None):
        more["checkpoints"] = _CheckpointFile(path)
    if path := given.pop("model", None):
        with reporting_bad_input(path):
            more["model"] = lab.read_model(path)
    if "reading" in action.settings.model_fields:
        given["reading"] = {key: given.pop(key) for key in _READING}
    flags: dict[str | int, str] = {key: _flag(key) for key in (*given, *_READING, *action.files)}
    with ExitStack() as stack, showing_progress(str(action.title)) as progress:
        try:
            settings = action.settings.parse(given)
            more |= {key: stack.enter_context(path.open("rb")) for key, path in paths.items()}
            return action.run(settings, lambda fraction, _so_far: progress(fraction), **more)
        except InputError as error:
            problems = error.renamed(flags).problems
            names = {_flag(key): click.format_filename(path) for key, path in paths.items()}
            lines = (
                ": ".join(
                    [
                        *(names.get(str(at), str(at)) for at in p.place if at != "reading"),
                        str(p.cause),
                    ]
                )
                for p in problems
            )
            raise BadInputError("\n       ".join(map(printable, lines))) from None


def _print(sections: list[Section]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    for section in (each for each in sections if each.rows or not each.charts):
        console.print(printable(str(section.title)), style="bold")
        for paragraph in section.paragraphs:
            console.print(printable(str(paragraph)))
        if section.rows:
            table = Table(box=None, pad_edge=False)
            for at, heading in enumerate(section.headings):
                table.add_column(Text(str(heading)), justify="right" if at else "left")
            for row in section.rows:
                table.add_row(*(Text(printable(str(cell))) for cell in row))
            console.print(table)
        for note in section.notes:
            console.print(printable(str(note)), style="dim")
        console.print()


lab = click.Group(
    "lab",
    [
        click.Group(
            each.name,
            [_command(each, action) for action in each.all_actions],
            help=f"{each.question} {each.summary}",
            short_help=str(each.question),
        )
        for each in LABS.values()
    ],
    help="Train and evaluate a learned scheduler.",
)
