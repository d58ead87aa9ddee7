from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="PurgedWords",
            fields=[
                ("document_id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("words", models.JSONField()),
            ],
        ),
        migrations.AddField(model_name="index", name="purges", field=models.IntegerField(default=0)),
    ]
