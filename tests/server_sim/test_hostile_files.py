"""Each file is read in a process that the kernel stops at a cap on memory and processor time."""

import subprocess
import sys

import pytest

from tests.support.hostile import HOSTILE
from tests.support.manual import ROOT

CAPPED = """
import resource, sys
from pathlib import Path
from server_sim import InputError
from tests.support.hostile import HOSTILE, READERS

resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
for file in Path(sys.argv[1]).iterdir():
    try:
        READERS[HOSTILE[file.name].reader](file.read_bytes(), file.name)
    except InputError as error:
        file.write_text(str(error), "utf-8")
"""


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    for name, hostile in HOSTILE.items():
        (folder / name).write_bytes(hostile.make())
    # Each of its threads would reserve memory that counts towards the cap.
    environment = {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", CAPPED, folder], cwd=ROOT, env=environment, check=True)
    return folder


@pytest.mark.parametrize("name", HOSTILE)
def test_a_small_file_that_would_fill_the_memory_is_refused_with_its_cause(refusals, name):
    assert HOSTILE[name].cause in (refusals / name).read_text("utf-8")[:2000]
