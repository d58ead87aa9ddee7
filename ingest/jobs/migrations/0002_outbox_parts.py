"""Give each waiting outbox row its part."""

import zlib
from collections import defaultdict
from typing import Any

from django.db import migrations, models

PARTS = 64
ROWS_AT_ONCE = 20_000
IDS_IN_A_STATEMENT = 900


def fill_parts(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("jobs", "OutboxRow").objects.using(schema_editor.connection.alias)
    last = 0
    while batch := list(rows.filter(id__gt=last).order_by("id").values_list("id", "document_id")[:ROWS_AT_ONCE]):
        by_part = defaultdict(list)
        for row_id, key in batch:
            by_part[zlib.crc32(key.encode()) % PARTS].append(row_id)
        for part, ids in by_part.items():
            for at in range(0, len(ids), IDS_IN_A_STATEMENT):
                rows.filter(id__in=ids[at : at + IDS_IN_A_STATEMENT]).update(part=part)
        last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AddField("outboxrow", "part", models.SmallIntegerField(default=0), preserve_default=False),
        migrations.RunPython(fill_parts, migrations.RunPython.noop),
        migrations.AddIndex(
            "outboxrow", models.Index(fields=["consumer", "urgency", "part", "id"], name="jobs_change_by_part")
        ),
        migrations.AddIndex("job", models.Index(fields=["state", "kind", "due_at"], name="jobs_job_next_of_kind")),
    ]
