"""Index entries and word forms, built from documents. This is on the hot path of ingest."""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from urllib.parse import unquote

from ingest.archive.models import Capture, Document
from ingest.describe.records.record_values import IndexedRecord, drafts_of, is_derived, records_to_index
from ingest.exceptions import Refusal
from ingest.metadata.statements import UDC, Element, Source, Statement, values_of
from ingest.text import lemmagen
from ingest.text.analysis import clean, fold
from ingest.text.content import Content, Passage
from search.engines.interface import Embedding, IndexEntry
from search.engines.stored_fields import ITEM, OUTSIDE_OWNER, PUBLIC_OWNER, StoredFields
from search.indexing.prefix_terms import path_of, pieces_of, places_of, udc_classes
from search.indexing.signed_terms import signed_terms
from search.indexing.word_forms import NewWordForms, form_term
from search.meaning.models import PageVector
from search.query.periods import ALWAYS, seconds_of
from search.query.publication import publication_date

logger = logging.getLogger(__name__)

GAP = "¶"
"""Separates two values, so that no phrase matches across them. It also fills an empty zone, so that both engines
average the zone's length over the same entries.
"""
ZONE_OF = {
    Element.TITLE: "title",
    Element.CREATOR: "creator",
    Element.CONTRIBUTOR: "creator",
    Element.SUBJECT: "subject",
    Element.DESCRIPTION: "about",
    Element.PUBLISHER: "about",
    Element.COVERAGE: "about",
}
RECORD_MARK = "§"
"""Begins a second copy of each subject's terms, unless the subject is derived from the text. A viewer who may not
read the page is matched against these alone.
"""
URL_WORD = re.compile(r"[^\W_]{1,64}")

GroupKey = tuple[str, tuple[int, ...]]
"""An owner and a set of collections."""
Captures = list[tuple[int, str]]
"""Each capture's time in seconds, and its id."""


def url_words(url: str) -> list[str]:
    return sorted(set(URL_WORD.findall(fold(unquote(url[:1000])))))


def entries_of(document_ids: Sequence[str], words: NewWordForms) -> list[IndexEntry]:
    documents = list(Document.objects.filter(id__in=document_ids))
    records, groups = records_to_index(documents), _capture_groups(documents)
    vectors = PageVector.objects.filter(document_id__in=document_ids).values_list("document_id", "model", "vector")
    embeddings = {document_id: Embedding(model, bytes(vector)) for document_id, model, vector in vectors}
    entries: list[IndexEntry] = []
    for document in documents:
        record = records[document.id]
        streams = _streams(_zones(document, record), document.language, words)
        _add_record_subjects(streams, record.without_text, document.language)
        entries += _entries(document, streams, record.whole, groups[document.id], embeddings.get(document.id))
    return entries


def indexed_words(documents: Sequence[Document]) -> Iterator[tuple[str, set[str]]]:
    """Yield each document's id, with the forms and lemmas that its text, drafts and record give the word table."""
    records, drafts = records_to_index(documents), drafts_of(documents)
    for document in documents:
        statements = [*records[document.id].whole, *drafts[document.id]]
        passages = chain.from_iterable(_zones(document, IndexedRecord(statements, statements)).values())
        yield document.id, {word for passage in passages for word in f"{passage.forms} {passage.lemmas}".split()}


def _add_record_subjects(streams: dict[str, str], record: Sequence[Statement], language: str) -> None:
    subjects = [clean(value.value) for value in record if value.element is Element.SUBJECT and value.scheme != UDC]
    for passage in lemmagen.analyse(subjects, language) if subjects else ():
        terms = {"subject": passage.lemmas.split(), "subject_forms": list(map(form_term, passage.forms.split()))}
        for field, own in terms.items():
            streams[field] = " ".join([streams[field], GAP, *(RECORD_MARK + term for term in own)])


def _capture_groups(documents: Sequence[Document]) -> dict[str, dict[GroupKey, Captures]]:
    """Group each document's captures by owner and set of collections. Each group becomes one entry."""
    collections: dict[tuple[str, str, int, str], list[int]] = defaultdict(list)
    rows = Capture.objects.filter(document_id__in=[document.id for document in documents]).values_list(
        "document_id", "owner_id", "time", "id", "memberships__collection_id"
    )
    for document_id, owner_id, time, capture_id, collection_id in rows:
        owner = str(owner_id or PUBLIC_OWNER)
        collections[document_id, owner, seconds_of(time), capture_id] += filter(None, [collection_id])
    groups: dict[str, dict[GroupKey, Captures]] = defaultdict(lambda: defaultdict(list))
    for (document_id, owner, seconds, capture_id), ids in collections.items():
        groups[document_id][owner, tuple(sorted(ids))].append((seconds, capture_id))
    for item in documents:
        if item.outside_collection_id:
            seconds = seconds_of(item.outside_date) if item.outside_date else ALWAYS.first
            groups[item.id][OUTSIDE_OWNER, (item.outside_collection_id,)].append((seconds, ""))
    return groups


def _zones(document: Document, record: IndexedRecord) -> dict[str, list[Passage]]:
    zones: dict[str, list[Passage]] = {zone: [] for zone in (*ZONE_OF.values(), "main", "rest")}
    try:
        content = Content.unpack(document.content)
        zones |= {"title": [content.title], "main": [content.main], "rest": [content.rest]}
    except Refusal as refusal:
        logger.warning("%s is indexed by its record alone: %s", document.url, refusal)
    # A description taken from the text is left out, because it would find a page whose text is restricted.
    values = [
        (ZONE_OF[statement.element], clean(statement.value))
        for statement in record.whole
        if statement.element in ZONE_OF
        and statement.scheme != UDC
        and (statement.element is Element.SUBJECT or not is_derived(statement) or statement in record.without_text)
    ]
    # Never classla: whoever drains the outbox may not have it, and the table of forms joins both analysers' lemmas.
    passages = lemmagen.analyse([value for _zone, value in values], document.language)
    for (zone, _value), passage in zip(values, passages, strict=True):
        if not any(f" {passage.forms} " in f" {other.forms} " for other in zones[zone]):
            zones[zone].append(passage)
    return zones


def _streams(zones: dict[str, list[Passage]], language: str, words: NewWordForms) -> dict[str, str]:
    """Return the text fields of a document's entries, and add its word forms to `words`."""
    streams = {}
    forms: list[str] = []
    lemmas: list[str] = []
    for zone, passages in zones.items():
        terms = []
        for passage in passages:
            if own := passage.forms.split():
                terms.append(" ".join([form if form.isascii() else form_term(form) for form in own]))
                forms += own
                lemmas += passage.lemmas.split()
        streams[zone] = f" {GAP} ".join([passage.lemmas for passage in passages if passage.forms]) or GAP
        terms += [" ".join(signed)] if (signed := signed_terms(passages, language)) else []
        streams[f"{zone}_forms"] = f" {GAP} ".join(terms) or GAP
    words.add(language, forms, lemmas)
    return streams


def _entries(
    document: Document,
    streams: dict[str, str],
    record: Sequence[Statement],
    groups: dict[GroupKey, Captures],
    embedding: Embedding | None,
) -> Iterator[IndexEntry]:
    classes = [statement for statement in record if statement.scheme == UDC]
    approved = udc_classes(statement.value for statement in classes if statement.source is Source.LIBRARIAN)
    suggested = udc_classes(statement.value for statement in classes if statement.source is not Source.LIBRARIAN)
    published = next(filter(None, map(publication_date, values_of(record, Element.DATE))), "")
    shared = {
        "place": places_of(document.key),
        "key": pieces_of(document.key),
        "path": [path_of(document.key)],
        "url_word": url_words(document.url),
        "udc_approved": approved,
        "udc_suggested": suggested,
    }
    for (owner, collections), captures in groups.items():
        stored = StoredFields(
            entry=document.id + hashlib.sha256(repr((owner, collections)).encode()).hexdigest()[:12],
            document=document.id,
            resource=document.resource_id,
            key=document.key,
            site=document.site,
            language=document.language,
            kind=ITEM if document.outside_collection_id else document.kind,
            collections=list(collections),
            udc=sorted({number[0] for number in (*approved, *suggested)}),
            placeholder=document.placeholder,
            captures=sorted(captures),
            published=published,
        )
        capture_ids = [capture_id for _seconds, capture_id in captures if capture_id]
        yield IndexEntry(stored, streams, shared | {"owner": [owner], "capture": capture_ids}, embedding)
