"""The Celery app: `celery -A games.celery worker -Q short`."""

import os

from celery import Celery
from kombu.transport import sqlalchemy

QUEUES = ("short", "long")

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "games.settings")

# This transport takes its interval from the class alone; its default is a whole second.
sqlalchemy.Transport.polling_interval = 0.1

app = Celery("games", include=["games.experiments.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
