from django.db import migrations, models

import games.classroom.models


class Migration(migrations.Migration):
    dependencies = [
        ("classroom", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="room",
            name="bots",
            field=models.JSONField(default=games.classroom.models.usual_bots, verbose_name="bots"),
        ),
    ]
