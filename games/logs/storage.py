"""A log's file, into the database and out again."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID

from django.db.models import Sum

from games.accounts.models import Visitor
from games.accounts.quotas import ANONYMOUS, check_quota
from games.core import disk_space
from games.core.batches import delete_in_batches
from games.logs.models import AN_EXPORT, Log, Piece
from server_sim import traces
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _

MAX_UPLOAD_BYTES = 250_000_000
MAX_ANONYMOUS_UPLOAD_BYTES = 25_000_000
MAX_LOGS = 50
MAX_ANONYMOUS_BYTES = 2_000_000_000
MAX_BYTES_FOR_SHORT_QUEUE = 5_000_000
# On SQLite, a class waits for as long as one takes to write.
PIECE_BYTES = 250_000
PIECES_DELETED_AT_ONCE = 4


def largest_upload(owner: Visitor) -> int:
    return MAX_UPLOAD_BYTES if owner.user_id else MAX_ANONYMOUS_UPLOAD_BYTES


def store(owner: Visitor, name: str, file: IO[bytes], lab: str = "") -> Log:
    size = file.seek(0, 2)
    _check_room(owner, size, lab)
    title = "".join(each for each in PurePath(name).name if each.isprintable())[:80]
    log = Log.objects.create(**owner.as_owner(), name=title or "log", lab=lab)
    try:
        file.seek(0)
        for number, content in enumerate(iter(lambda: file.read(PIECE_BYTES), b"")):
            if number == 0:
                # What is packed may unpack to any size. Only text starts with no control character.
                is_text = all(byte > 31 or byte in b"\t\r\n" for byte in content[:200])
                log.is_quick_to_read = is_text and size <= MAX_BYTES_FOR_SHORT_QUEUE
            packed = zlib.compress(content, 3)
            Piece.objects.create(log=log, number=number, content=packed)
            log.stored_bytes += len(packed)
        log.save()
    except BaseException:
        delete(log)
        raise
    return log


def delete(log: Log) -> None:
    delete_content(log)
    log.delete()


def delete_content(log: Log) -> None:
    # With no size it cannot be opened, so nobody reads half of it.
    Log.objects.filter(pk=log.pk).update(stored_bytes=0)
    delete_in_batches(log.pieces.all(), PIECES_DELETED_AT_ONCE)


@contextmanager
def opened(uid: UUID) -> Iterator[IO[bytes]]:
    # One whose upload was cut off has no size.
    if (log := Log.objects.filter(uid=uid, stored_bytes__gt=0).first()) is None:
        raise InputError.because(_("the log is gone; upload it again"))
    with TemporaryFile() as file:
        read = 0
        for number in count():
            if (piece := log.pieces.filter(number=number).first()) is None:
                break
            file.write(zlib.decompress(piece.content))
            read += len(piece.content)
        if read != log.stored_bytes:
            raise InputError.because(_("the log is gone; upload it again"))
        file.seek(0)
        yield file


def read_jobs(uid: UUID, reading: traces.ReadOptions) -> traces.Log:
    with opened(uid) as file:
        return traces.read_log(file, reading)


def _check_room(owner: Visitor, size: int, lab: str) -> None:
    if not size:
        raise InputError.because(_("is empty"))
    if size > (largest := largest_upload(owner)):
        cause = _("is larger than %(limit)s MB; gzip it first", limit=largest // 10**6)
        raise InputError.because(cause)
    if not disk_space.has_room_for(size):
        cause = _("The server’s disk is too full for this file. Tell whoever runs the server.")
        raise RefusedError("disk_full", cause)
    if lab != AN_EXPORT and Log.open_to(owner).count() >= MAX_LOGS:
        raise RefusedError(
            "too_many", _("You have %(most)s of these. Delete one first.", most=MAX_LOGS)
        )
    check_quota(Log, owner)
    if not owner.user_id:
        held = Log.objects.filter(ANONYMOUS).aggregate(all=Sum("stored_bytes"))["all"] or 0
        if held + size > MAX_ANONYMOUS_BYTES:
            raise RefusedError(
                "full", _("This server has no more room for visitors with no account.")
            )
