"""Letting phones in while `serve` runs, by listening on one of this computer's networks too."""

import asyncio
import os
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import NamedTuple

import uvicorn
from django.conf import settings

from games.embedded import network
from games.operations import web
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

# A restart or a break in the Wi-Fi must not shut a class out. After this long without running at
# the address, whether stopped, asleep or on another network, the teacher has to choose again.
SECONDS_REMEMBERED = 30 * 60


class _SecondServer(uvicorn.Server):
    """It shares the first server's event loop and application, and leaves Ctrl-C to it."""

    def __init__(self) -> None:
        options = web.options()
        options["lifespan"] = "off"
        super().__init__(uvicorn.Config(web.APPLICATION, **options))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


class _Opening(NamedTuple):
    address: str
    server: _SecondServer
    serving: Future[None]


class PhoneAccess:
    """Make it on the event loop, and call its methods from other threads."""

    def __init__(self, port: int, folder: Path) -> None:
        self._port, self._remembered = port, folder / "phone-address"
        self._loop, self._lock = asyncio.get_running_loop(), RLock()
        self._opening: _Opening | None = None
        self._reachable_at = 0.0

    @property
    def url(self) -> str:
        """Empty while phones are kept out, and once the computer has left that network."""
        opening = self._opening
        if opening and network.is_own_address(opening.address):
            return f"http://{opening.address}:{self._port}"
        return ""

    def open(self, address: str) -> None:
        if address not in network.networks():
            raise InputError.because(_("This computer is no longer on that network."))
        with self._lock:
            if not (self._opening and self._opening.address == address):
                listener, server = network.listen(address, self._port), _SecondServer()
                self.close()
                if address not in settings.ALLOWED_HOSTS:
                    settings.ALLOWED_HOSTS.append(address)
                serving = asyncio.run_coroutine_threadsafe(server.serve([listener]), self._loop)
                self._opening = _Opening(address, server, serving)
            self._reachable_at = time.time()
            with suppress(OSError):
                self._remembered.write_text(address)

    def close(self) -> None:
        with self._lock:
            with suppress(OSError):
                self._remembered.unlink()
            # Not for long, since the server may be waiting for the very request that closes it.
            self.stop(seconds=1)

    def resume(self) -> None:
        """Opens again what was open before a restart, if the computer is on the same network."""
        with suppress(OSError, InputError):
            if time.time() - self._remembered.stat().st_mtime < SECONDS_REMEMBERED:
                self.open(self._remembered.read_text())

    def renew_or_close(self) -> None:
        """Call it every few seconds, since another network may later give out the same address."""
        with self._lock:
            if self._opening and time.time() - self._reachable_at > SECONDS_REMEMBERED:
                self.close()
            elif self.url:
                self._reachable_at = time.time()
                with suppress(OSError):
                    os.utime(self._remembered)

    def stop(self, seconds: float | None = None) -> None:
        opening, self._opening = self._opening, None
        if opening:
            opening.server.should_exit = True
            wait([opening.serving], seconds)


# Set by a `serve` that only this computer can reach. Any other server's flags decide who gets in.
current: PhoneAccess | None = None


def url() -> str:
    """Where phones have been let in, if they have."""
    return current.url if current else ""
