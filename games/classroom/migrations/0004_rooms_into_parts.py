"""Each room's one lesson becomes its first part."""

from typing import Any

from django.db import migrations


def _into_parts(apps: Any, _editor: object) -> None:
    Room, Part, Round = (apps.get_model("classroom", name) for name in ("Room", "Part", "Round"))  # noqa: N806
    for room in Room.objects.select_related("lesson").iterator():
        name = room.lesson.name if room.lesson else room.title
        lesson = {
            "version": 1,
            "slug": room.lesson.slug if room.lesson else "",
            "name": "".join(filter(str.isprintable, name)).strip() or "-",
            "story": room.story,
            "rules": room.rules,
            "bots": room.bots,
        }
        has_begun = room.groups.exists()
        part = Part.objects.create(
            room=room,
            number=1,
            contents={"version": 1, "lessons": [lesson]},
            started_at=room.created_at if has_begun else None,
            ended_at=room.created_at if has_begun and room.status == "ended" else None,
        )
        room.groups.update(part=part)
    for pk, plan in list(Round.objects.filter(plan__isnull=False).values_list("pk", "plan")):
        Round.objects.filter(pk=pk).update(plans={"version": 1, "seats": {"B": plan}})


class Migration(migrations.Migration):
    dependencies = [("classroom", "0003_parts")]

    operations = [migrations.RunPython(_into_parts)]
