"""How uvicorn runs the web app, in one process or in several."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
from multiprocessing.process import BaseProcess
from typing import Any

import uvicorn
from django.conf import settings

from games.core.open_files import raise_open_file_limit

APPLICATION = "frontend.asgi:application"
MAX_SOCKET_MESSAGE_BYTES = 64 * 1024


def options() -> dict[str, Any]:
    return {
        "lifespan": "on",
        # Python's own loop for Windows stops listening for good if a phone hangs up while it is
        # connecting (CPython issue 93821).
        "loop": "winloop:new_event_loop" if sys.platform == "win32" else "auto",
        "log_config": None,
        "access_log": False,
        "server_header": False,
        "backlog": 2048,
        "forwarded_allow_ips": settings.TRUSTED_PROXIES,
        "ws_max_size": MAX_SOCKET_MESSAGE_BYTES,
        # A message is a few kB, and a hall is short of processor time before it is of bandwidth.
        "ws_per_message_deflate": False,
        "ws_ping_interval": 10,
        "ws_ping_timeout": 15,
        "timeout_graceful_shutdown": 3,
    }


def run(listener: socket.socket, processes: int) -> None:
    """A process that dies is replaced."""
    raise_open_file_limit()
    host, port = listener.getsockname()[:2]
    # It was opened to explain what stands in the way, if anything does.
    listener.close()
    # A process that is still loading on a busy machine must not be taken for dead.
    patience: dict[str, Any] = {"timeout_worker_healthcheck": 30}
    uvicorn.run(APPLICATION, host=host, port=port, workers=processes, **options() | patience)


def exit_with_parent() -> None:
    """For one of several web processes, which would otherwise go on holding the port."""

    def wait_and_stop(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=wait_and_stop, args=[parent], daemon=True).start()
