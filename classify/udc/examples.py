"""The labelled records that the classifier learns from."""

import hashlib
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Count, Max
from django.utils.translation import gettext as _

from classify.learning.resource_texts import texts_of
from classify.learning.texts import text_of
from classify.models import Example, Proposal
from classify.udc.methods.neighbours import LabelledText
from classify.udc.readers.records import LabelledRecord
from ingest.access import ANY_LIBRARIAN, Policy
from ingest.archive.models import Document
from ingest.bulk import batched
from ingest.describe.records.models import Review
from ingest.describe.records.purged_values import sites_of
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob, enqueue
from ingest.metadata.statements import from_json
from ingest.text.languages import detect

MAX_IMPORTED = 100_000

_loaded: tuple[object, tuple[LabelledText, ...]] = (None, ())


def all_examples() -> tuple[LabelledText, ...]:
    """Return all examples: the same cached tuple until one changes, and then only the changed ones are read."""
    global _loaded
    state, records = _loaded
    now = Example.objects.aggregate(Count("key"), Max("changed_at"))
    if now != state:
        known = {record.digest: record for record in records}
        digests = dict(Example.objects.values_list("key", "digest"))
        found = {key: known[digest] for key, digest in digests.items() if digest in known}
        for keys in batched([key for key in digests if key not in found]):
            rows = Example.objects.filter(key__in=keys).values_list("key", "text", "notations", "resource_id")
            for key, text, notations, resource_id in rows:
                found[key] = LabelledText(key, bytes(text), notations, resource_id)
        records = tuple(found[key] for key in sorted(found))
        _loaded = now, records
    return records


def labelled_texts(records: Sequence[LabelledRecord]) -> list[LabelledText]:
    """Analyse records, merging those with the same title and text, so that none is both trained on and held aside."""
    # Many titles together show their language, where one alone may not.
    fallback = detect("\n".join(record.title for record in records), "sl")
    merged: dict[str, tuple[bytes, dict[str, None]]] = {}
    for record in records:
        text = text_of(record.title, record.text, record.language, fallback=fallback)
        if not text.too_short:
            key = hashlib.sha256(f"{record.title}\n{record.text}".encode(errors="replace")).hexdigest()[:32]
            merged.setdefault(key, (text.pack(), {}))[1].update(dict.fromkeys(record.notations))
    return [LabelledText(key, packed, list(notations)) for key, (packed, notations) in merged.items()]


@transaction.atomic
def import_examples(records: Sequence[LabelledText], *, replace: bool = False) -> int:
    """Store a catalogue's records, and return how many were new or changed. `replace` deletes earlier imports."""
    imported = Example.objects.filter(resource=None)
    if replace:
        imported.delete()
    digests = dict(imported.values_list("key", "digest"))
    if len(digests.keys() | {record.key for record in records}) > MAX_IMPORTED:
        raise Refusal(_("At most %(limit)d imported records are kept. Import a sample.") % {"limit": MAX_IMPORTED})
    changed = [record for record in records if digests.get(record.key) != record.digest]
    store(changed)
    return len(changed)


def drop_purged_examples(documents: Sequence[Document]) -> None:
    """Delete the examples and proposals that may hold the documents' text, and queue the examples to be made anew."""
    ids = [*{document.resource_id for document in documents}, *(site.pk for site in sites_of(documents))]
    Proposal.objects.filter(resource_id__in=ids).delete()
    examples = Example.objects.filter(resource_id__in=ids)
    if labelled := sorted(examples.values_list("key", flat=True)):
        examples.delete()
        enqueue("udc-examples", resource_ids=labelled)


def renew_examples(job: RunningJob, resource_ids: list[str]) -> None:
    """Make the examples of these classed resources from the text that they have now."""
    for review in Review.objects.filter(pk__in=resource_ids, classes__isnull=False).select_related("resource"):
        text = texts_of([review.resource], Policy.load(ANY_LIBRARIAN)).get(review.pk)
        notations = [statement.value for statement in from_json(review.classes or [])]
        if notations and text and not text.too_short:
            store([LabelledText(review.pk, text.pack(), notations, review.pk)])


def store(records: Iterable[LabelledText]) -> None:
    rows = [
        Example(
            key=record.key,
            resource_id=record.resource_id,
            text=record.packed,
            notations=record.notations,
            digest=record.digest,
        )
        for record in records
    ]
    changing = ["text", "notations", "digest", "changed_at"]
    Example.objects.bulk_create(rows, 500, update_conflicts=True, unique_fields=["key"], update_fields=changing)
