"""Reading uploaded documents and exports, outside the web process."""

import time
from contextlib import AbstractContextManager
from threading import Semaphore
from typing import TypeVar

from django.core.files.uploadedfile import UploadedFile

from frontend.slow_requests import UPLOADS, run_in_pool, taking_one_of
from games.experiments import execution, workers
from games.history import import_queue
from games.labels.models import HistoryItem
from games.logs.models import Log
from server_sim.errors import RefusedError
from server_sim.io.documents import MAX_BYTES, parse_document
from server_sim.schema import Schema

SECONDS_BETWEEN_LOOKS = 0.1

_Document = TypeVar("_Document", bound=Schema)

# With the places of `UPLOADS`, fewer than the threads that serve pages.
_places_to_wait = Semaphore(2)


def parse_upload(schema: type[_Document], file: "UploadedFile[bytes]") -> _Document:
    """From JSON, YAML or TOML. Raises `InputError`."""
    return run_in_pool(UPLOADS, _parse, schema, file.read(MAX_BYTES + 1), file.name or "")


def _parse(schema: type[_Document], content: bytes, name: str) -> _Document:
    return schema.parse(parse_document(content, name))


def place_to_wait() -> AbstractContextManager[None]:
    """Whoever waits for an import holds one of the few threads that serve pages."""
    return taking_one_of(_places_to_wait)


def wait_if_there_is_room(upload: Log, seconds: float) -> HistoryItem | None:
    """For a page, which can show the import's progress instead."""
    try:
        with place_to_wait():
            return wait_for_import(upload, seconds)
    except RefusedError as refusal:
        if refusal.code != "busy":
            raise
        return None


def wait_for_import(upload: Log, seconds: float) -> HistoryItem | None:
    """None if it is still under way after so long. With no worker up, the process pool does it."""
    give_up_at = time.monotonic() + seconds
    while not (item := import_queue.outcome(upload)) and time.monotonic() < give_up_at:
        if not workers.alive()["short"]:
            run_in_pool(UPLOADS, execution.execute, upload.survey_id or 0)
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return item
