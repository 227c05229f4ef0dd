import pytest
from django.test import Client

from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import PolicySet, Server
from games.classroom.models import Room
from tests.support.api import api, problems_of

pytestmark = pytest.mark.usefixtures("lesson")

SPECS = {
    "servers": {"cores": 8},
    "actors": {"name": "A", "work": 10, "workers": 8},
    "policy-sets": {"policies": [{"kind": "core_cap", "cores": 8}]},
}


def create(client, kind):
    return api(client, "post", kind, {"name": "mine", "spec": SPECS[kind]}).json()


@pytest.mark.parametrize("kind", SPECS)
def test_an_entry_is_private_until_shared_and_a_copy_outlives_it(client, kind):
    entry, other = create(client, kind), Client()
    page = f"/catalog/{kind}/{entry['id']}/"
    assert (other.get(page).status_code, other.post(f"{page}copy/").status_code) == (404, 404)
    link = client.post(f"{page}share/", follow=True).context["share_link"]
    assert not other.get(link).context.get("is_editable")
    copy = other.post(f"{link}copy/").url
    client.post(f"{page}delete/")
    assert other.get(link).status_code == 404
    kept = other.get(copy).context["entry"]
    assert kept["name"] == "Copy of mine"
    assert kept["spec"] | {"name": ""} == entry["spec"] | {"name": ""}


def test_a_preset_can_be_read_by_all_and_changed_by_none(signed_in):
    path = f"servers/{Server.objects.get().uid}"
    assert api(signed_in, "get", path).json()["is_preset"]
    assert api(signed_in, "put", path, {"name": "x", "spec": {"cores": 1}}).status_code == 404
    assert api(signed_in, "delete", path).status_code == 404


def test_what_the_catalog_cannot_keep_is_refused_and_not_dropped(client):
    body = {"name": "late", "spec": SPECS["actors"] | {"start": 5}}
    assert "not kept here" in problems_of(api(client, "post", "actors", body))["spec.start"]


def test_editing_or_deleting_a_policy_set_changes_no_room(signed_in):
    levers = create(signed_in, "policy-sets")["id"]
    api(signed_in, "post", "rooms", {"levers": levers})
    changed = {"name": "mine", "spec": {"policies": [{"kind": "core_cap", "cores": 2}]}}
    assert api(signed_in, "put", f"policy-sets/{levers}", changed).status_code == 200
    assert api(signed_in, "delete", f"policy-sets/{levers}").status_code == 204
    assert Room.objects.get().current_part().games[0].rules.levers[0].policy.cores == 8


def test_a_set_that_does_not_fit_the_lesson_says_why(signed_in, lesson):
    entry = {"name": "big", "spec": {"policies": [{"kind": "reservation", "cores": 64}]}}
    api(signed_in, "post", "policy-sets", entry)
    form = {"lesson": lesson.pk, "levers": PolicySet.objects.get(name="big").pk}
    assert "64 cores are reserved" in signed_in.post("/rooms/new/", form).text
    assert not Room.objects.exists()


@pytest.mark.parametrize("kind", entries.KINDS)
def test_saving_from_an_older_tab_does_not_undo_a_newer_save(signed_in, teacher, kind):
    owner = Visitor("", teacher.pk)
    path = f"{kind}/{entries.copy(entries.visible(entries.KINDS[kind], owner).first(), owner).uid}"
    opened = api(signed_in, "get", path).json()

    def save(name, revision):
        body = {"name": name, "spec": opened["spec"], "revision": revision}
        return api(signed_in, "put", path, body).json()

    newer = save("newer", opened["revision"])
    assert save("older", opened["revision"])["code"] == "changed"
    assert api(signed_in, "get", path).json()["name"] == "newer"
    assert save("newest", newer["revision"])["name"] == "newest"
