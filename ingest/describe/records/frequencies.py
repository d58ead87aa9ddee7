"""The document frequency of each lemma, in a versioned snapshot so that the order of ingest changes nothing."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import msgspec
import zstandard
from django.db import transaction
from django.utils import timezone

from ingest.archive.models import Document
from ingest.describe.records.models import FrequencySnapshot
from ingest.exceptions import Refusal
from ingest.summaries.totals import document_count
from ingest.text.content import Content

SAMPLE = 20_000
"""Documents' ids are hashes, so the first by id are an even sample, and the same one in every database."""
MAX_LEMMAS = 200_000


@dataclass(frozen=True, slots=True)
class DocumentFrequencies:
    version: int = 0
    archive_size: int = 0
    documents: int = 0
    counts: Mapping[str, int] = field(default_factory=dict)

    def idf(self, lemma: str) -> float:
        """Return the inverse document frequency: above 0, and the same for every lemma while there is no snapshot."""
        return 0.1 + math.log((self.documents + 2) / (self.counts.get(lemma, 1) + 0.5))


def current_frequencies() -> DocumentFrequencies:
    newest = FrequencySnapshot.objects.order_by("-id").values_list("id", "made_at").first()
    return _load(*newest) if newest else DocumentFrequencies()


@lru_cache(maxsize=1)
def _load(version: int, made_at: datetime) -> DocumentFrequencies:
    return frequencies_of(FrequencySnapshot.objects.get(id=version))


def frequencies_of(snapshot: FrequencySnapshot) -> DocumentFrequencies:
    counts = msgspec.msgpack.decode(zstandard.decompress(bytes(snapshot.counts)))
    return DocumentFrequencies(snapshot.id or 0, snapshot.archive_size, snapshot.documents, counts)


def count_frequencies() -> FrequencySnapshot:
    """Count an unsaved snapshot. This takes seconds, so call it outside any transaction."""
    counts: Counter[str] = Counter()
    size, documents = document_count(), 0
    for packed in Document.objects.order_by("id").values_list("content", flat=True)[:SAMPLE].iterator(200):
        with suppress(Refusal):  # One damaged text must not cost every other page its subjects.
            counts.update(set(Content.unpack(packed).main.content_lemmas()))
            documents += 1
    common = sorted((pair for pair in counts.items() if pair[1] > 1), key=lambda pair: (-pair[1], pair[0]))
    packed = zstandard.compress(msgspec.msgpack.encode(dict(common[:MAX_LEMMAS])))
    return FrequencySnapshot(archive_size=size, documents=documents, counts=packed)


def subtract_documents(documents: Sequence[Document]) -> None:
    """Take purged documents out of every snapshot, so that a lemma that only they had is in none."""
    purged: Counter[str] = Counter()
    for document in documents:
        with suppress(Refusal):
            purged.update(set(Content.unpack(document.content).main.content_lemmas()))
    for row in FrequencySnapshot.objects.all() if purged else ():
        counts = msgspec.msgpack.decode(zstandard.decompress(bytes(row.counts)))
        kept = {lemma: count - purged[lemma] for lemma, count in counts.items() if count - purged[lemma] > 1}
        row.counts, row.made_at = zstandard.compress(msgspec.msgpack.encode(kept)), timezone.now()
        row.save(update_fields=["counts", "made_at"])


@transaction.atomic
def save_snapshot(snapshot: FrequencySnapshot) -> None:
    """Save a snapshot, and delete all older ones but the previous, which a reader may be about to load."""
    snapshot.save()
    kept = list(FrequencySnapshot.objects.order_by("-id").values_list("id", flat=True)[:2])
    FrequencySnapshot.objects.exclude(id__in=kept).delete()
