from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("perma", "0001_initial"),
    ]

    operations = [
        migrations.DeleteModel(
            name="LedgerPosition",
        ),
    ]
