from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("metadata", "0001_initial")]

    operations = [
        migrations.AddField(model_name="revision", name="passed_over", field=models.BooleanField(default=False)),
    ]
