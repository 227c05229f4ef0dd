"""How long phones stay let in. `tests/served` has the switch itself."""

import asyncio

import pytest

from games.embedded import network
from games.embedded.phone_access import PhoneAccess
from tests.support.server import wait_until
from tests.support.services import free_port, is_listening


@pytest.fixture
def is_open_after(tmp_path, monkeypatch, frozen):
    """Lets phones in, and then lets time pass, in steps that are each at the address or away."""
    monkeypatch.setattr(network, "networks", lambda: {"127.0.0.1": "Wi-Fi"})

    def pass_time(access, port, steps):
        access.open("127.0.0.1")
        for minutes, is_there in steps:
            monkeypatch.setattr(network, "is_own_address", lambda _address, so=is_there: so)
            frozen.shift(60 * minutes)
            access.renew_or_close()
        is_open = bool(access.url)
        if not is_open:
            wait_until(lambda: not is_listening(port))
        access.stop()
        return is_open

    async def serve(steps, folder):
        port = free_port()
        return await asyncio.to_thread(pass_time, PhoneAccess(port, folder), port, steps)

    return lambda *steps, folder=tmp_path: asyncio.run(serve(steps, folder))


def test_they_stay_in_through_a_long_day_and_a_short_break_in_the_wifi(is_open_after):
    assert is_open_after(*[(20, True)] * 24, (10, False), (10, True))


def test_they_are_out_when_the_computer_comes_back_from_another_network(is_open_after):
    assert not is_open_after((20, False), (20, False), (1, True))


def test_they_are_out_when_the_computer_wakes_the_next_day(is_open_after):
    assert not is_open_after((24 * 60, True))


def test_a_folder_that_cannot_be_written_to_does_not_keep_them_out(is_open_after, tmp_path):
    assert is_open_after((1, True), folder=tmp_path / "gone")
