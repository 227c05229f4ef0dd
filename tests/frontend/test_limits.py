from dataclasses import replace

from frontend import middleware
from tests.support.api import api
from tests.support.scenarios import essay


def test_a_flood_of_posts_is_refused_for_a_minute(client, db, frozen, monkeypatch):
    monkeypatch.setattr(
        middleware, "POSTS_BY_ADDRESS", replace(middleware.POSTS_BY_ADDRESS, most=2)
    )
    assert [client.post("/play/").status_code for _post in range(3)] == [400, 400, 429]
    frozen.shift(60)
    assert client.post("/play/").status_code == 400


def test_dragging_sliders_does_not_use_up_what_joining_needs(client, db, monkeypatch):
    monkeypatch.setattr(
        middleware, "POSTS_BY_ADDRESS", replace(middleware.POSTS_BY_ADDRESS, most=1)
    )
    assert {api(client, "post", "previews/scenario", essay()).status_code for _ in range(3)} == {
        200
    }
    assert client.post("/play/").status_code == 400


def test_pages_forbid_content_from_other_hosts(client, db):
    assert client.get("/")["Content-Security-Policy"].startswith("default-src 'self';")
