"""Real processes for the sampler to find."""

import itertools
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

_uids = itertools.count(3_000_000 + 100 * (os.getpid() % 100_000))

# It loads all that it needs before it becomes the other user, who may not be able to read Python.
_PARTY = """
import os, sys
uid, workers, nice, megabytes = map(int, sys.argv[1:])
shared = b"x" * (megabytes << 20)
os.nice(nice - os.nice(0))
if uid >= 0:
    os.setuid(uid)
for _ in range(workers):
    if not os.fork():
        os.write(1, b".")
        while True:
            pass
sys.stdin.read()
# The input also ends when the test is killed, and the loops must not outlive it.
os.killpg(os.getpid(), 9)
"""


@contextmanager
def busy(workers, uid=-1, nice=0, megabytes=0, **options):
    """Forked busy loops in a session of their own. They share `megabytes` of memory."""
    command = [sys.executable, "-I", "-S", "-c", _PARTY, *map(str, (uid, workers, nice, megabytes))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, **options or {"start_new_session": True}) as master:
        try:
            assert len(master.stdout.read(workers)) == workers
            yield master
        finally:
            with suppress(ProcessLookupError):
                os.killpg(master.pid, signal.SIGKILL)


def unused_uids(count):
    """New ones each time, so that no test sees another's loops."""
    return list(itertools.islice(_uids, count))
