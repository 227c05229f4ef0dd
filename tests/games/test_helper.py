import os

import pytest

from games.helper import Helper
from server_sim import InputError
from server_sim.theory import read_game


@pytest.fixture
def helper():
    yield (helper := Helper())
    helper.stop()


def test_a_helper_that_was_killed_is_replaced(helper):
    first = helper.call(os.getpid)
    os.kill(first, 9)
    assert helper.call(os.getpid) not in (first, os.getpid())


def test_bad_input_comes_back_with_its_cause(helper):
    with pytest.raises(InputError) as here:
        read_game("nonsense")
    with pytest.raises(InputError) as there:
        helper.call(read_game, "nonsense")
    assert str(there.value) == str(here.value)
    assert helper.call(print, "This must not get among the answers.") is None
