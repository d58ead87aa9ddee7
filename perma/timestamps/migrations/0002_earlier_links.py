"""Let the links that were made before time stamps wait for one."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("timestamps", "0001_initial"), ("perma", "0003_owners_and_permanence")]

    operations = [
        migrations.RunSQL(
            "INSERT INTO timestamps_linkstamp (code, salt) "
            "SELECT code, '' FROM perma_link WHERE state IN ('done', 'withdrawn')",
            migrations.RunSQL.noop,
        )
    ]
