from pathlib import Path
from types import SimpleNamespace

import pytest

from games.embedded import container, network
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
        monkeypatch.setattr(network, "addresses_by_interface", lambda: interfaces)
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


def test_on_windows_wifi_comes_before_a_virtual_adapter_that_is_called_ethernet(bound_to):
    found = bound_to("0.0.0.0", {"Ethernet 2": ["192.168.56.1"], "Wi-Fi": ["10.0.0.5"]})
    assert found.public_url == "http://10.0.0.5:8000"


def test_loopback_has_no_address_for_phones(bound_to):
    assert bound_to("127.0.0.1").public_url == ""
    assert bound_to("::1").local_url == "http://[::1]:8000"
    assert bound_to("0.0.0.0", {"lo": ["127.0.0.1"]}).public_url == ""


def test_a_given_address_wins(bound_to):
    found = bound_to("0.0.0.0", public_url="https://commons.example.org/")
    assert (found.public_url, found.other_urls) == ("https://commons.example.org", [])


def test_a_container_does_not_hand_out_its_own_address(bound_to, monkeypatch):
    monkeypatch.setenv("SERVER_SIM_CONTAINER", "1")
    found = bound_to("0.0.0.0", {"eth0": ["172.17.0.2"]})
    assert (found.public_url, found.other_urls, "*" in found.host_names) == ("", [], True)
    assert "*" not in bound_to("0.0.0.0", public_url="http://192.168.1.20:8000").host_names
    monkeypatch.setenv("SERVER_SIM_ALLOWED_HOSTS", "commons.example.org")
    assert "*" not in bound_to("0.0.0.0").host_names


@pytest.mark.parametrize(
    ("source", "is_kept"),
    [
        (None, False),
        (f"/var/lib/docker/volumes/{'0a' * 32}/_data", False),
        ("/var/lib/docker/volumes/server-sim/_data", True),
        ("/home/teacher/my\\040data", True),
    ],
)
def test_a_containers_data_is_kept_only_in_a_volume_that_has_a_name(tmp_path, source, is_kept):
    mounts = ["600 500 0:50 / / rw - overlay overlay rw"]
    mounts += [f"601 600 8:1 {source} /data rw - ext4 /dev/sda1 rw"] if source else []
    (tmp_path / "mountinfo").write_text("\n".join(mounts))
    assert container.keeps(Path("/data"), tmp_path / "mountinfo") == is_kept
