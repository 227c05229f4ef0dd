"""What those with no account may make, and for how long."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.test import Client

from games.accounts import quotas
from games.catalog.models import Server
from games.classroom.models import Room
from games.experiments import runs
from games.experiments.models import Run
from games.history import cleanup
from tests.support.api import api
from tests.support.scenarios import essay
from tests.support.server import PASSWORD

MAKING = {
    "game": lambda client: client.post("/play/", {"role": "A"}),
    "run": lambda client: api(client, "post", "simulations", essay()),
    "server": lambda client: api(client, "post", "servers", {"name": "s", "spec": {"cores": 1}}),
}

pytestmark = pytest.mark.usefixtures("lesson", "queued")


def refused(make, clients):
    return [make(client).status_code == 409 for client in clients]


def make_one_of_each(client):
    assert not any(refused(make, [client])[0] for make in MAKING.values())


def counts():
    return [Room.objects.count(), Run.objects.count(), Server.objects.count()]


@pytest.mark.parametrize("make", MAKING.values(), ids=MAKING)
def test_each_browser_and_all_of_them_have_a_cap_but_teachers_do_not(make, signed_in, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_FOR_A_BROWSER", 1)
    monkeypatch.setattr(quotas, "MAX_FOR_ALL", 2)
    first = Client()
    clients = [first, first, Client(), Client(), signed_in, signed_in]
    assert refused(make, clients) == [False, True, False, True, False, False]


def test_new_browsers_do_not_get_round_the_cap_on_an_address(monkeypatch, frozen):
    monkeypatch.setattr(quotas, "MADE_BY_ADDRESS", replace(quotas.MADE_BY_ADDRESS, most=1))
    clients = [Client(), Client(), Client(REMOTE_ADDR="192.0.2.8")]
    assert refused(MAKING["game"], clients) == [False, True, False]


def test_their_runs_cannot_fill_the_queue_that_debriefs_use(signed_in, monkeypatch):
    monkeypatch.setattr(runs, "MAX_UNFINISHED_ANONYMOUS", 7)
    clients = [*(Client() for _visitor in range(8)), signed_in]
    assert refused(MAKING["run"], clients) == [False] * 7 + [True, False]
    queues = list(Run.objects.order_by("pk").values_list("queue", flat=True))
    assert queues == ["short"] * 5 + ["long"] * 2 + ["short"]


def test_it_expires_unless_a_teacher_signs_in_there(frozen, signed_in, settings):
    presets, later_a_teacher = counts(), Client()
    for client in (Client(), signed_in, later_a_teacher):
        make_one_of_each(client)
    later_a_teacher.post("/sign-in/", {"username": "teacher", "password": PASSWORD})
    for days, left in ((settings.KEEP_VISITORS_DAYS - 1, 3), (2, 2)):
        frozen.shift(timedelta(days=days))
        cleanup.delete_expired()
        assert counts() == [each + left for each in presets]
