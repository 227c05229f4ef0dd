from dataclasses import replace
from threading import Semaphore

from django.test import Client

from frontend import middleware, slow_requests
from games.core.pubsub import pubsub
from tests.support.api import api
from tests.support.scenarios import essay


def test_a_flood_of_posts_is_refused_for_a_minute(client, db, frozen, monkeypatch):
    monkeypatch.setattr(middleware, "POSTS", replace(middleware.POSTS, most=2))
    assert [client.post("/play/").status_code for _post in range(3)] == [400, 400, 429]
    frozen.shift(60)
    assert client.post("/play/").status_code == 400


def test_dragging_sliders_does_not_use_up_what_joining_needs(client, db, monkeypatch):
    monkeypatch.setattr(middleware, "POSTS", replace(middleware.POSTS, most=1))
    assert {api(client, "post", "previews/scenario", essay()).status_code for _ in range(3)} == {
        200
    }
    assert client.post("/play/").status_code == 400


def test_pages_forbid_content_from_other_hosts(client, db):
    assert client.get("/")["Content-Security-Policy"].startswith("default-src 'self';")


def test_a_flood_does_not_stop_students_or_teachers_at_its_address(
    new_class, signed_in, monkeypatch
):
    monkeypatch.setattr(middleware, "POSTS", replace(middleware.POSTS, most=2))
    room, student = new_class(start=False).room, Client()
    assert [Client().post("/sign-in/").status_code for _post in range(3)] == [200, 200, 429]
    student.get(f"/join/{room.code}/")
    assert student.post(f"/join/{room.code}/", {"nickname": "Otter"}).status_code == 302
    assert api(signed_in, "post", f"rooms/{room.uid}/controls/start").status_code == 200


def test_downloads_cannot_take_every_thread_from_a_class(new_class, signed_in, monkeypatch):
    monkeypatch.setattr(pubsub, "_loop", object())
    monkeypatch.setattr(slow_requests.FILES, "fewest_sockets", 0)
    monkeypatch.setattr(slow_requests.FILES, "places", Semaphore(0))
    refused = signed_in.get(f"/rooms/{new_class().room.uid}/moves.csv")
    assert (refused.status_code, "The server is busy" in refused.text) == (409, True)
