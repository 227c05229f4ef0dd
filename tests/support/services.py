"""Scratch PostgreSQL and Redis servers on loopback, which can be stopped and started again."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.needs import INITDB, REDIS
from tests.support.server import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class PostgreSQL:
    """`stop` is a crash. Without `fsync` it survives that, but not one of the machine."""

    def __init__(self, *, fsync=False):
        self.port, self._fsync = free_port(), "" if fsync else "-F"
        self.url = f"postgres://commons@127.0.0.1:{self.port}/commons"
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None

    def __enter__(self):
        self._folder = tempfile.mkdtemp()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._call("initdb", "-D", "data", "-U", "commons", "-A", "trust", "-E", "UTF8", "-N")
        self.start()
        self._call("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "commons", "commons")
        return self

    def __exit__(self, *_error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        if not is_listening(self.port):
            options = f"-h 127.0.0.1 -p {self.port} -k '' {self._fsync}"
            self._call("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def stop(self):
        if is_listening(self.port):
            self._call("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    @property
    def pid(self):
        return int(Path(self._folder, "data/postmaster.pid").read_text().split()[0])

    def _call(self, program, *flags):
        command = [Path(INITDB).resolve().with_name(program), *flags]
        subprocess.run(
            command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL
        )


class Redis:
    def __init__(self, flags=("--save", "")):
        self.port, self._flags = free_port(), flags
        self.url = f"redis://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_error):
        self.stop()

    def start(self):
        if not is_listening(self.port):
            command = [REDIS, *self._flags, "--bind", "127.0.0.1", "--port", str(self.port)]
            self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            wait_until(lambda: is_listening(self.port))

    @property
    def pid(self):
        return self._process.pid

    def stop(self):
        self._process.kill()
        self._process.wait()
