"""The web process and its workers, from start to Ctrl-C."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from uvicorn.server import HANDLED_SIGNALS

from games.core.open_files import raise_open_file_limit
from games.embedded import phone_access
from games.embedded.addresses import Addresses
from games.embedded.supervisor import Child, running, worker_for
from games.operations import web
from games.operations.startup import own_data_dir, using_the_database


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
    for stopping in HANDLED_SIGNALS:
        signal.signal(stopping, signal.default_int_handler)
    with suppress(KeyboardInterrupt), own_data_dir() as folder:
        with using_the_database():
            from games.operations import preparation

            setup_path = preparation.prepare_database()
            preparation.prepare_static_files()
            preparation.prepare_own_workers()
            children = _workers() + ([_monitor(folder)] if monitors else [])
        with running(children):
            may_let_phones_in = addresses.is_loopback and not addresses.public_url
            server = _Server(folder, lambda: greet(folder, setup_path), may_let_phones_in)
            server.run([listener])


def _workers() -> list[Child]:
    """Each holds 100 MB, so all but one run only while they are needed."""
    from games.core.pubsub import pubsub
    from games.experiments import workers

    workers.started_on_demand.update(("class", "long"))
    return [
        worker_for("short"),
        # It is ready before a lesson ends, since it starts when anyone comes into a room.
        worker_for("class", lambda: bool(pubsub.count_topics() or workers.count_wanted("class"))),
        # The two share the parts of a sweep or of a large solve.
        worker_for("long", lambda: workers.count_wanted("long") > 0),
        worker_for("long", lambda: workers.count_wanted("long") > 1),
    ]


def _monitor(folder: Path) -> Child:
    from django.conf import settings

    from games.machines.services import token_of_this_machine
    from games.monitor.sending import TOKEN_VARIABLE

    words = ["games.embedded.monitor", settings.REHEARSAL_URL, str(folder / "monitor.sqlite3")]
    return Child("monitor", words, {TOKEN_VARIABLE: token_of_this_machine(), "no_proxy": "*"})


class _Server(uvicorn.Server):
    def __init__(
        self, folder: Path, when_ready: Callable[[], None], may_let_phones_in: bool
    ) -> None:
        super().__init__(uvicorn.Config(web.APPLICATION, **web.options()))
        self._folder, self._when_ready = folder, when_ready
        self._may_let_phones_in = may_let_phones_in

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        assert sockets
        port = sockets[0].getsockname()[1]
        await super().startup(sockets)
        if not self.started:
            return
        if self._may_let_phones_in:
            phone_access.current = phone_access.PhoneAccess(port, self._folder)
            await asyncio.to_thread(phone_access.current.resume)
        self._when_ready()

    async def on_tick(self, counter: int) -> bool:
        """Uvicorn calls it ten times a second."""
        if phone_access.current and counter % 100 == 0:
            await asyncio.to_thread(phone_access.current.renew_or_close)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if phone_access.current:
            await asyncio.to_thread(phone_access.current.stop)
        await super().shutdown(sockets)
