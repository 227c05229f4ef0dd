"""The web process and its workers, from start to Ctrl-C."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from games.core.open_files import raise_open_file_limit
from games.embedded.addresses import Addresses
from games.embedded.supervisor import Child, running, workers_for
from games.operations import web
from games.operations.startup import own_data_dir, using_the_database

# The queue of each worker. The two long ones share a sweep between them.
WORKERS = ("class", "short", "long", "long")


def serve(
    listener: socket.socket,
    addresses: Addresses,
    greet: Callable[[Path, str | None], None],
    *,
    monitors: bool = False,
) -> None:
    """`greet` gets the data folder and, until there is a teacher, the path that creates one."""
    os.environ["SERVER_SIM_PUBLIC_URL"] = addresses.public_url
    os.environ["SERVER_SIM_INTERNAL_URL"] = addresses.local_url
    os.environ["SERVER_SIM_ALLOWED_HOSTS"] = ",".join(
        [*addresses.host_names, os.environ.get("SERVER_SIM_ALLOWED_HOSTS", "")]
    )
    raise_open_file_limit()
    # Uvicorn raises a signal again after shutting down; as an exception it lets us clean up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), own_data_dir() as folder:
        with using_the_database():
            from games.operations import preparation

            setup_path = preparation.prepare_database()
            preparation.prepare_static_files()
            preparation.prepare_own_workers()
            children = workers_for(WORKERS) + ([_monitor(folder)] if monitors else [])
        with running(children):
            _Server(lambda: greet(folder, setup_path)).run([listener])


def _monitor(folder: Path) -> Child:
    from django.conf import settings

    from games.machines.services import token_of_this_machine
    from games.monitor.sending import TOKEN_VARIABLE

    words = ["games.embedded.monitor", settings.REHEARSAL_URL, str(folder / "monitor.sqlite3")]
    return Child("monitor", words, {TOKEN_VARIABLE: token_of_this_machine(), "no_proxy": "*"})


class _Server(uvicorn.Server):
    def __init__(self, when_ready: Callable[[], None]) -> None:
        super().__init__(uvicorn.Config(web.APPLICATION, **web.options()))
        self._when_ready = when_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._when_ready()
