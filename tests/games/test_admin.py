import json

import pytest
from django import forms
from django.urls import reverse

from games.catalog.models import Actor, Lesson, Policy, Server
from games.classroom.models import Group, Move, Player, Room, Round
from games.classroom.services.rooms import parts


@pytest.fixture
def edit(client, teacher):
    """Saves a row's admin form with some fields changed, and returns its errors."""
    client.force_login(teacher)

    def edit(row, **changes):
        name = f"admin:{row._meta.app_label}_{row._meta.model_name}"
        assert client.get(reverse(f"{name}_changelist"), {"q": "a"}).status_code == 200
        address = reverse(f"{name}_change", args=[row.pk])
        shown = client.get(address).context
        parts = [shown["adminform"].form]
        for inline in shown["inline_admin_formsets"]:
            parts += [inline.formset.management_form, *inline.formset.initial_forms]
        data = {}
        for field in (field for part in parts for field in part if field.value() is not None):
            if isinstance(field.field, forms.SplitDateTimeField):
                data[f"{field.html_name}_0"] = f"{field.value():%Y-%m-%d}"
                data[f"{field.html_name}_1"] = f"{field.value():%H:%M:%S}"
            else:
                data[field.html_name] = field.value()
        response = client.post(address, data | changes)
        row.refresh_from_db()
        return {} if response.status_code == 302 else dict(response.context["adminform"].errors)

    return edit


@pytest.mark.parametrize(
    ("model", "field", "value"),
    [
        (Server, "cores", 64),
        (Actor, "work", 99.5),
        (Policy, "price", 1.5),
        (Lesson, "rounds", 4),
        (Room, "title", "Tuesday"),
        (Player, "nickname", "Otter"),
        (Group, "number", 7),
        (Round, "urgency", 2),
        (Move, "workers", 8),
    ],
)
def test_every_model_can_be_edited(new_class, edit, model, field, value):
    new_class().play_round()
    row = model.objects.first()
    assert edit(row, **{field: value}) == {}
    assert getattr(row, field) == value


@pytest.mark.parametrize(
    ("model", "field", "value", "message"),
    [
        (Server, "cores", 0, "must be at least 1"),
        (Server, "cores", "many", "whole number"),
        (Server, "memory_gb", "", "is needed"),
        (Actor, "nice", 20, "must be at most 19"),
        (Policy, "settings", {"version": 1, "wen": "at_once"}, "did you mean “when”"),
        (Policy, "settings", {"when": "at_once"}, "version: is missing"),
        (Lesson, "settings", {"version": 1}, "heavy_menu: is missing"),
        (Lesson, "rounds", 0, "must be at least 1"),
        (Round, "levers", "no-such-lever", "no lever"),
        (Round, "outcome", {"version": 1}, "scores: is missing"),
        (Group, "round_number", 3, "no such round"),
    ],
)
def test_a_bad_value_is_named_at_its_field(new_class, edit, model, field, value, message):
    new_class().play_round()
    typed = json.dumps(value) if isinstance(value, dict) else value
    errors = edit(model.objects.first(), **{field: typed})
    assert list(errors) == [field]
    assert message in " ".join(errors[field])


def test_a_rooms_lesson_can_be_changed_only_until_it_starts(new_class, edit):
    part = new_class(start=False).room.current_part()
    assert "reads version 1 only" in edit(part, contents='{"version": 2}')["contents"][0]
    assert edit(part, contents=json.dumps(part.contents | {"practice": True})) == {}
    parts.start(part.room_id)
    edit(part, contents=json.dumps(part.contents | {"practice": False}))
    assert part.contents["practice"]


def test_a_form_from_before_a_newer_save_is_refused(lesson, edit, client):
    server = Server.objects.first()
    shown = client.get(reverse("admin:catalog_server_change", args=[server.pk]))
    opened_as = shown.context["adminform"].form["opened_as"].value()
    assert edit(server, cores=64) == {}
    assert "a newer version" in edit(server, cores=8, opened_as=opened_as)["__all__"][0]
    assert server.cores == 64


def test_a_shipped_lesson_cannot_be_deleted_or_moved(lesson, edit, client):
    address = reverse("admin:catalog_lesson_delete", args=[lesson.pk])
    assert "Play now" in client.post(address, {"post": "yes"}).text
    assert "Play now" in edit(lesson, slug="other")["__all__"][0]
    assert client.post("/play/", {"role": "A"}).status_code == 302
