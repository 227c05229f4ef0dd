"""Tidy tables that know what their columns mean."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

CODEBOOK = "codebook"


@dataclass(frozen=True)
class ExportTable:
    """`columns` gives each column's meaning, which stays in English like its name."""

    columns: Mapping[str, str]
    rows: Callable[[], Iterable[Sequence[object]]]


@dataclass(frozen=True)
class Dataset:
    """All that one room or run exports. `archive` makes what an import reads."""

    about: Mapping[str, object]
    tables: Mapping[str, ExportTable]
    archive: Callable[[], BaseModel]
    files: Mapping[str, Callable[[], str]] = field(default_factory=dict)

    def with_codebook(self) -> dict[str, ExportTable]:
        columns = {"table": "The table", "column": "The column", "meaning": "What it holds"}
        rows = [
            (name, column, meaning)
            for name, table in self.tables.items()
            for column, meaning in table.columns.items()
        ]
        return {**self.tables, CODEBOOK: ExportTable(columns, lambda: rows)}
