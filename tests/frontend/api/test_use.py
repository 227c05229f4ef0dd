import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from frontend.presenters import schema_forms
from tests.support.api import api, problems_of
from tests.support.scenarios import essay

pytestmark = pytest.mark.usefixtures("lesson")

NEVER_RIGHT = ["NaN", "inf", "-inf", "1e300", "9" * 400, "many", -1e300]


def test_a_run_from_start_to_export_import_and_deletion(signed_in, work):
    started = api(signed_in, "post", "simulations", essay(name="mine"))
    path = f"runs/{started.json()['id']}"
    assert (started.status_code, api(signed_in, "get", f"{path}/result").status_code) == (202, 409)
    work()
    assert api(signed_in, "get", f"{path}/result").json()["duration"] == 110
    assert api(signed_in, "patch", path, {"tags": ["X"]}).json()["title"] == "mine"
    export = api(signed_in, "get", f"{path}/exports/all.json").getvalue()
    assert api(signed_in, "delete", path).status_code == 204
    file = {"file": SimpleUploadedFile("run.json", export)}
    assert signed_in.post("/api/v1/imports", file, headers={"X-CSRFToken": "-"}).status_code == 201
    [found] = api(signed_in, "get", "runs?tag=x").json()["items"]
    assert (found["title"], found["status"]) == ("mine", "done")


def test_a_script_sees_where_each_group_is(new_class, signed_in):
    lecture = new_class(4)
    lecture.play_round(heavy=32, light=0)
    groups = api(signed_in, "get", f"rooms/{lecture.room.uid}/groups").json()
    assert [[bool(seat["nickname"]) for seat in each["seats"]] for each in groups] == [
        [True, True, True],
        [True, False, False],
    ]
    assert groups[0]["seats"][0]["total"] == lecture.group_state().seats["A"].score > 0


def number_fields():
    forms = schema_forms.forms()
    parts = [("", None, forms["scenario"]), ("server.", None, forms["server"])]
    parts += [("actors[0].", None, forms["actor"])]
    parts += [
        ("policies[0].", each["example"], each["fields"]) for each in forms["policies"].values()
    ]
    return [
        (within, policy, field["key"])
        for within, policy, fields in parts
        for field in fields
        if field["type"] == "number"
    ]


def answer(client, within, policy, key, value):
    scenario = essay(dict(policy or {"kind": "fair_share"}))
    holders = {"": scenario, "server.": scenario["server"], "actors[0].": scenario["actors"][0]}
    holders.get(within, scenario["policies"][0])[key] = value
    return api(client, "post", "previews/scenario", scenario)


def test_an_impossible_number_gets_a_message_at_its_field(client):
    fields = number_fields()
    assert len(fields) > 40
    for within, policy, key in fields:
        for value in NEVER_RIGHT:
            problems = problems_of(answer(client, within, policy, key, value))
            assert list(problems) == [within + key], (policy, value)


def test_zero_and_negative_numbers_are_refused_at_the_field_where_they_make_no_sense(client):
    for within, policy, key in number_fields():
        is_signed = key == "nice" or (
            (policy or {}).get("kind") == "more_capacity" and "price" not in key
        )
        needs_some = key in ("cores", "workers", "work", "memory_gb", "ticks", "period")
        needs_some |= key in ("patience", "lifted_after", "requested_time", "half_life")
        needs_some |= key.startswith("max_")
        for value, is_wrong in ((-1, not is_signed), (0, needs_some and not is_signed)):
            response = answer(client, within, policy, key, value)
            paths = list(problems_of(response)) if response.status_code != 200 else []
            assert paths == [within + key] * is_wrong, (policy, value)


@pytest.mark.parametrize("body", ["", "{", "[" * 10_000, "[]", '{"server": NaN}', "null"])
def test_a_body_that_is_no_scenario_is_explained(client, body):
    assert problems_of(api(client, "post", "simulations", body or " "))
