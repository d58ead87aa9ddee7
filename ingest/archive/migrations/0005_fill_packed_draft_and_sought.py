from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from ingest.archive.packing import pack_column
from ingest.bulk import batched_ids
from ingest.warc.urls import KEY_LENGTH, url_key

EMPTY_DIGEST = "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"


def fill_sought(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    captures = apps.get_model("archive.Capture").objects.using(editor.connection.alias)
    without_digest = models.Q(digest="") | models.Q(digest=EMPTY_DIGEST, status__in=(0, 304))
    for ids in batched_ids(captures.filter(without_digest, record_type="revisit", refers_to__isnull=False)):
        revisits = list(captures.filter(id__in=ids).only("refers_to"))
        for revisit in revisits:
            url, record_id = revisit.refers_to.get("url"), revisit.refers_to.get("record_id", "")
            revisit.sought = url_key(url)[:KEY_LENGTH] if url else record_id[:60] or None
        captures.bulk_update(revisits, ["sought"])


class Migration(migrations.Migration):
    atomic = False
    dependencies = [
        ("archive", "0004_packed_draft_and_sought"),
    ]

    operations = [
        migrations.RunPython(pack_column("archive.Document", "draft", "packed_draft")),
        migrations.RunPython(fill_sought),
    ]
