from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="LastLoad",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("load_id", models.CharField(max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="GraphUpdate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("resource_id", models.CharField(db_index=True, max_length=20)),
                ("name", models.TextField()),
                ("quads", models.BinaryField()),
                ("size", models.IntegerField()),
                ("urgent", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("urgent", True)), fields=["id"], name="graph_update_urgent")
                ],
            },
        ),
    ]
