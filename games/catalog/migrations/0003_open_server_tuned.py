"""Gives each lesson an id, and `open-server` its claim and, unless edited, its tuned conditions."""

import uuid
from typing import Any

from django.db import migrations


def _regimes(tiny_workers: float, large_workers: float) -> list[dict[str, float]]:
    conditions = ((0.5, 1), (tiny_workers, 0.02), (large_workers, 3))
    return [{"need_chance": need, "worker_memory_factor": factor} for need, factor in conditions]


def _upgrade(apps: Any, _editor: object) -> None:
    for lesson in apps.get_model("catalog", "Lesson").objects.all():
        lesson.uid = uuid.uuid4()
        if lesson.slug == "open-server":
            lesson.claim = "open_server"
            lesson.questions = (
                "Which rule did your group end with, and what made you drop the others?\n"
                "Which rule stopped working when the workers changed size?\n"
                "What would you set on a real server, and what would you watch?"
            )
            if lesson.settings.get("regimes") == _regimes(0.4, 0.8):
                lesson.settings["regimes"] = _regimes(0.8, 0.4)
        lesson.save()


class Migration(migrations.Migration):
    dependencies = [("catalog", "0002_own_lessons")]

    operations = [migrations.RunPython(_upgrade)]
