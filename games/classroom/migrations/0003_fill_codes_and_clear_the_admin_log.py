import secrets
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import TextField, Value
from django.db.models.functions import Concat


def close_ended_rooms(apps: Apps, _editor: object) -> None:
    apps.get_model("classroom", "Room").objects.filter(status="ended").update(is_closed=True)


def give_personal_codes(apps: Apps, _editor: object) -> None:
    players = apps.get_model("classroom", "Player").objects
    in_a_class = players.filter(removed=False, room__code__isnull=False, room__is_anonymised=False)
    given: dict[str, Any] = {}
    for player in in_a_class.exclude(visitor__startswith="imported ").only("personal_code"):
        while not player.personal_code or player.personal_code in given:
            player.personal_code = "".join(secrets.choice("BCDFGHJKMNPQRSTVWXZ") for _ in range(6))
        given[player.personal_code] = player
    players.bulk_update(given.values(), ["personal_code"], batch_size=500)


def take_names_out_of_the_admin_log(apps: Apps, _editor: object) -> None:
    entries = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="classroom"
    )
    for model in ("player", "message"):
        neutral = Concat(Value(f"{model.title()} "), "object_id", output_field=TextField())
        entries.filter(content_type__model=model).update(object_repr=neutral)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("classroom", "0002_personal_codes_and_closed_rooms"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (close_ended_rooms, give_personal_codes, take_names_out_of_the_admin_log)
    ]
