"""Running a benchmark's own code against the product as it was at an earlier commit."""

import os
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
FIRST_RELEASE = "284c69e"

_PACKAGES = ["server_sim", "games", "frontend"]
_HARNESS = ["benchmarks", "tests"]
# The installed command would start today's server.
_RUN_WITH_ITS_OWN_SERVER = """
import os, runpy, sys
from tests.support.server import COMMAND
COMMAND[:] = ["env", f"PYTHONPATH={os.getcwd()}", sys.executable, "-m", "games.cli"]
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@contextmanager
def _extracted(commit, names):
    archive = subprocess.check_output(["git", "archive", commit, *names], cwd=ROOT)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder)
        yield Path(folder)


@contextmanager
def checkout(commit):
    """A folder with that commit's three packages, beside today's benchmarks and tests."""
    with _extracted(commit, _PACKAGES) as folder:
        for name in _HARNESS:
            (folder / name).symlink_to(ROOT / name)
        yield folder


def run_its_own_benchmark(commit, module, *flags):
    """For a benchmark whose messages to the server have changed since."""
    with _extracted(commit, _PACKAGES + _HARNESS) as folder:
        python_in(folder, "-c", _RUN_WITH_ITS_OWN_SERVER, module, *flags)


def python_in(folder, *words, **options):
    """Runs Python so that it imports the product from this `folder`."""
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, cwd=folder, env=environment, check=True, **options)
