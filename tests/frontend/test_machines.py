import json
import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from games.accounts import tokens
from games.accounts.models import Visitor
from games.experiments import runs
from games.experiments.models import Run
from games.logs import storage
from games.logs.models import Log
from games.machines import dashboard, services, sources, thinning
from games.machines.models import Block, Machine
from games.machines.receiving import receive
from server_sim.machines import demo
from server_sim.traces.advice import summary
from server_sim.traces.advice.request import OwnRule
from server_sim.traces.advice.warnings import warnings
from tests.support.api import api
from tests.support.machines import batch_of, sample_of, seen

CROWDED = sample_of(
    ("annika", 120, 30, 60),
    ("bodil", 8, 2, 4),
    gpu_uses=[{"user": "cyrus", "gpus": 1, "memory_gb": 9}],
)
NAMES = re.compile("annika|bodil|cyrus")


@pytest.fixture
def made(frozen, signed_in, queued):
    return api(signed_in, "post", "machines", {"name": "stats"}).json()


@pytest.fixture
def machine(made):
    machine = Machine.objects.get()
    receive(machine.pk, batch_of([CROWDED] * 20))
    return machine


def bearing(token):
    return Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)


def send(token, batch=None):
    body = batch or batch_of([CROWDED]).model_dump_json()
    return bearing(token).post("/api/v1/machines/samples", body, "application/json")


def test_a_machines_token_sends_samples_and_opens_nothing_else(made, teacher):
    assert send(made["token"]).json() == {"new": 1}
    monitor = bearing(made["token"])
    paths = monitor.get("/api/v1/openapi.json").json()["paths"]
    opened = {
        path
        for path, methods in paths.items()
        for method in methods
        if getattr(monitor, method)(re.sub(r"\{\w+\}", made["id"], path)).status_code
        not in (401, 404)
    }
    assert opened == {"/api/v1/machines/samples"}
    assert monitor.get(made["page"]).status_code == 404
    assert send(tokens.create(teacher.pk, "script")).status_code == 401


def test_a_token_ends_with_a_new_one_a_closed_account_or_its_machine(made, signed_in, teacher):
    new = api(signed_in, "post", f"machines/{made['id']}/token").json()["token"]
    assert [send(each).status_code for each in (made["token"], new)] == [401, 200]
    type(teacher).objects.update(is_active=False)
    assert send(new).status_code == 401
    type(teacher).objects.update(is_active=True)
    api(signed_in, "delete", f"machines/{made['id']}")
    assert (send(new).status_code, Block.objects.count()) == (401, 0)


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"cores": 4}, "uses"),
        ({"seconds": 0}, "seconds"),
        ({"version": 2}, "version"),
        ({"uses": [{"user": "a\0", "workers": 1, "cores": 1, "memory_gb": 0}]}, "uses[0].user"),
    ],
)
def test_an_impossible_sample_is_refused_with_its_place(made, change, path):
    batch = batch_of([CROWDED]).model_dump()
    batch["samples"][0]["sample"] |= change
    [problem] = send(made["token"], json.dumps(batch)).json()["problems"]
    assert problem["path"] == f"samples[0].sample.{path}"


def test_the_token_is_shown_once_and_a_page_that_waits_does_not_use_it_up(signed_in):
    page = signed_in.post("/machines/", {"name": "stats"}).url
    assert "scm_" not in signed_in.get(page.partition("?")[0]).text
    assert send(re.search(r"scm_[\w-]+", signed_in.get(page).text)[0]).status_code == 200
    assert "scm_" not in signed_in.get(page).text


def all_that_a_link_gives(client, link, work):
    source = sources.find(Visitor(""), link.split("/")[-2])
    run = client.post(link, {"action": "best_rule", "seconds": 3600}).url
    work()
    with storage.opened(Log.objects.first().uid) as file:
        log = file.read().decode()
    return [
        dashboard.now_of(source).model_dump_json(),
        dashboard.past_of(source, dashboard.Span()).model_dump_json(),
        client.get(f"{link}scenario.json").text,
        client.get(f"{run}all.json").getvalue().decode(),
        log,
    ]


@pytest.mark.parametrize("sharing", ["named", "unnamed"])
def test_a_shared_link_has_the_names_only_if_the_owner_says_so(
    machine, signed_in, client, work, sharing
):
    settings = f"/machines/{machine.uid}/settings/"
    page = signed_in.post(settings, {"action": "share", "sharing": sharing}, follow=True)
    link = page.context["share_link"]
    given = all_that_a_link_gives(client, link, work)
    assert {bool(NAMES.search(each)) for each in given} == {sharing == "named"}
    assert str(machine.uid) not in client.get(link).text
    signed_in.post(settings, {"action": "share", "sharing": "private"})
    assert client.get(link).status_code == 404


def test_only_the_owner_marks_a_rule(machine, signed_in, client):
    services.change(machine, is_shared=True)
    mark = {"action": "mark", "name": "core_cap", "value": "8", "day": "2020-01-01"}
    client.post(f"/machines/{machine.share_token}/", mark)
    assert not machine.changes.exists()
    assert "needs a value" in signed_in.post(f"/machines/{machine.uid}/", mark | {"value": ""}).text
    too_soon = mark | {"day": seen(machine).today + timedelta(days=1)}
    assert "has not come yet" in signed_in.post(f"/machines/{machine.uid}/", too_soon).text
    signed_in.post(f"/machines/{machine.uid}/", mark)
    client.post(f"/machines/{machine.share_token}/", mark | {"action": "unmark"})
    assert "Core cap, 8 cores for each user" in client.get(f"/machines/{machine.share_token}/").text


def test_the_form_advises_from_the_present_load_and_not_on_a_silent_machine(
    machine, signed_in, frozen
):
    def asked(**typed):
        return signed_in.get(f"/machines/{machine.uid}/advice/", typed).text

    assert "Use 7 workers" in asked(core_hours="2,5", worker_memory_gb="8 GB")
    assert "only 64 GB of memory is free" in asked(core_hours="1", worker_memory_gb="70")
    assert 'aria-invalid="true"' in asked(core_hours="soon")
    frozen.shift(60)
    assert ("is silent" in asked(core_hours="1"), "Use " in asked(core_hours="1")) == (True, False)


def said_on_the_dashboard(client, machine, **posted):
    answer = client.post(page := f"/machines/{machine.uid}/", posted, follow=True)
    assert answer.redirect_chain == [(f"{page}#top", 302)]
    return answer.text


def test_a_rule_that_cannot_be_followed_up_yet_says_which_side_has_no_samples(
    machine, signed_in, frozen
):
    frozen.shift(timedelta(days=2))
    for days_ago, said in ((0, "from that day on"), (5, "from before that day")):
        day = seen(machine).today - timedelta(days=days_ago)
        services.mark_change(machine, day, OwnRule(name="per_user"))
        assert said in said_on_the_dashboard(signed_in, machine, action="did_it_work", day=day)


def test_a_span_of_one_user_makes_no_lesson_and_says_why(made, signed_in):
    receive((machine := Machine.objects.get()).pk, batch_of([sample_of(("ann", 4, 4))] * 20))
    assert "two users" in said_on_the_dashboard(signed_in, machine, action="lesson", seconds=900)


def test_a_span_of_minutes_is_described_in_its_own_units(made, signed_in, work):
    receive(Machine.objects.get().pk, batch_of([sample_of(("a", 200, 31), ("b", 1, 1))] * 60))
    lesson = signed_in.post(made["page"], {"action": "lesson", "seconds": 900}, follow=True).text
    assert re.search(r"32 cores, over 5 minutes. A stands for 1 of its 2 users", lesson)
    signed_in.post(made["page"], {"action": "best_rule", "seconds": 900})
    work()
    advice = runs.result_of(Run.objects.get(kind="replay"))
    assert re.search(r"over 5 minutes", str(next(summary.basis(advice))))
    assert "in use at once" not in " ".join(map(str, warnings(advice)))


def test_a_span_with_no_samples_is_refused_in_words(machine, signed_in):
    earlier = {"seconds": 600, "end": seen(machine).now - 3600}
    for action in ("best_rule", "lesson"):
        assert "Pick another" in said_on_the_dashboard(signed_in, machine, action=action, **earlier)
    assert signed_in.get(f"/machines/{machine.uid}/scenario.json?seconds=nan").status_code == 409


def test_a_marked_day_is_followed_up_across_thinned_samples_on_the_machines_clock(
    made, signed_in, work
):
    machine, now = Machine.objects.get(), timezone.now()
    generated = demo.demo_on(int(now.timestamp() // demo.DAY))
    # Five-minute samples of the demo's last two weeks. Its midnight is the machine's, an hour east.
    samples = [
        generated.sample_at(now.timestamp() - ago + 150).model_copy(update={"seconds": 300})
        for ago in range(14 * demo.DAY - 3600, -3600, -300)
    ]
    for first in range(0, len(samples), 96):
        age = 300 * (len(samples) - first - 96)
        batch = batch_of(samples[first : first + 96], first + 1, age=age)
        receive(machine.pk, batch.model_copy(update={"utc_offset": 3600}))
    thinning.thin(machine, now.timestamp())
    day = now.date() - timedelta(days=demo.DAYS_WITH_THE_RULE)
    for action in ("mark", "did_it_work"):
        signed_in.post(made["page"], {"action": action, "name": "per_user", "day": day})
    work()
    run = Run.objects.get(kind="follow_up")
    light = runs.result_of(run).groups["light"]
    assert light.observed == pytest.approx(light.predicted, rel=0.3)
    assert light.observed < light.without_change / 2
    assert runs.result_of(run).before.days == pytest.approx(10, abs=0.2)


def test_the_machine_of_the_site_itself_is_the_administrators(signed_in, client, django_user_model):
    first, second = services.token_of_this_machine(), services.token_of_this_machine()
    assert [send(each).status_code for each in (first, second)] == [401, 200]
    client.force_login(django_user_model.objects.create_user("another teacher"))
    assert [len(api(each, "get", "machines").json()) for each in (signed_in, client)] == [1, 0]


def test_a_script_reads_a_span_asks_for_advice_and_makes_a_log(machine, signed_in, work):
    route = f"machines/{machine.uid}"
    past = api(signed_in, "get", f"{route}/history?seconds=600").json()
    assert (past["plots"]["layers"][0]["name"], past["episode_count"]) == ("annika", 1)
    assert api(signed_in, "post", f"{route}/advice", {"core_hours": 1}).json()["workers"] == 12
    log = api(signed_in, "post", f"{route}/log", {"seconds": 600}).json()
    api(signed_in, "get", f"logs/{log['id']}")
    work()
    assert api(signed_in, "get", f"logs/{log['id']}").json()["jobs_used"] == 2
