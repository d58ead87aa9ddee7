"""Grows an archive quickly, by copying the rows of the pages that it has under new addresses and times."""

import hashlib
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

from django.core.management.color import no_style
from django.db import connection, transaction

from ingest.archive.documents import mark_changed
from ingest.archive.models import Capture, Document, Membership, Resource
from ingest.bulk import batched, insert_rows
from ingest.jobs import outbox
from ingest.jobs.models import OutboxRow
from ingest.summaries.totals import count_captures
from ingest.warc.urls import resource_id

LARGEST_SITE = "s1.example"
MUCH_CAPTURED = f"https://{LARGEST_SITE}/"
CAPTURES_OF_THAT = 30
PAGES_OF_A_SITE = 10
FIRST_DAY = datetime(2010, 1, 1, tzinfo=UTC)


def grow_to(pages: int) -> None:
    """Add searchable pages until there are this many, on a tenth as many sites. A few of the sites are very large."""
    chance, have = random.Random(pages), Document.objects.count()
    samples = list(Capture.objects.exclude(document=None).select_related("document").order_by("id")[:400])
    collection_id = samples[0].memberships.first().collection_id
    for numbers in batched(range(have, pages), 2000):
        rows = {Resource: [], Document: [], Capture: [], Membership: []}
        for number in numbers:
            is_front = number == have and not Capture.objects.filter(url=MUCH_CAPTURED).exists()
            name = "s1" if is_front else f"s{int((pages / PAGES_OF_A_SITE) ** chance.random())}"
            path, sample = "" if is_front else f"{number % 17}/{number}", chance.choice(samples)
            place = {"url": f"https://{name}.example/{path}", "key": f"example,{name})/{path}"}
            page, document_id, site = resource_id(place["url"]), _id(number), f"{name}.example"
            rows[Resource].append(_values(Resource(id=page, **place)))
            rows[Document].append(_values(sample.document, id=document_id, resource_id=page, site=site, **place))
            for version in range(CAPTURES_OF_THAT if is_front else 1):
                time, pk = FIRST_DAY + timedelta(seconds=chance.randrange(15 * 365 * 86400)), _id(number, version)
                own = {"id": pk, "record_id": pk, "sha256": document_id, "digest": document_id, "time": time}
                rows[Capture].append(_values(sample, document_id=document_id, site=site, **own, **place))
                rows[Membership].append({"capture_id": pk, "collection_id": collection_id})
        with transaction.atomic():
            for model, values in rows.items():
                insert_rows(model, list(values[0]), [list(row.values()) for row in values])
            count_captures(Counter((row["site"], row["media_type"]) for row in rows[Capture]))
            mark_changed(row["id"] for row in rows[Document])
    outbox.drain(outbox.INDEX)
    # Nothing else is derived from the copies.
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), [OutboxRow._meta.db_table]))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")


def _id(*numbers):
    return hashlib.sha256(repr(numbers).encode()).hexdigest()[:32]


def _values(row, **changes):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields} | changes
