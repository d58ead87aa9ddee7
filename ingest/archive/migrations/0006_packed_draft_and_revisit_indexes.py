from django.db import migrations, models

import ingest.archive.fields

UNRESOLVED = models.Q(("original", None), ("record_type", "revisit"))
RECORD_ID_START = models.Func("record_id", template="SUBSTR(%(expressions)s, 1, 60)", output_field=models.TextField())


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0005_fill_packed_draft_and_sought"),
    ]

    operations = [
        migrations.RemoveField("document", "draft"),
        migrations.RenameField("document", "packed_draft", "draft"),
        migrations.AlterField("document", "draft", ingest.archive.fields.PackedJSONField(default=list)),
        migrations.RemoveIndex("capture", "capture_unresolved"),
        migrations.AddIndex("capture", models.Index(RECORD_ID_START, name="capture_record_id")),
        migrations.AddIndex("capture", models.Index(fields=["key"], name="unresolved_key", condition=UNRESOLVED)),
        migrations.AddIndex("capture", models.Index(fields=["digest"], name="unresolved_digest", condition=UNRESOLVED)),
        migrations.AddIndex("capture", models.Index(fields=["sought"], name="unresolved_sought", condition=UNRESOLVED)),
    ]
