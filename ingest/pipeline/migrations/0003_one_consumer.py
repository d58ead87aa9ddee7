"""Turn the waiting rows of the separate consumers into rows of the one pass."""

from typing import Any

from django.db import migrations, transaction

FORMER_CONSUMERS = ("subjects", "templates", "udc", "placeholders")
ROWS_AT_ONCE = 900


def merge_consumers(apps: Any, editor: Any) -> None:
    """Keep one row for each document, and take its mark of being done. It can be stopped and run again."""
    alias = editor.connection.alias
    outbox, done = (apps.get_model(name).objects.using(alias) for name in ("jobs.OutboxRow", "pipeline.Enrichment"))
    for consumer in FORMER_CONSUMERS:
        rows = outbox.filter(consumer=consumer).order_by("urgency", "id").values_list("id", "document_id", "urgency")
        while batch := list(rows[:ROWS_AT_ONCE]):
            with transaction.atomic(alias):
                # A document without a mark has a row already, so another is needed only if it is urgent.
                keys = {key for _id, key, _urgency in batch}
                marked = set(done.filter(document_id__in=keys).values_list("document_id", flat=True))
                present = apps.get_model("archive.Document").objects.using(alias).filter(id__in=keys)
                repeated = set(present.values_list("id", flat=True)) - marked
                kept = {key: row_id for row_id, key, urgency in reversed(batch) if key not in repeated or not urgency}
                outbox.filter(id__in=kept.values()).update(consumer="enrichment")
                outbox.filter(id__in={row[0] for row in batch} - set(kept.values())).delete()
                done.filter(document_id__in=marked).delete()


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("pipeline", "0002_mark_enriched"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(merge_consumers)]
