import json
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from django.apps.registry import Apps
from django.db import migrations


def names_in(value: object, is_a_name: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from names_in(inner, key in ("name", "title", "user", "players"))
    elif isinstance(value, list):
        for inner in value:
            yield from names_in(inner, is_a_name)
    elif is_a_name and isinstance(value, str):
        yield value


def add_keywords(row: Any, names: Iterable[str]) -> None:
    row.keywords = "\n".join(list(dict.fromkeys(names))[:500]).replace("\0", "")
    row.search_text += "\n" + unicodedata.normalize("NFKC", row.keywords).casefold()
    row.save(update_fields=["keywords", "search_text"])


def fill(apps: Apps, _editor: object) -> None:
    owned = apps.get_model("experiments", "Run").objects.exclude(owner=None, visitor="")
    for run in list(owned.only("keywords", "search_text")):
        for document in run.documents.filter(part="parameters"):
            add_keywords(run, names_in(json.loads(document.content)))
    for room in list(apps.get_model("classroom", "Room").objects.only("keywords", "search_text")):
        lessons = (each for part in room.parts.all() for each in part.contents["lessons"])
        add_keywords(room, (lesson["name"] for lesson in lessons))


class Migration(migrations.Migration):
    dependencies = [
        ("classroom", "0004_keywords_and_import_dates"),
        ("experiments", "0002_keywords_and_import_dates"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
