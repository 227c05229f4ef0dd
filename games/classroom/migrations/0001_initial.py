import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Room",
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
                (
                    "code",
                    models.CharField(
                        blank=True,
                        max_length=8,
                        null=True,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Z0-9]{4,8}\\Z", "Use 4 to 8 capital letters or digits."
                            )
                        ],
                        verbose_name="code",
                    ),
                ),
                ("story", models.TextField(blank=True, verbose_name="story")),
                ("rules", models.JSONField(verbose_name="rules")),
                ("seed", models.PositiveBigIntegerField(verbose_name="seed")),
                (
                    "move_seconds",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Empty: no timer.",
                        null=True,
                        verbose_name="seconds per move",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("lobby", "Waiting to start"),
                            ("playing", "Playing"),
                            ("paused", "Paused"),
                            ("ended", "Ended"),
                        ],
                        default="lobby",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "paused_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="paused at"),
                ),
                (
                    "lesson",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="catalog.lesson",
                        verbose_name="lesson",
                    ),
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
                "verbose_name": "room",
                "verbose_name_plural": "rooms",
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("visitor", models.CharField(db_index=True, editable=False, max_length=64)),
                ("nickname", models.CharField(max_length=24, verbose_name="nickname")),
                (
                    "last_seen",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="last seen"
                    ),
                ),
                (
                    "missed_turns",
                    models.PositiveIntegerField(default=0, verbose_name="turns missed in a row"),
                ),
                ("removed", models.BooleanField(default=False, verbose_name="removed")),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="players",
                        to="classroom.room",
                        verbose_name="room",
                    ),
                ),
            ],
            options={
                "verbose_name": "player",
                "verbose_name_plural": "players",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Group",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="number")),
                (
                    "round_number",
                    models.PositiveIntegerField(default=1, verbose_name="current round"),
                ),
                ("finished", models.BooleanField(default=False, verbose_name="finished")),
                ("sequence", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="groups",
                        to="classroom.room",
                        verbose_name="room",
                    ),
                ),
            ],
            options={
                "verbose_name": "group",
                "verbose_name_plural": "groups",
                "ordering": ["room_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="number")),
                ("levers", models.TextField(blank=True, verbose_name="levers in force")),
                ("server_down", models.BooleanField(default=False, verbose_name="server down")),
                ("need", models.BooleanField(verbose_name="B needs the server")),
                ("urgency", models.PositiveIntegerField(verbose_name="A’s urgency")),
                ("worker_memory_factor", models.FloatField(verbose_name="worker memory factor")),
                (
                    "penalties",
                    models.JSONField(blank=True, null=True, verbose_name="penalties in force"),
                ),
                (
                    "occupants",
                    models.JSONField(blank=True, null=True, verbose_name="who sat where"),
                ),
                ("plan", models.JSONField(blank=True, null=True, verbose_name="B’s replies")),
                ("outcome", models.JSONField(blank=True, null=True, verbose_name="outcome")),
                ("chart", models.JSONField(blank=True, null=True, verbose_name="chart")),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rounds",
                        to="classroom.group",
                        verbose_name="group",
                    ),
                ),
            ],
            options={
                "verbose_name": "round",
                "verbose_name_plural": "rounds",
                "ordering": ["group_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("A", "A"), ("B", "B"), ("LA", "LA")],
                        max_length=4,
                        verbose_name="role",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("player", "The player"),
                            ("plan", "The player, in advance"),
                            ("bot", "A bot"),
                            ("timeout", "A bot, when time ran out"),
                        ],
                        max_length=10,
                        verbose_name="made by",
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("run", "run"),
                            ("on_demand", "on_demand"),
                            ("shut_down", "shut_down"),
                            ("keep", "keep"),
                            ("switch_on", "switch_on"),
                            ("switch_off", "switch_off"),
                        ],
                        max_length=12,
                        verbose_name="action",
                    ),
                ),
                ("workers", models.PositiveIntegerField(default=0, verbose_name="workers")),
                ("nice", models.IntegerField(default=0, verbose_name="nice")),
                (
                    "asks",
                    models.BooleanField(
                        default=False, verbose_name="asks for the cap to be lifted"
                    ),
                ),
                ("lever", models.CharField(blank=True, max_length=80, verbose_name="lever")),
                (
                    "made_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="made at"),
                ),
                (
                    "player",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="classroom.player",
                        verbose_name="player",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="moves",
                        to="classroom.round",
                        verbose_name="round",
                    ),
                ),
            ],
            options={
                "verbose_name": "move",
                "verbose_name_plural": "moves",
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("A", "A"), ("B", "B"), ("LA", "LA")],
                        max_length=4,
                        verbose_name="role",
                    ),
                ),
                ("score", models.FloatField(default=0, verbose_name="score")),
                ("done_with_round", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="classroom.group",
                        verbose_name="group",
                    ),
                ),
                (
                    "player",
                    models.OneToOneField(
                        blank=True,
                        help_text="Empty: a bot plays.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="classroom.player",
                        verbose_name="player",
                    ),
                ),
            ],
            options={
                "verbose_name": "seat",
                "verbose_name_plural": "seats",
            },
        ),
        migrations.CreateModel(
            name="Deadline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", models.CharField(blank=True, max_length=4)),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deadlines",
                        to="classroom.group",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("group", "role"), name="one_deadline_each")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.UniqueConstraint(
                condition=models.Q(("removed", False)),
                fields=("room", "visitor"),
                name="joined_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="group",
            constraint=models.UniqueConstraint(fields=("room", "number"), name="group_number"),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(fields=("group", "number"), name="round_number"),
        ),
        migrations.AddConstraint(
            model_name="move",
            constraint=models.UniqueConstraint(fields=("round", "role"), name="one_move_each"),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("group", "role"), name="seat_role"),
        ),
    ]
