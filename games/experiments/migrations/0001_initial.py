import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "visitor",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=64),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "share_token",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=40),
                ),
                ("title", models.CharField(max_length=80, verbose_name="title")),
                ("note", models.TextField(blank=True, verbose_name="note")),
                ("tags", models.TextField(blank=True, editable=False)),
                ("search_text", models.TextField(blank=True, editable=False)),
                ("kind", models.CharField(max_length=40, verbose_name="kind")),
                ("queue", models.CharField(max_length=10, verbose_name="queue")),
                ("summary", models.CharField(blank=True, max_length=200, verbose_name="summary")),
                ("part", models.PositiveIntegerField(default=0, editable=False)),
                ("seed", models.PositiveBigIntegerField(default=0, verbose_name="seed")),
                ("digest", models.CharField(blank=True, editable=False, max_length=64)),
                ("expected_digest", models.CharField(blank=True, editable=False, max_length=64)),
                ("code_version", models.CharField(max_length=40, verbose_name="code version")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for a worker"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("progress", models.FloatField(default=0, verbose_name="progress")),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("attempt", models.PositiveIntegerField(default=0, verbose_name="attempt")),
                ("workers_lost", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "heartbeat_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "finished_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="finished"),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                (
                    "whole",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="experiments.run",
                    ),
                ),
            ],
            options={
                "verbose_name": "run",
                "verbose_name_plural": "runs",
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "part",
                    models.CharField(
                        choices=[
                            ("parameters", "Parameters"),
                            ("display", "Display"),
                            ("result", "Result"),
                        ],
                        max_length=12,
                    ),
                ),
                ("content", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="documents",
                        to="experiments.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "part"), name="one_of_each_part")
                ],
            },
        ),
    ]
