"""The manual under /help/, and the site's links to it."""

import re
from urllib.parse import urljoin

import pytest

from frontend.presenters import manual

pytestmark = pytest.mark.django_db


def test_every_link_and_picture_can_be_followed_from_the_contents(client):
    bodies, waiting, anchors = {}, ["/help/"], set()
    while waiting:
        if (address := waiting.pop()) in bodies:
            continue
        response = client.get(address)
        assert response.status_code == 200, address
        bodies[address] = "" if response.streaming else response.text.partition("<article")[2]
        for link in re.findall(r'(?:href|src)="(?!https:)([^"]+)"', bodies[address]):
            page, _mark, anchor = urljoin(address, link).partition("#")
            waiting.append(page)
            anchors |= {(page, anchor)} if anchor else set()
    assert [each for each in anchors if f'id="{each[1]}"' not in bodies[each[0]]] == []
    unseen = {f"/help/{name}" for name in manual.files()} - bodies.keys()
    assert unseen <= {"/help/README", "/help/images/game.gif"}


@pytest.mark.parametrize(
    "target", sorted({*manual.HELP_BY_PATH.values(), *manual.HELP_BY_ROUTE.values()})
)
def test_each_pages_help_exists(client, target):
    page, _mark, anchor = target.partition("#")
    assert (f'id="{anchor}"' if anchor else "<h1 id=") in client.get(f"/help/{page}").text


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("/", ""),
        ("/solver/threats/", "guides/solver"),
        ("/labs/clasp/", "explanations/clasp"),
        ("/rooms/", "guides/history"),
        ("/no-such-page/", ""),
    ],
)
def test_a_page_links_to_its_own_help(client, path, target):
    assert f'href="/help/{target}">Help<' in client.get(path).text


@pytest.mark.parametrize("name", ["../README", "../pyproject.toml", "guides", "guides/phones.md"])
def test_nothing_but_the_manuals_own_pages_is_served(client, name):
    assert client.get(f"/help/{name}").status_code == 404
