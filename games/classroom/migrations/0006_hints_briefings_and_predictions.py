from django.db import migrations, models


def _hints(default: str) -> "models.CharField[str, str]":
    choices = [
        ("none", "None"),
        ("effects", "Physical effects: cores and memory"),
        ("points", "Points"),
    ]
    return models.CharField(choices=choices, default=default, max_length=8, verbose_name="hints")


class Migration(migrations.Migration):
    dependencies = [("classroom", "0005_rename_deed_to_logged_action")]

    operations = [
        # The rooms that exist showed points, and go on doing so.
        migrations.AddField(model_name="room", name="hints", field=_hints("points")),
        migrations.AlterField(model_name="room", name="hints", field=_hints("effects")),
        migrations.AddField(
            model_name="part",
            name="redraws",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="round",
            name="predictions",
            field=models.JSONField(blank=True, null=True, verbose_name="predictions"),
        ),
        migrations.AddField(
            model_name="seat",
            name="is_briefed",
            field=models.BooleanField(default=True, editable=False),
        ),
    ]
