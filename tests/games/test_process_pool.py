import os
import subprocess
import sys

import psutil
import pytest

from games.core.process_pool import ProcessPool
from server_sim import InputError
from server_sim.theory import read_game
from tests.support.server import is_alive, wait_until


@pytest.fixture
def pool():
    yield (pool := ProcessPool())
    pool.stop()


def test_a_process_that_was_killed_is_replaced(pool):
    first = pool.call(os.getpid)
    os.kill(first, 9)
    assert pool.call(os.getpid) not in (first, os.getpid())


def test_bad_input_comes_back_with_its_cause(pool):
    with pytest.raises(InputError) as here:
        read_game("nonsense")
    with pytest.raises(InputError) as there:
        pool.call(read_game, "nonsense")
    assert str(there.value) == str(here.value)
    assert pool.call(print, "This must not get among the answers.") is None


def test_a_busy_process_ends_when_its_parent_is_killed():
    code = """
import os, time
from games.core.process_pool import ProcessPool
pool = ProcessPool()
print(pool.call(os.getpid), flush=True)
pool.call(time.sleep, 600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert child.nice() > psutil.Process(parent.pid).nice()
        parent.kill()
    wait_until(lambda: not is_alive(child))


def test_it_starts_after_the_working_folder_has_been_deleted(pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert pool.call(os.getpid) != os.getpid()
