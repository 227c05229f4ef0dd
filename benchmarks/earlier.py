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


@contextmanager
def checkout(commit):
    """A folder with that commit's three packages, beside today's benchmarks and tests."""
    packages = ["server_sim", "games", "frontend"]
    archive = subprocess.check_output(["git", "archive", commit, *packages], cwd=ROOT)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder)
        for name in ("benchmarks", "tests"):
            Path(folder, name).symlink_to(ROOT / name)
        yield Path(folder)


def python_in(folder, *words, **options):
    """Runs Python so that it imports the product from this `folder`."""
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, cwd=folder, env=environment, check=True, **options)
