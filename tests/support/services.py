"""Scratch PostgreSQL and Redis servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.server import wait_until

_DEBIANS = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
INITDB = shutil.which("initdb") or next(reversed(_DEBIANS), None)
REDIS = shutil.which("redis-server")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def postgresql():
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    port, pg_ctl = free_port(), Path(INITDB).with_name("pg_ctl")
    with tempfile.TemporaryDirectory() as folder:

        def call(*command):
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        call(INITDB, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        call(pg_ctl, "-D", "data", "-l", "log", "-o", options, "start")
        try:
            yield f"postgres://postgres@127.0.0.1:{port}/postgres"
        finally:
            call(pg_ctl, "-D", "data", "-m", "immediate", "stop")


@contextmanager
def redis():
    port = free_port()

    command = [REDIS, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.terminate()
