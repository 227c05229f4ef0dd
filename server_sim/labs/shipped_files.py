"""The trained models and measured outcomes that come with each lab, in its folder `shipped`."""

from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

_Document = TypeVar("_Document", bound=BaseModel)


def shipped_folder(lab: str) -> Path:
    return Path(__file__).parent / lab / "shipped"


def shipped_model(lab: str, schema: type[_Document]) -> _Document:
    """The trained model of the lab with this name."""
    return read_shipped(shipped_folder(lab) / "model.json", schema)


def read_shipped(path: Path, schema: type[_Document]) -> _Document:
    """A file is read once and then shared, so leave the result as it is."""
    document: _Document = _read_once(path, schema)
    return document


@cache
def _read_once(path: Path, schema: type[BaseModel]) -> Any:
    return schema.model_validate_json(path.read_bytes())
