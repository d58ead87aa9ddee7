from django.db import migrations

import ingest.archive.fields


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0003_rule_hosts_and_payloads"),
    ]

    operations = [
        migrations.AddField("document", "packed_draft", ingest.archive.fields.PackedJSONField(null=True)),
        migrations.AddField("capture", "sought", ingest.archive.fields.KeyField(null=True)),
    ]
