"""Letting phones in from the page. A second loopback address stands for the Wi-Fi."""

import os
import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, new_room, sign_in
from tests.support.needs import needs
from tests.support.server import PATIENCE, Client, Server, wait_until

pytestmark = [needs("Linux"), pytest.mark.slow]

NETWORKS = """
from games.embedded import network
network.networks = lambda: {"127.0.0.2": "Wi-Fi", "127.0.0.3": "VPN"}
"""


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laptop")
    (folder / "networks.py").write_text(NETWORKS)
    with Server(folder, SERVER_SIM_PLUGINS=str(folder / "networks.py")) as server:
        yield server
    assert server.log() == ""


@pytest.fixture
def owner(laptop):
    teacher = laptop.teacher()
    yield teacher
    teacher.submit("/account/phones/")


def on_the_wifi(laptop):
    return laptop.url.replace("127.0.0.1", "127.0.0.2")


def is_open(url):
    try:
        return Client(url).get("/healthz").is_success
    except httpx.TransportError:
        return False


def test_the_owner_lets_phones_in_from_the_console_and_keeps_them_out_again(laptop, new_page):
    page, wifi = new_page(DESKTOP), on_the_wifi(laptop)
    room = new_room(sign_in(page, laptop))
    page.goto(f"{laptop.url}{room['page']}projector/")
    expect(page.get_by_text("Phones cannot open this address")).to_be_visible()
    page.goto(laptop.url + room["page"])
    assert not is_open(wifi)
    page.get_by_role("button", name="Let phones in").click()
    expect(page.locator("#join-link")).to_have_text(f"{wifi}/join/{room['code']}/")
    phone = Client(wifi)
    with phone.socket(phone.join(room["code"], "Otter")) as socket:
        socket.until()
        expect(page.locator("#players")).to_contain_text("Otter")
        # As from another tab, which does not know yet.
        laptop.teacher().submit("/account/phones/", address="127.0.0.2")
        assert socket.connection.ping().wait(PATIENCE)
        page.goto(f"{laptop.url}/account/")
        page.get_by_role("button", name="Keep phones out").click()
        wait_until(lambda: socket.connection.close_code)
    assert not is_open(wifi)
    expect(page.get_by_role("button", name="Let phones in")).to_be_visible()


def test_only_the_chosen_network_is_let_in(laptop, owner):
    wifi, vpn = on_the_wifi(laptop), laptop.url.replace("127.0.0.1", "127.0.0.3")
    for address, expected in [("127.0.0.2", (True, False)), ("127.0.0.3", (False, True))] * 2:
        owner.submit("/account/phones/", address=address)
        assert (is_open(wifi), is_open(vpn)) == expected


def test_an_address_that_is_not_offered_is_refused(laptop, owner):
    page = owner.submit("/account/phones/", address="127.0.0.4", next="//example.org/")
    assert (page.url.path, "no longer on that network" in page.text) == ("/account/", True)


def test_another_teacher_is_told_whom_to_ask(laptop, owner):
    link = re.search(r"/setup/[\w-]+/", owner.submit("/teachers/", label="A colleague").text)[0]
    colleague, password = Client(laptop.url), "green-kettle-7"
    colleague.submit(link, username="colleague", password1=password, password2=password)
    assert "Its administrator can let phones in" in colleague.get("/check/").text


@pytest.mark.parametrize(("minutes", "is_still_open"), [(20, True), (40, False)])
def test_the_choice_lasts_through_a_restart_soon_after(laptop, owner, minutes, is_still_open):
    owner.submit("/account/phones/", address="127.0.0.2")
    assert laptop.stop() == 0
    remembered = laptop.folder / "data dir/phone-address"
    os.utime(remembered, (then := remembered.stat().st_mtime - minutes * 60, then))
    laptop.start()
    assert is_open(on_the_wifi(laptop)) == is_still_open
    assert laptop.facts["public_url"] == (on_the_wifi(laptop) if is_still_open else None)
