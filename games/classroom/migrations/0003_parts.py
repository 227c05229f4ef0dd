import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("classroom", "0002_room_bots"),
        ("experiments", "0002_run_language"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Message",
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
                        choices=[
                            ("A", "A"),
                            ("B", "B"),
                            ("B2", "B2"),
                            ("B3", "B3"),
                            ("B4", "B4"),
                            ("LA", "LA"),
                        ],
                        max_length=4,
                        verbose_name="role",
                    ),
                ),
                ("round_number", models.PositiveIntegerField(verbose_name="round")),
                ("text", models.CharField(max_length=200, verbose_name="text")),
                (
                    "sent_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="sent"),
                ),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="number")),
                ("contents", models.JSONField(verbose_name="lessons")),
                ("note", models.TextField(blank=True, verbose_name="note for the teacher")),
                ("started_at", models.DateTimeField(blank=True, null=True, verbose_name="started")),
                ("ended_at", models.DateTimeField(blank=True, null=True, verbose_name="ended")),
                ("open_round", models.PositiveIntegerField(default=0, editable=False)),
            ],
            options={
                "verbose_name": "part",
                "verbose_name_plural": "parts",
                "ordering": ["room_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Probe",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.CharField(max_length=16, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("address", models.CharField(blank=True, max_length=64)),
                ("keeps_cookies", models.BooleanField(null=True)),
                ("has_socket", models.BooleanField(default=False)),
            ],
        ),
        migrations.AlterModelOptions(
            name="group",
            options={
                "ordering": ["part_id", "number"],
                "verbose_name": "group",
                "verbose_name_plural": "groups",
            },
        ),
        migrations.RemoveConstraint(
            model_name="group",
            name="group_number",
        ),
        migrations.AddField(
            model_name="group",
            name="treatment",
            field=models.PositiveIntegerField(default=1, verbose_name="treatment"),
        ),
        migrations.AddField(
            model_name="player",
            name="student_id",
            field=models.CharField(blank=True, max_length=40, verbose_name="student id"),
        ),
        migrations.AddField(
            model_name="player",
            name="time_factor",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (1, "The usual time"),
                    (2, "Twice the time"),
                    (4, "Four times the time"),
                    (0, "No time limit"),
                ],
                default=1,
                verbose_name="time",
            ),
        ),
        migrations.AddField(
            model_name="room",
            name="asks_student_id",
            field=models.BooleanField(default=False, verbose_name="ask for a student id"),
        ),
        migrations.AddField(
            model_name="room",
            name="controlled_at",
            field=models.DateTimeField(default=django.utils.timezone.now, editable=False),
        ),
        migrations.AddField(
            model_name="room",
            name="has_chat",
            field=models.BooleanField(default=False, verbose_name="group chat"),
        ),
        migrations.AddField(
            model_name="room",
            name="has_own_timer",
            field=models.BooleanField(default=True, editable=False),
        ),
        migrations.AddField(
            model_name="room",
            name="is_locked",
            field=models.BooleanField(default=False, verbose_name="closed to newcomers"),
        ),
        migrations.AddField(
            model_name="room",
            name="is_lockstep",
            field=models.BooleanField(default=False, verbose_name="groups wait for each other"),
        ),
        migrations.AddField(
            model_name="room",
            name="part_number",
            field=models.PositiveIntegerField(default=1, editable=False),
        ),
        migrations.AddField(
            model_name="round",
            name="other_needs",
            field=models.CharField(
                blank=True,
                help_text="A 1 or a 0 for each.",
                max_length=3,
                verbose_name="the other Bs’ needs",
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="plans",
            field=models.JSONField(blank=True, null=True, verbose_name="B’s replies"),
        ),
        migrations.AddField(
            model_name="seat",
            name="is_current",
            field=models.BooleanField(default=True, editable=False),
        ),
        migrations.AddField(
            model_name="seat",
            name="kept_for",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="classroom.player",
            ),
        ),
        migrations.AlterField(
            model_name="deadline",
            name="role",
            field=models.CharField(blank=True, max_length=8),
        ),
        migrations.AlterField(
            model_name="move",
            name="action",
            field=models.CharField(
                choices=[
                    ("run", "run"),
                    ("on_demand", "on_demand"),
                    ("shut_down", "shut_down"),
                    ("keep", "keep"),
                    ("switch_on", "switch_on"),
                    ("switch_off", "switch_off"),
                    ("grant", "grant"),
                    ("refuse", "refuse"),
                ],
                max_length=12,
                verbose_name="action",
            ),
        ),
        migrations.AlterField(
            model_name="move",
            name="role",
            field=models.CharField(
                choices=[
                    ("A", "A"),
                    ("B", "B"),
                    ("B2", "B2"),
                    ("B3", "B3"),
                    ("B4", "B4"),
                    ("LA", "LA"),
                    ("answer", "answer"),
                ],
                max_length=8,
                verbose_name="role",
            ),
        ),
        migrations.AlterField(
            model_name="room",
            name="status",
            field=models.CharField(
                choices=[
                    ("lobby", "Waiting to start"),
                    ("playing", "Playing"),
                    ("paused", "Paused"),
                    ("between", "Between lessons"),
                    ("ended", "Ended"),
                ],
                default="lobby",
                max_length=10,
                verbose_name="status",
            ),
        ),
        migrations.AlterField(
            model_name="seat",
            name="done_with_round",
            field=models.IntegerField(default=-1, editable=False),
        ),
        migrations.AlterField(
            model_name="seat",
            name="player",
            field=models.ForeignKey(
                blank=True,
                help_text="Empty: a bot plays.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="seats",
                to="classroom.player",
                verbose_name="player",
            ),
        ),
        migrations.AlterField(
            model_name="seat",
            name="role",
            field=models.CharField(
                choices=[
                    ("A", "A"),
                    ("B", "B"),
                    ("B2", "B2"),
                    ("B3", "B3"),
                    ("B4", "B4"),
                    ("LA", "LA"),
                ],
                max_length=4,
                verbose_name="role",
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("player",),
                name="one_seat_at_a_time",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="group",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="classroom.group",
                verbose_name="group",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="player",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="classroom.player",
                verbose_name="player",
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="debrief",
            field=models.OneToOneField(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="experiments.run",
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="room",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="parts",
                to="classroom.room",
                verbose_name="room",
            ),
        ),
        migrations.AddField(
            model_name="group",
            name="part",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="groups",
                to="classroom.part",
                verbose_name="part",
            ),
        ),
        migrations.AddField(
            model_name="probe",
            name="owner",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(fields=("room", "number"), name="part_number"),
        ),
    ]
