"""What every lab has, so that one command, one kind of page and one API serve them all."""

import platform
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Protocol

from pydantic import ValidationError

from server_sim.errors import InputError, Problem, RefusedError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.io.documents import check_file_size
from server_sim.labs.outcome import Outcome
from server_sim.labs.reporting import Section
from server_sim.labs.shipped_files import read_shipped
from server_sim.schema import About, Schema
from server_sim.traces import FILE_NAMES, Log, ReadOptions, open_log

File = IO[bytes]

_WITHOUT_JAX = {("Darwin", "x86_64"), ("Windows", "ARM64")}
MAX_MODEL_BYTES = 50_000_000


class Checkpoints(Protocol):
    """Where a long training keeps its latest state."""

    def load(self) -> str: ...

    def save(self, state: str) -> None: ...


@dataclass(frozen=True)
class Source:
    """A lab's paper. What could not be confirmed is left empty."""

    title: str
    authors: str = ""
    published: str = ""
    url: str = ""


@dataclass(frozen=True)
class Action:
    """`run` takes the settings, then `watch`, the `files`, and perhaps a `model`.

    One that `resumes` also takes `checkpoints`. `gives_a_file` is a name, and how to write it.
    `gives_scripts` writes the scripts that put that file on a server, by their step.
    `tables` names the outcome's further lists of rows, and says what their columns hold.
    `check` gets the settings, the model and the keys of the files, and raises what `run` would.
    `fill_from_model` gives the settings that were left out the values of a saved model.
    The file "input" of one that `takes_a_job_log` may also be a `traces.Log`.
    With that file and no model, one that `learns_from_its_input` trains a model of its own.
    `for_others` takes the names of people out of an outcome that is shared.
    """

    name: str
    title: Phrase
    summary: Phrase
    settings: type[Schema]
    outcome: type[Outcome]
    run: Callable[..., Outcome]
    tell: Callable[[Any], list[Section]]
    takes_a_model: bool = False
    gives_a_model: bool = False
    gives_a_file: tuple[str, Callable[[Any], str]] | None = None
    resumes: bool = False
    files: Mapping[str, About] = field(default_factory=dict)
    needed_files: Sequence[str] = ()
    tables: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    check: Callable[[Any, Any, Collection[str]], None] = lambda _settings, _model, _files: None
    fill_from_model: Callable[[Any, Any], Any] = lambda settings, _model: settings
    for_others: Callable[[Any], Outcome] | None = None
    gives_scripts: Callable[[Any], dict[str, str]] | None = None
    takes_a_job_log: bool = False
    learns_from_its_input: bool = False

    @property
    def downloads(self) -> dict[str, Callable[[Any], str]]:
        """How to write each file that an outcome gives, by its name."""
        files = dict([self.saved_file] if self.saved_file else [])
        if scripts := self.gives_scripts:
            for step, name in FILE_NAMES.items():
                files[name] = partial(lambda step, found: scripts(found)[step], step)
        return files

    @property
    def saved_file(self) -> tuple[str, Callable[[Any], str]] | None:
        if self.gives_a_model:
            return (
                "model.json",
                lambda found: found.model.model_dump_json() if found.model else "{}",
            )
        return self.gives_a_file


@dataclass(frozen=True, eq=False)
class Lab:
    """One published method beside its baselines. Its command, page and API are made from this.

    Attributes:
        name: Its key, such as "clasp".
        title: Its name on pages.
        question: What it answers.
        summary: How it answers that.
        model: The class of its trained models.
        measures: The meaning of each figure in its outcomes.
        all_actions: What it can do, such as train and evaluate.
        folder: Where its shipped model and outcomes are.
        showcase: Makes the sections of its page from those outcomes.
        libraries: The packages from the `labs` extra that it needs.
        samples: For each of its input files, a file name and a function that makes an example.
        playground: Gives what its page's script needs, for a visitor to try a setting by hand.
        source: The paper that describes the method.
    """

    name: str
    title: str
    question: Phrase
    summary: Phrase
    model: type[Schema]
    measures: Mapping[str, str]
    all_actions: Sequence[Action]
    folder: Path
    showcase: Callable[["Lab"], list[Section]]
    libraries: Sequence[str] = ()
    # By the key of the file that each can stand for: its name, and how to make it.
    samples: Mapping[str, tuple[str, Callable[[], bytes]]] = field(default_factory=dict)
    # What the page's script needs, for a visitor to try a setting by hand.
    playground: Callable[[], object] = dict
    source: Source | None = None

    @cached_property
    def actions(self) -> dict[str, Action]:
        """Its actions by name."""
        return {action.name: action for action in self.all_actions}

    @property
    def shipped_model(self) -> Any:
        """The trained model that comes with the lab."""
        return read_shipped(self.folder / "model.json", self.model)

    def read_model(self, path: Path) -> Any:
        """Returns the model that is saved at `path`, or raises `InputError`."""
        check_file_size(path.stat().st_size, MAX_MODEL_BYTES)
        try:
            return self.model.model_validate_json(path.read_bytes())
        except ValidationError:
            raise InputError.because(
                _("is not a model of the %(lab)s lab", lab=self.title)
            ) from None

    def shipped_outcome(self, name: str) -> Any:
        """Returns the shipped outcome with this `name`. It is shared, so leave it as it is."""
        action = self.actions.get(name, self.actions["evaluate"])
        return read_shipped(self.folder / f"{name}.json", action.outcome)

    @property
    def missing_libraries(self) -> list[str]:
        """Those of its `libraries` that are not installed."""
        return [name for name in self.libraries if find_spec(name) is None]

    @property
    def install_command(self) -> str:
        """The command that installs them."""
        return f"pip install {' '.join(self.missing_libraries)}"

    @property
    def installation_advice(self) -> Phrase | None:
        """How to get the missing libraries on this computer. It is None if none is missing."""
        if not (missing := self.missing_libraries):
            return None
        if "jax" in missing and (platform.system(), platform.machine()) in _WITHOUT_JAX:
            return _(
                "Training and evaluating in this lab need JAX, which is not made for Intel Macs or "
                "for Windows on Arm. The lab’s page and its shipped results work without it."
            )
        return _(
            "Training and evaluating in this lab need %(libraries)s, from the extra “labs”. If "
            "you use uv, run “uv sync --inexact --extra labs”. If you use pip, run “%(command)s”.",
            libraries=", ".join(missing),
            command=self.install_command,
        )

    def check_is_installed(self) -> None:
        """Raises `RefusedError`, with that advice, if a library is missing."""
        if advice := self.installation_advice:
            raise RefusedError("not_installed", advice)


@contextmanager
def reading_of(*place: str | int) -> Iterator[None]:
    """Says which file, or which part of one, a problem is in."""
    try:
        yield
    except InputError as error:
        raise InputError([Problem(p.cause, (*place, *p.place)) for p in error.problems]) from None


def log_or_table(given: File | Log, reading: ReadOptions) -> Log | File:
    """Reads a job log whose format has rules of its own. A plain table is left to the lab."""
    if isinstance(given, Log):
        return given
    with ExitStack() as stack:
        try:
            log_file = stack.enter_context(open_log(given, reading))
        except InputError:
            log_file = None
        if log_file and log_file.layout.format != "table":
            return log_file.read()
    given.seek(0)
    return given
