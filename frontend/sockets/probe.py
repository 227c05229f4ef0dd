from typing import Any

from frontend.sockets.base import Socket
from games.accounts.models import Visitor
from games.classroom.services import phone_checks


class ProbeSocket(Socket):
    """That it opens at all is the test."""

    keeps_cookies = False

    def find_subject(self, visitor: Visitor, uid: Any) -> int | None:
        self.keeps_cookies = bool(visitor.token)
        return (
            phone_checks.open_with(uid).update(has_socket=True, keeps_cookies=self.keeps_cookies)
            or None
        )

    async def send_snapshot(self) -> None:
        await self.send_json({"type": "probed", "keeps_cookies": self.keeps_cookies})
