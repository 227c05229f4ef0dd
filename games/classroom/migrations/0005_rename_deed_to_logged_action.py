"""Renames a model and a field in Python only. Their table and column keep their names."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("classroom", "0004_keywords_and_import_dates")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("deed", "classroom_deed"),
                migrations.RenameModel("Deed", "LoggedAction"),
                migrations.AlterField(
                    "loggedaction",
                    "part",
                    models.ForeignKey(
                        "classroom.part", models.CASCADE, related_name="actions", db_index=False
                    ),
                ),
                migrations.AlterField(
                    "loggedaction",
                    "player",
                    models.ForeignKey(
                        "classroom.player", models.SET_NULL, related_name="actions", null=True
                    ),
                ),
                migrations.RenameField("clock", "deed_count", "action_count"),
                migrations.AlterField(
                    "clock",
                    "action_count",
                    models.PositiveIntegerField(default=0, db_column="deed_count"),
                ),
            ]
        )
    ]
