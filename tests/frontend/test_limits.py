from dataclasses import replace

from frontend import middleware


def test_a_flood_of_posts_is_refused_for_a_minute(client, db, frozen, monkeypatch):
    monkeypatch.setattr(
        middleware, "POSTS_BY_ADDRESS", replace(middleware.POSTS_BY_ADDRESS, most=2)
    )
    assert [client.post("/play/").status_code for _post in range(3)] == [400, 400, 429]
    frozen.shift(60)
    assert client.post("/play/").status_code == 400


def test_pages_forbid_content_from_other_hosts(client, db):
    assert client.get("/")["Content-Security-Policy"].startswith("default-src 'self';")
