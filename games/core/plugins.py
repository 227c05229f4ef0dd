"""Users' own policies and bots. Every process loads them, so the list is in the environment."""

import csv
import importlib
import importlib.util
import io
import os
import sys
import traceback
import zlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from games.core import environment
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

VARIABLE = "SERVER_SIM_PLUGINS"


def configured_names() -> list[str]:
    rows = csv.reader(environment.text(VARIABLE).splitlines(), skipinitialspace=True)
    return [each.strip() for row in rows for each in row if each.strip()]


def configure(names: Iterable[str]) -> None:
    """Also for the processes that this one starts, in whatever folder."""
    found = (str(Path(each).resolve()) if each.endswith(".py") else each for each in names)
    csv.writer(line := io.StringIO(), lineterminator="").writerow(found)
    os.environ[VARIABLE] = line.getvalue()


def load() -> None:
    for name in configured_names():
        try:
            _run_file(Path(name)) if name.endswith(".py") else importlib.import_module(name)
        except Exception as error:
            cause = _("cannot load the plugin %(name)s: %(why)s", name=name, why=_why(error, name))
            raise InputError.because(cause) from error
    # Now, while the files are the code that runs.
    code_version.cache_clear()
    code_version()


@cache
def code_version() -> str:
    """The release and, after a plus, a digest of the plugins: an edit then outdates a verdict."""
    sources = b"".join(file.read_bytes() for name in configured_names() for file in _files_of(name))
    return version("server-sim") + (f"+{zlib.crc32(sources):08x}" if sources else "")


def _files_of(name: str) -> list[Path]:
    if name.endswith(".py"):
        return [Path(name)]
    module = sys.modules[name]
    if folders := getattr(module, "__path__", None):
        return sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    return [Path(file)] if (file := getattr(module, "__file__", None)) else []


def _run_file(path: Path) -> None:
    # Under a name of ours, so that a file called random.py hides no other module.
    name = f"server_sim_plugin_{path.stem}"
    if (loaded := sys.modules.get(name)) is not None:
        if loaded.__file__ != str(path.resolve()):
            raise ImportError("another plugin's file has the same name")
        return
    spec = importlib.util.spec_from_file_location(name, path.resolve())
    assert spec is not None
    assert spec.loader is not None
    # pydantic looks a class's annotations up there, and pickle the class.
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise


def _why(error: Exception, name: str) -> str:
    file = str(Path(name).resolve())
    lines = [
        each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == file
    ]
    return f"{f'line {lines[-1]}: ' if lines else ''}{type(error).__name__}: {error}"
