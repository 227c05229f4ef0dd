"""The monitor of `serve --monitor`. It lives no longer than the process that started it."""

import os
import sys
from pathlib import Path

from games.embedded.supervisor import GIVEN_UP, exit_with_supervisor
from games.monitor.buffer import Buffer
from games.monitor.sending import TOKEN_VARIABLE, Sender, watch
from server_sim.errors import InputError


def _warn(text: str) -> None:
    print(f"The monitor: {text}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    exit_with_supervisor()
    url, buffer = sys.argv[1], Buffer(Path(sys.argv[2]))
    sender = Sender(url, os.environ[TOKEN_VARIABLE], buffer, _warn, expects_to_work=True)
    try:
        watch(buffer, sender, None, _warn)
    except InputError as error:
        _warn(f"It has stopped, since {error}.")
        sys.exit(GIVEN_UP)
