"""Django's sessions in the database, made quicker to read and independent of the secret."""

from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.backends.base import VALID_KEY_CHARS
from django.contrib.sessions.models import Session
from django.core import signing
from django.utils import timezone
from django.utils.crypto import get_random_string

from games.core import sql

# These rows never leave the server, so the signature only tells damage. With a fixed key, a browser
# keeps its seat and its work when the secret changes. A sign-in still depends on the secret.
_KEY = "session"


class SessionStore(db.SessionStore):
    def encode(self, session_dict: dict[str, Any]) -> str:
        return signing.dumps(session_dict, _KEY, self.key_salt, self.serializer, compress=True)

    def decode(self, session_data: bytes | str) -> dict[str, Any]:
        try:
            return dict(signing.loads(str(session_data), _KEY, self.key_salt, self.serializer))
        except signing.BadSignature:
            return super().decode(session_data)

    def load(self) -> dict[str, Any]:
        """With no queryset, since joining reads a session four times."""
        found = sql.select(Session, session_key=str(self.session_key).replace("\0", ""))
        if found and found[0].expire_date > timezone.now():
            return self.decode(found[0].session_data)
        self._session_key = None
        return {}

    def create(self) -> None:
        """With one statement. Two keys of 32 random characters are never the same."""
        self._session_key = get_random_string(32, VALID_KEY_CHARS)
        sql.insert(self.create_model_instance(self._get_session(no_load=True)), needs_id=False)  # type: ignore[attr-defined]
        self.modified = True
