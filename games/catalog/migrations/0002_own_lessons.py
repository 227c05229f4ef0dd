import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import games.stored


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
        ("experiments", "0002_run_language"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="lesson",
            name="bots",
            field=models.JSONField(
                blank=True, default=games.stored.first_version, verbose_name="bots"
            ),
        ),
        migrations.AddField(
            model_name="lesson",
            name="claim",
            field=models.CharField(blank=True, max_length=40, verbose_name="claim"),
        ),
        migrations.AddField(
            model_name="lesson",
            name="created_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, editable=False, verbose_name="created"
            ),
        ),
        migrations.AddField(
            model_name="lesson",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to=settings.AUTH_USER_MODEL,
                verbose_name="owner",
            ),
        ),
        migrations.AddField(
            model_name="lesson",
            name="questions",
            field=models.TextField(
                blank=True, help_text="One on each line.", verbose_name="questions"
            ),
        ),
        migrations.AddField(
            model_name="lesson",
            name="share_token",
            field=models.CharField(blank=True, db_index=True, editable=False, max_length=40),
        ),
        migrations.AddField(
            model_name="lesson",
            name="uid",
            field=models.UUIDField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="lesson",
            name="verdict",
            field=models.OneToOneField(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="experiments.run",
            ),
        ),
        migrations.AddField(
            model_name="lesson",
            name="visitor",
            field=models.CharField(blank=True, db_index=True, editable=False, max_length=64),
        ),
        migrations.AlterField(
            model_name="lesson",
            name="heavy",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.actor",
                verbose_name="A’s job",
            ),
        ),
        migrations.AlterField(
            model_name="lesson",
            name="light",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.actor",
                verbose_name="B’s job",
            ),
        ),
        migrations.AlterField(
            model_name="lesson",
            name="server",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="catalog.server",
                verbose_name="server",
            ),
        ),
        migrations.AlterField(
            model_name="lesson",
            name="settings",
            field=models.JSONField(
                default=games.stored.first_version,
                help_text='The rest of the rules, as docs/lessons.md explains. Keep "version".',
                verbose_name="settings",
            ),
        ),
        migrations.AlterField(
            model_name="lesson",
            name="story",
            field=models.TextField(blank=True, verbose_name="story"),
        ),
        migrations.CreateModel(
            name="Sequence",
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
                ("contents", models.JSONField(verbose_name="steps")),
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
                "verbose_name": "sequence",
                "verbose_name_plural": "sequences",
                "ordering": ["name"],
            },
        ),
    ]
