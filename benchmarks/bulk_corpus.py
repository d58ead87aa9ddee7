"""Loads made-up pages straight into PostgreSQL and a search server, since an ingest of a million would take hours.

A page has 80 of the seeded generator's words and a title. Sites differ in size, there is one for every ten pages, and a
tenth of the pages have a second version. Run it inside an installation that has ingested one page.
"""

import hashlib
import random
import sys
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np
from django.db import connection, transaction

from benchmarks import corpus
from ingest.archive.models import Capture, Document, Membership, Resource
from ingest.bulk import batched
from ingest.text.content import Content, Passage
from ingest.text.lemmagen import lemma_of
from search.engines import current_engine
from search.engines.interface import IndexEntry
from search.engines.stored_fields import PUBLIC_OWNER, StoredFields
from search.indexing.entries import url_words
from search.indexing.prefix_terms import path_of, pieces_of, places_of
from search.indexing.word_forms import NewWordForms, form_term
from search.models import Index
from search.query.periods import seconds_of

WORDS, SMALL_WORDS, TITLE_WORDS = 56, 24, 5
SECOND_VERSIONS = 0.1
BATCH = 10_000
MODELS = (Resource, Document, Capture, Membership)


class Vocabulary:
    def __init__(self) -> None:
        self.forms = [stem + ending for stem in corpus.WORDS for ending in corpus.ENDINGS] + corpus.SMALL_WORDS
        self.lemmas = [lemma_of(form, "sl") for form in self.forms]
        self.columns = [np.array(own, object) for own in (self.forms, self.lemmas, list(map(form_term, self.forms)))]
        shares = 1 / (np.arange(corpus.STEMS) + 3)
        self.shares, self.chance = shares / shares.sum(), np.random.default_rng(1)

    def texts(self, count: int, words: int, small_words: int = 0) -> Iterator[tuple[Passage, str]]:
        """Yield passages, each with its stream of forms."""
        stems = self.chance.choice(corpus.STEMS, (count, words), p=self.shares)
        numbers = stems * len(corpus.ENDINGS) + self.chance.integers(len(corpus.ENDINGS), size=stems.shape)
        small = -1 - self.chance.integers(len(corpus.SMALL_WORDS), size=(count, small_words))
        mixed = self.chance.permuted(np.hstack([numbers, small]), axis=1)
        forms, lemmas, terms = (map(" ".join, column[mixed].tolist()) for column in self.columns)
        for own, lemma, term, flags in zip(forms, lemmas, terms, mixed >= 0, strict=True):
            yield Passage(own, own, lemma, flags.tobytes()), term


def load(pages: int) -> None:
    vocabulary, index, chance = Vocabulary(), Index.objects.get(), random.Random(1)
    with transaction.atomic():
        words = NewWordForms(index)
        words.add("sl", vocabulary.forms, vocabulary.lemmas)
        words.store()
    example = Membership.objects.select_related("capture__document__resource").get()
    usual = dict(
        zip(MODELS, (example.capture.document.resource, example.capture.document, example.capture), strict=False)
    )
    indexes = _drop_indexes()
    for numbers in batched(range(pages), BATCH):
        versions = [(number, 0) for number in numbers] + [
            (at, 1) for at in numbers if chance.random() < SECOND_VERSIONS
        ]
        sites = {number: f"s{int((pages / 10) ** chance.random())}" for number in numbers}
        texts = zip(
            vocabulary.texts(len(versions), TITLE_WORDS),
            vocabulary.texts(len(versions), WORDS, SMALL_WORDS),
            strict=True,
        )
        rows: dict[Any, list[dict[str, Any]]] = {model: [] for model in MODELS}
        entries = []
        for (number, version), ((title, title_terms), (main, main_terms)) in zip(versions, texts, strict=True):
            name, pk, page = sites[number], _id(number, version), _id(number, "page")[:20]
            site, key = f"{name}.example", f"example,{name})/{number % 17}/{number}"
            place = {"url": f"https://{site}/{number % 17}/{number}", "key": key}
            time = corpus.FIRST_DAY + timedelta(seconds=chance.randrange(15 * 365 * 86400))
            content = Content("lemmagen", "sl", title, main, Passage()).pack()
            rows[Resource] += [] if version else [{"id": page, **place}]
            rows[Document].append({"id": pk, "resource_id": page, "site": site, "content": content, **place})
            rows[Capture].append({"id": pk, "document_id": pk, "site": site, "time": time, **place})
            rows[Membership].append({"capture_id": pk, "collection_id": example.collection_id})
            captures, classes = [(seconds_of(time), pk)], [chance.choice("01235678")]
            published = f"{time - timedelta(days=chance.randrange(700)):%Y-%m-%d}"
            stored = StoredFields(
                pk, pk, page, key, site, "sl", "html", [example.collection_id], classes, False, captures, published
            )
            streams = {
                "title": title.lemmas, "title_forms": title_terms, "main": main.lemmas, "main_forms": main_terms,
            }  # fmt: skip
            keywords = {"place": places_of(key), "key": pieces_of(key), "path": [path_of(key)], "capture": [pk]}
            entries.append(
                IndexEntry(stored, streams, keywords | {"owner": [PUBLIC_OWNER], "url_word": url_words(site)})
            )
        for model, values in rows.items():
            _copy(model, values, usual.get(model))
        current_engine().write(index.name, [], entries)
        print(f"Loaded {numbers[-1] + 1:,} of {pages:,} pages.", file=sys.stderr, flush=True)
    with connection.cursor() as cursor:
        for definition in (*indexes, "ANALYZE"):
            cursor.execute(definition)


def _drop_indexes() -> list[str]:
    """Drop the tables' plain indexes, which are far quicker to build afterwards, and return their definitions."""
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # No foreign key is checked.
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY(%s) AND indexdef NOT LIKE '%%UNIQUE%%'",
            [[model._meta.db_table for model in MODELS]],
        )
        found = dict(cursor.fetchall())
        cursor.execute(f"DROP INDEX {', '.join(map(connection.ops.quote_name, found))}")
    return list(found.values())


def _copy(model: Any, rows: list[dict[str, Any]], example: Any) -> None:
    """Insert rows, whose other columns are the example's."""
    others = [field for field in model._meta.concrete_fields if example and field.attname not in rows[0]]
    usual = [field.get_db_prep_save(getattr(example, field.attname), connection) for field in others]
    columns = ", ".join(map(connection.ops.quote_name, [*rows[0], *(field.column for field in others)]))
    with connection.cursor() as cursor, cursor.copy(f"COPY {model._meta.db_table} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row([*row.values(), *usual])


def _id(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()
