"""The Celery app: `celery -A games.celery worker -Q short`."""

import os
import sys

from celery import Celery

QUEUES = ("class", "short", "long")

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "games.settings")

app = Celery("games", include=["games.experiments.tasks"])
# Celery puts the working folder first, where a user's file could stand in for one of our modules.
if sys.path[0] == os.getcwd():  # noqa: PTH109
    sys.path.append(sys.path.pop(0))
app.config_from_object("django.conf:settings", namespace="CELERY")
