from frontend import database
from frontend.sockets.base import Socket
from games.accounts.models import Visitor
from games.classroom import announce, snapshots
from games.classroom.models import Room


class ConsoleSocket(Socket):
    def find_subject(self, visitor: Visitor, uid: str) -> int | None:
        return Room.objects.filter(visitor.owns(), uid=uid).values_list("pk", flat=True).first()

    async def subscribe(self) -> None:
        await self.join_channel(announce.console_channel(self.subject_id))

    async def send_snapshot(self) -> None:
        await self.send_json(await database.call(snapshots.for_console, self.subject_id))
