"""Exporting a room or a run to a file, and importing a JSON export."""

import json
from dataclasses import replace
from io import BytesIO
from typing import IO, NoReturn
from uuid import UUID, uuid4

from django.db import DataError, IntegrityError
from pydantic import ValidationError

from games.accounts.models import Visitor
from games.classroom.exports import archive as rooms
from games.classroom.exports import research
from games.classroom.models import Room
from games.courses.exports import archive as courses
from games.experiments import archive as runs
from games.experiments.models import Run
from games.exports import writers
from games.exports.archive import FORMAT
from games.exports.tables import Dataset
from games.labels.models import HistoryItem
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import check_file_size, too_many_collections
from server_sim.progress import Progress, unwatched
from server_sim.schema.messages import problems_in

MAX_IMPORT_BYTES = 250_000_000
MAX_ANONYMOUS_IMPORT_BYTES = 25_000_000
# An empty list takes three bytes in the file and sixty in memory. Exports have far fewer lists.
BYTES_FOR_EACH_LIST = 20
WHOLE = "all"


def dataset_of(item: HistoryItem, *, for_others: bool = False) -> Dataset:
    """`for_others` leaves out the note, the tags and the students' nicknames."""
    if isinstance(item, Room):
        return rooms.dataset(item, for_others=for_others)
    assert isinstance(item, Run)
    return runs.dataset(item, for_others=for_others)


def export(item: HistoryItem, name: str, *, for_others: bool = False) -> bytes | None:
    """`name` is `all.xlsx`, `all.json`, a table's and `.csv`, or a file's. Else there is None."""
    dataset = dataset_of(item, for_others=for_others)
    if name == research.NAME and isinstance(item, Room) and not for_others:
        about = {"title": item.title, "seed": str(item.seed), "rematches": str(item.rematches)}
        dataset = replace(dataset, about=about, tables=research.tables(item, dataset.tables))
        name = f"{WHOLE}.xlsx"
    tables = {f"{key}.csv": table for key, table in dataset.with_codebook().items()}
    whole = {f"{WHOLE}.xlsx": writers.write_xlsx, f"{WHOLE}.json": writers.write_json}
    if name not in {*tables, *whole, *dataset.files}:
        return None
    # Written whole before it is sent, so that an error cannot pass for a short file.
    file = BytesIO()
    if name in tables:
        writers.write_csv(tables[name], file)
    elif name in dataset.files:
        file.write(dataset.files[name]().encode())
    else:
        whole[name](dataset, file)
    return file.getvalue()


def import_file(
    owner: Visitor, file: IO[bytes], uid: UUID | None = None, progress: Progress = unwatched
) -> HistoryItem:
    """All of it or none of it. `uid` is what the new room or run is to have."""
    document = _read(file, largest_import(owner))
    try:
        if document.get("type") == "room":
            return rooms.restore(owner, document, uid or uuid4(), progress)
        if document.get("type") == "course":
            return courses.restore(owner, document, uid or uuid4(), progress)
        return runs.restore(owner, document, uid or uuid4())
    except ValidationError as error:
        raise InputError(problems_in(error)) from None
    except InputError:
        raise
    except (ArithmeticError, LookupError, ValueError, IntegrityError, DataError):
        cause = _("is damaged: its parts do not fit together. Export it again")
        raise InputError.because(cause) from None


def largest_import(owner: Visitor) -> int:
    return MAX_IMPORT_BYTES if owner.user_id else MAX_ANONYMOUS_IMPORT_BYTES


def _read(file: IO[bytes], largest: int) -> dict[str, object]:
    check_file_size(len(content := file.read(largest + 1)), largest)
    if content.count(b"{") + content.count(b"[") > (most := largest // BYTES_FOR_EACH_LIST):
        raise too_many_collections(most)
    try:
        document = json.loads(content, parse_constant=_refuse_number)
    except (ValueError, RecursionError):
        cause = _("is not whole, valid JSON. Only a JSON export can be imported")
        raise InputError.because(cause) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        cause = _("is not an export from Server Commons. A scenario file goes in the sandbox")
        raise InputError.because(cause)
    return document


def _refuse_number(name: str) -> NoReturn:
    raise ValueError(name)
