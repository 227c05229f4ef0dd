"""The Celery app: `celery -A games.celery worker -Q short`."""

import os

from celery import Celery

from games.core import sqlite_broker

QUEUES = ("class", "short", "long")

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "games.settings")

sqlite_broker.tune()

app = Celery("games", include=["games.experiments.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
