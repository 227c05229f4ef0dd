import json
import os
import sys
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial

import pytest
from django.db import connection
from django.db.models.signals import post_migrate
from hypothesis import settings

from games.catalog.models import Lesson
from games.catalog.presets import OPEN_SERVER, load_presets
from games.celery import app
from games.classroom import lesson_cache
from games.core import plugins
from games.core.pubsub import pubsub
from games.experiments import execution
from server_sim.play.bots import BOTS
from server_sim.policies import base as policies
from tests.support.classroom import Class
from tests.support.courses import Term
from tests.support.server import PASSWORD

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _empty_tables_quickly():
    """PostgreSQL takes far longer to truncate thirty small tables than to delete their rows.

    Django would also store its permissions anew after each test, and the product uses none.
    """
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")

    def delete_rows(_operations, _style, tables, **_options):
        return [f'DELETE FROM "{table}"' for table in tables]

    with pytest.MonkeyPatch.context() as patch:
        if connection.vendor == "postgresql":
            patch.setattr(type(connection.ops), "sql_flush", delete_rows)
        yield


@pytest.fixture
def lesson(transactional_db):
    load_presets()
    return Lesson.objects.get(slug=OPEN_SERVER)


@pytest.fixture
def teacher(transactional_db, django_user_model):
    return django_user_model.objects.create_superuser("teacher", password=PASSWORD)


@pytest.fixture
def unplug():
    """Takes out the policies and bots that the test has added, as does the test's end."""
    registries = [(each, dict(each)) for each in (policies._KINDS, BOTS, os.environ)]

    def unplug():
        for registry, before in registries:
            for key in registry.keys() - before.keys():
                del registry[key]
        for name in [name for name in sys.modules if name.startswith("server_sim_plugin_")]:
            del sys.modules[name]
        lesson_cache._parsed.cache_clear()
        plugins.code_version.cache_clear()

    yield unplug
    unplug()


@pytest.fixture
def frozen(time_machine):
    time_machine.move_to(datetime(2030, 1, 1, tzinfo=UTC), tick=False)
    return time_machine


@pytest.fixture
def sent(monkeypatch):
    """Every message to a browser, by address."""
    messages = defaultdict(list)

    def send(publications):
        for publication in publications:
            messages[publication.topic].append(json.loads(publication.text or "null"))

    monkeypatch.setattr(pubsub, "send", send)
    return messages


@pytest.fixture
def new_class(lesson, teacher, frozen, sent, queued):
    return partial(Class, lesson, teacher, frozen)


@pytest.fixture
def new_term(new_class, teacher, frozen):
    return partial(Term, new_class, teacher, frozen)


@pytest.fixture
def term(new_term):
    return new_term()


@pytest.fixture
def queued(monkeypatch):
    """The ids of the runs handed to the broker. The tests in `served` use a real one."""
    run_ids = []
    monkeypatch.setattr(app, "send_task", lambda name, args, **options: run_ids.extend(args))
    return run_ids


@pytest.fixture
def work(queued):
    """Does what the workers would, until the queue is empty."""

    def work():
        while queued:
            execution.execute(queued.pop(0))

    return work
