import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import games.catalog.models
import games.stored


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="slug")),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=games.catalog.models.policy_kinds,
                        max_length=40,
                        verbose_name="kind",
                    ),
                ),
                (
                    "applies_to",
                    models.CharField(
                        blank=True,
                        help_text="A, B or a user. Empty: everyone.",
                        max_length=80,
                        verbose_name="applies to",
                    ),
                ),
                ("price", models.FloatField(default=0, verbose_name="price per round")),
                (
                    "settings",
                    models.JSONField(
                        default=games.stored.first_version,
                        help_text='This kind’s own numbers, such as {"version": 1, "workers": 32}.',
                        verbose_name="settings",
                    ),
                ),
            ],
            options={
                "verbose_name": "policy",
                "verbose_name_plural": "policies",
                "ordering": ["price", "slug"],
            },
        ),
        migrations.CreateModel(
            name="Actor",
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
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="slug")),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                ("work", models.FloatField(verbose_name="work (core-ticks)")),
                ("workers", models.PositiveIntegerField(verbose_name="workers")),
                ("nice", models.IntegerField(default=0, verbose_name="nice")),
                (
                    "worker_memory_gb",
                    models.FloatField(default=0, verbose_name="memory per worker (GB)"),
                ),
                (
                    "product_memory_gb",
                    models.FloatField(default=0, verbose_name="memory of the result (GB)"),
                ),
                ("serial_fraction", models.FloatField(default=0, verbose_name="serial fraction")),
                (
                    "overhead",
                    models.FloatField(default=0, verbose_name="overhead per extra worker (ticks)"),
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
            ],
            options={
                "verbose_name": "actor",
                "verbose_name_plural": "actors",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="PolicySet",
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
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="slug")),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                ("contents", models.JSONField(verbose_name="policies")),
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
            ],
            options={
                "verbose_name": "policy set",
                "verbose_name_plural": "policy sets",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Server",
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
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="slug")),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                ("cores", models.PositiveIntegerField(default=32, verbose_name="cores")),
                (
                    "scheduler",
                    models.CharField(
                        choices=games.catalog.models.schedulers,
                        default="linux",
                        max_length=20,
                        verbose_name="scheduler",
                    ),
                ),
                ("memory_gb", models.FloatField(blank=True, null=True, verbose_name="memory (GB)")),
                (
                    "when_memory_is_full",
                    models.CharField(
                        choices=games.catalog.models.memory_behaviours,
                        default="warn",
                        max_length=20,
                        verbose_name="when memory is full",
                    ),
                ),
                ("fixed_cost", models.FloatField(default=0, verbose_name="fixed cost")),
                ("cost_per_tick", models.FloatField(default=1, verbose_name="cost per tick")),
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
            ],
            options={
                "verbose_name": "server",
                "verbose_name_plural": "servers",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Lesson",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="slug")),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                ("story", models.TextField(verbose_name="story")),
                ("rounds", models.PositiveIntegerField(default=8, verbose_name="rounds")),
                (
                    "move_seconds",
                    models.PositiveIntegerField(
                        default=45,
                        validators=[
                            django.core.validators.MinValueValidator(5),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                        verbose_name="seconds per move",
                    ),
                ),
                (
                    "settings",
                    models.JSONField(
                        default=games.stored.first_version,
                        help_text='Menus, regimes, urgency and secrets, as docs/teaching.md explains. Keep "version".',
                        verbose_name="settings",
                    ),
                ),
                (
                    "heavy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.actor",
                        verbose_name="A’s job",
                    ),
                ),
                (
                    "light",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.actor",
                        verbose_name="B’s job",
                    ),
                ),
                (
                    "levers",
                    models.ManyToManyField(
                        blank=True, to="catalog.policy", verbose_name="LA’s levers"
                    ),
                ),
                (
                    "server",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        to="catalog.server",
                        verbose_name="server",
                    ),
                ),
            ],
            options={
                "verbose_name": "lesson",
                "verbose_name_plural": "lessons",
                "ordering": ["name"],
            },
        ),
    ]
