from django.db import migrations

import ingest.archive.fields


class Migration(migrations.Migration):
    dependencies = [("metadata", "0002_revision_passed_over")]

    operations = [
        migrations.AddField("draftsupplement", "packed_statements", ingest.archive.fields.PackedJSONField(null=True)),
    ]
