import pytest

from games.embedded import supervisor
from games.embedded.supervisor import Child, running
from tests.support.server import wait_until


@pytest.fixture
def started(monkeypatch):
    processes, start = [], supervisor._start
    monkeypatch.setattr(supervisor, "SECONDS_BETWEEN_CHECKS", 0.01)
    monkeypatch.setattr(supervisor, "SECONDS_BETWEEN_STARTS", 0)
    monkeypatch.setattr(supervisor, "SECONDS_KEPT_UNNEEDED", 0.05)
    monkeypatch.setattr(
        supervisor, "_start", lambda child: processes.append(start(child)) or processes[-1]
    )
    return processes


def test_a_child_runs_only_while_it_is_needed(started):
    checks, needs = [], [False]
    # This module waits for its standard input, which the supervisor holds open.
    child = Child("reader", ["json.tool"], is_needed=lambda: checks.append(1) or needs[0])
    with running([child]):
        wait_until(lambda: len(checks) > 2)
        assert not started
        for count in (1, 2):
            needs[0] = True
            wait_until(lambda count=count: len(started) == count)
            assert started[-1].poll() is None
            needs[0] = False
            wait_until(lambda: started[-1].poll() is not None)
