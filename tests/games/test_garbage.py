import gc

import pytest

from games.core import garbage


def test_the_collector_is_off_only_within_the_block_even_if_that_fails():
    with pytest.raises(ZeroDivisionError), garbage.not_collected():
        1 / gc.isenabled()
    assert gc.isenabled()
