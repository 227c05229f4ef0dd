"""Django's sessions in the database, read with no queryset. Joining reads one four times."""

from typing import Any

from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

from games import rows


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        found = rows.fetch(
            "SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s",
            [str(self.session_key).replace("\0", ""), now],
        )
        if not found:
            self._session_key = None
        return self.decode(found[0][0]) if found else {}

    def exists(self, session_key: str) -> bool:
        return bool(
            rows.fetch("SELECT 1 FROM django_session WHERE session_key = %s", [session_key])
        )
