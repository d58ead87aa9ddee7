"""Mark the documents as having been through the first steps, so that an upgrade redoes nothing."""

from typing import Any

from django.db import migrations
from django.db.models.functions import Length

STEPS = ("classes", "links", "placeholders", "subjects", "templates")
ROWS_AT_ONCE = 5000


def mark_enriched(apps: Any, editor: Any) -> None:
    alias, last = editor.connection.alias, ""
    Enrichment, StepState = apps.get_model("pipeline.Enrichment"), apps.get_model("pipeline.StepState")
    documents, stamps = apps.get_model("archive.Document").objects.using(alias), dict.fromkeys(STEPS, "1.0")
    rows = documents.order_by("id").values_list("id", "analyser", Length("content"))
    while batch := list(rows.filter(id__gt=last)[:ROWS_AT_ONCE]):
        marks = [Enrichment(document_id=key, text=f"{analyser}:{size}", stamps=stamps) for key, analyser, size in batch]
        Enrichment.objects.using(alias).bulk_create(marks, ignore_conflicts=True)
        last = batch[-1][0]
    if last:
        states = [StepState(name=name, version=1) for name in STEPS]
        StepState.objects.using(alias).bulk_create(states, ignore_conflicts=True)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("pipeline", "0001_initial")]

    operations = [migrations.RunPython(mark_enriched)]
