import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_open_server_tuned")]

    operations = [
        migrations.AlterField(
            model_name="lesson",
            name="uid",
            field=models.UUIDField(default=uuid.uuid4, editable=False, unique=True),
        ),
    ]
