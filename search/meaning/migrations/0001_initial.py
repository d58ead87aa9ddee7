import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("archive", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="PageVector",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="archive.document",
                    ),
                ),
                ("model", models.CharField(max_length=12)),
                ("source", models.CharField(max_length=16)),
                ("vector", models.BinaryField()),
                ("passages", models.BinaryField()),
            ],
        ),
    ]
