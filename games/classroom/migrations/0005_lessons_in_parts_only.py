import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("classroom", "0004_rooms_into_parts")]

    operations = [
        migrations.RemoveField(
            model_name="room",
            name="bots",
        ),
        migrations.RemoveField(
            model_name="room",
            name="rules",
        ),
        migrations.RemoveField(
            model_name="room",
            name="story",
        ),
        migrations.RemoveField(
            model_name="round",
            name="plan",
        ),
        migrations.AlterField(
            model_name="group",
            name="part",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="groups",
                to="classroom.part",
                verbose_name="part",
            ),
        ),
        migrations.AddConstraint(
            model_name="group",
            constraint=models.UniqueConstraint(fields=("part", "number"), name="group_in_part"),
        ),
    ]
