"""The web process and its workers, from start to Ctrl-C."""

import os
import signal
import socket
import sqlite3
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import django
import uvicorn
from django.db import DatabaseError, connections
from filelock import FileLock, Timeout

from games.data_dir import data_dir
from games.embedded.addresses import Addresses
from games.embedded.supervisor import running_workers
from server_sim.errors import InputError
from server_sim.text import phrase as _

LARGEST_SOCKET_MESSAGE = 64 * 1024
OPEN_FILES = 10_240
# The queue of each worker. The two long ones share a sweep between them.
WORKERS = ("short", "long", "long")


def serve(
    listener: socket.socket, addresses: Addresses, greet: Callable[[Path, str | None], None]
) -> None:
    """`greet` gets the data folder and, until there is a teacher, the path that creates one."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "games.settings"
    os.environ["SERVER_SIM_PUBLIC_URL"] = addresses.public_url
    os.environ["SERVER_SIM_ALLOWED_HOSTS"] = ",".join(
        [*addresses.host_names, os.environ.get("SERVER_SIM_ALLOWED_HOSTS", "")]
    )
    _allow_many_connections()
    # Uvicorn raises a signal again after shutting down; as an exception it lets us clean up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _own_data_dir() as folder:
        setup_path = _prepare(folder)
        with running_workers(WORKERS):
            _Server(lambda: greet(folder, setup_path)).run([listener])


def _allow_many_connections() -> None:
    """macOS starts a process with room for 256 open files, and a class needs more."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@contextmanager
def _own_data_dir() -> Iterator[Path]:
    try:
        folder = data_dir()
        lock = FileLock(folder / "serve.lock", blocking=False)
        lock.acquire()
    except Timeout:
        cause = _(
            "another server-sim is already using %(folder)s. Stop it, or add --data-dir",
            folder=str(folder),
        )
        raise InputError.because(cause) from None
    except OSError as error:
        cause = _("cannot keep data in %(path)s: %(why)s", path=error.filename, why=error.strerror)
        raise InputError.because(cause) from None
    try:
        yield folder
    finally:
        lock.release()


def _prepare(folder: Path) -> str | None:
    django.setup()
    from django.urls import reverse

    from games.accounts.invitations import invite_first_teacher
    from games.embedded.preparation import prepare

    try:
        prepare()
        token = invite_first_teacher()
    except (DatabaseError, sqlite3.Error) as error:
        where = "DATABASE_URL" if os.environ.get("DATABASE_URL") else str(folder)
        cause = _("cannot use the database in %(where)s: %(why)s", where=where, why=str(error))
        raise InputError.because(cause) from None
    connections.close_all()
    return reverse("setup", args=[token]) if token else None


class _Server(uvicorn.Server):
    def __init__(self, when_ready: Callable[[], None]) -> None:
        # Static files and exports are plain files, which Django reads whole before sending.
        warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous")
        config = uvicorn.Config(
            "frontend.asgi:application",
            lifespan="on",
            log_config=None,
            access_log=False,
            backlog=2048,
            ws_max_size=LARGEST_SOCKET_MESSAGE,
            ws_ping_interval=10,
            ws_ping_timeout=15,
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)
        self._when_ready = when_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._when_ready()
