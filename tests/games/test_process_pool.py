import os

import pytest

from games.core.process_pool import ProcessPool
from server_sim import InputError
from server_sim.theory import read_game


@pytest.fixture
def pool():
    yield (pool := ProcessPool())
    pool.stop()


def test_a_helper_that_was_killed_is_replaced(pool):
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
