from types import SimpleNamespace

import pytest

from games.embedded import addresses
from games.embedded.addresses import Addresses

LAPTOP = {
    "lo": ["127.0.0.1"],
    "docker0": ["172.17.0.1"],
    "utun3": ["10.8.0.2"],
    "eth0": ["169.254.3.4"],
    "wlan0": ["192.168.1.20"],
}


@pytest.fixture
def bound_to(monkeypatch):
    def bound_to(host, interfaces=LAPTOP, public_url=""):
        monkeypatch.setattr(addresses, "addresses_by_interface", lambda: interfaces)
        return Addresses.of(SimpleNamespace(getsockname=lambda: (host, 8000)), host, public_url)

    return bound_to


def test_phones_get_the_wifi_address_before_containers_and_vpns(bound_to):
    found = bound_to("0.0.0.0")
    assert (found.local_url, found.public_url) == (
        "http://127.0.0.1:8000",
        "http://192.168.1.20:8000",
    )
    assert "http://10.8.0.2:8000" in found.other_urls
    assert "192.168.1.20" in found.host_names


def test_loopback_has_no_address_for_phones(bound_to):
    assert bound_to("127.0.0.1").public_url == ""
    assert bound_to("::1").local_url == "http://[::1]:8000"
    assert bound_to("0.0.0.0", {"lo": ["127.0.0.1"]}).public_url == ""


def test_a_given_address_wins(bound_to):
    found = bound_to("0.0.0.0", public_url="https://commons.example.org/")
    assert (found.public_url, found.other_urls) == ("https://commons.example.org", [])
