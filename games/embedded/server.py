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
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), own_data_dir() as folder:
        with using_the_database():
            from games.operations import preparation

            setup_path = preparation.prepare_database()
            preparation.prepare_static_files()
            preparation.prepare_own_workers()
            children = _workers() + ([_monitor(folder)] if monitors else [])
        with running(children):
            _Server(lambda: greet(folder, setup_path)).run([listener])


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
    def __init__(self, when_ready: Callable[[], None]) -> None:
        super().__init__(uvicorn.Config(web.APPLICATION, **web.options()))
        self._when_ready = when_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._when_ready()
