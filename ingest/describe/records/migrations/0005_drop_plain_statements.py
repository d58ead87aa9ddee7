from django.db import migrations

import ingest.archive.fields


class Migration(migrations.Migration):
    dependencies = [("metadata", "0004_fill_packed_statements")]

    operations = [
        migrations.RemoveField("draftsupplement", "statements"),
        migrations.RenameField("draftsupplement", "packed_statements", "statements"),
        migrations.AlterField("draftsupplement", "statements", ingest.archive.fields.PackedJSONField()),
    ]
