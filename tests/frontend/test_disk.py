"""A disk that is about to fill up. The tests in `served` have one that is full."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from games.core import disk_space
from games.logs.models import Log
from tests.support.logs import TWO_USERS


@pytest.fixture(autouse=True)
def _little_room(monkeypatch):
    monkeypatch.setattr(disk_space, "free_bytes", lambda: disk_space.LOW_BELOW_BYTES - 1)


def test_the_status_warns_while_classes_can_still_play(signed_in):
    assert "The disk is almost full" in signed_in.get("/status/").text
    assert signed_in.get("/status.json").json()["disk"] is False
    assert signed_in.get("/healthz").status_code == 200


def test_an_upload_does_not_take_the_room_that_classes_need(signed_in):
    answer = signed_in.post("/logs/", {"file": SimpleUploadedFile("a.csv", TWO_USERS.encode())})
    assert ("disk is too full" in answer.text, Log.objects.count()) == (True, 0)
