"""The embedded broker: kombu's SQLAlchemy transport, made quick to answer and cheap to wait on."""

import time
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy

# A file's time is too coarse to show every change.
SECONDS_BETWEEN_REAL_LOOKS = 2


class _Channel(sqlalchemy.Channel):
    """A look takes a write lock and two queries, so it is spared while the file is as it was."""

    _was_empty_at: tuple[object, ...] = ()

    def _get(self, queue: str, timeout: object = None) -> Any:
        file = Path(self.session.bind.url.database)
        changed_at = file.stat().st_mtime if file.exists() else time.time()
        state = queue, changed_at, time.monotonic() // SECONDS_BETWEEN_REAL_LOOKS
        if state == self._was_empty_at:
            raise Empty
        try:
            return super()._get(queue)  # type: ignore[no-untyped-call]
        except Empty:
            self._was_empty_at = state
            raise


def tune() -> None:
    # The transport takes both from its class alone. Its own interval is a whole second.
    sqlalchemy.Transport.Channel, sqlalchemy.Transport.polling_interval = _Channel, 0.1
