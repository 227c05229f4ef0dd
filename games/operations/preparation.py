"""Bringing the database and the static files up to date before anything serves from them."""

from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from games.accounts.invitations import invite_first_teacher
from games.accounts.models import digest_of
from games.catalog.presets import load_presets
from games.experiments.models import Worker
from games.experiments.requeue import requeue_lost_runs
from server_sim.errors import InputError
from server_sim.i18n import phrase as _


def prepare_database() -> str | None:
    """Until there is a teacher, returns the path that creates one."""
    call_command("migrate", verbosity=0, interactive=False)
    load_presets()
    token = invite_first_teacher()
    return reverse("setup", args=[token]) if token else None


def check_database_is_prepared() -> None:
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        raise InputError.because(_("the database is not up to date. Run server-sim prepare first"))


def prepare_static_files() -> None:
    """Only when they have changed, so that a server that crashed is soon back."""
    sources = (
        Path(storage.path(name)) for finder in get_finders() for name, storage in finder.list([])
    )
    seen = sorted((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in sources)
    digest = digest_of(repr((settings.STATIC_URL, seen)))
    stamp = Path(str(settings.STATIC_ROOT)) / ".sources"
    if not (stamp.exists() and stamp.read_text() == digest):
        stamp.unlink(missing_ok=True)
        call_command("collectstatic", verbosity=0, interactive=False, clear=True)
        stamp.write_text(digest)


def prepare_own_workers() -> None:
    if settings.BROKER_FILE:
        Worker.objects.all().delete()
        _renew_broker(settings.BROKER_FILE)


def _renew_broker(file: Path) -> None:
    """The runs table is the truth, and a power cut may have damaged the file, so start anew."""
    for path in file.parent.glob(f"{file.name}*"):
        path.unlink()
    requeue_lost_runs(after_restart=True)
