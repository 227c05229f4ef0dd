"""An embedded server in another process, with data that is thrown away."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from games.core.child_processes import IN_ITS_OWN_SESSION
from server_sim.errors import InputError
from server_sim.i18n import phrase as _

_COMMAND = (sys.executable, "-P", "-m", "games.cli")
_SETTINGS = ("SERVER_SIM_", "DATABASE_URL", "REDIS_URL")
_NEW_TOKEN = (
    "from django.contrib.auth.models import User; from games.accounts import tokens; "
    "print(tokens.create(User.objects.create_user('rehearsal').pk, 'rehearsal'))"
)


@dataclass(frozen=True)
class ScratchServer:
    url: str
    token: str
    pid: int


@contextmanager
def scratch_server() -> Iterator[ScratchServer]:
    with tempfile.TemporaryDirectory(prefix="server-sim-rehearsal-") as folder:
        environment = {key: os.environ[key] for key in os.environ if not key.startswith(_SETTINGS)}
        environment["SERVER_SIM_DATA_DIR"] = folder
        serve = [*_COMMAND, "serve", "--port", "0", "--json"]
        # It stays up through Ctrl-C, until the rehearsal has let go of it.
        with subprocess.Popen(
            serve, env=environment, stdout=subprocess.PIPE, **IN_ITS_OWN_SESSION
        ) as server:
            try:
                assert server.stdout is not None
                if not (ready := server.stdout.readline()):
                    raise InputError.because(_("the scratch server did not start"))
                shell = [*_COMMAND, "manage", "shell", "--verbosity", "0", "--command", _NEW_TOKEN]
                token = subprocess.check_output(shell, env=environment, text=True).strip()
                yield ScratchServer(json.loads(ready)["url"], token, server.pid)
            finally:
                _stop(server)


def _stop(server: subprocess.Popen[bytes]) -> None:
    """Windows ends it at once, and cannot delete its folder until the workers have ended too."""
    workers = []
    with suppress(psutil.Error):
        workers = psutil.Process(server.pid).children(recursive=True)
    server.terminate()
    server.wait()
    if sys.platform == "win32":
        psutil.wait_procs(workers, timeout=30)
