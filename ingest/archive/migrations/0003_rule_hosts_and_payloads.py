from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0002_ledger"),
    ]

    operations = [
        migrations.AddField(
            model_name="rule",
            name="www_is_narrower",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(fields=["sha256"], name="capture_payload"),
        ),
    ]
