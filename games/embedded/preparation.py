"""Bringing the data folder up to date before anything serves from it."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command

from games.catalog.presets import load_presets
from games.celery import QUEUES, app
from games.experiments import runs


def prepare() -> None:
    call_command("migrate", verbosity=0, interactive=False)
    call_command("collectstatic", verbosity=0, interactive=False, clear=True)
    call_command("clearsessions")
    load_presets()
    if settings.BROKER_FILE:
        _renew_broker(settings.BROKER_FILE)


def _renew_broker(file: Path) -> None:
    """The broker file keeps every message for ever. The runs table is the truth, so start anew."""
    for path in file.parent.glob(f"{file.name}*"):
        path.unlink()
    # Made here, since two workers would race to create the tables.
    with app.connection_for_write() as connection:
        for queue in QUEUES:
            connection.default_channel.queue_declare(queue)
    runs.rescue(after_restart=True)
