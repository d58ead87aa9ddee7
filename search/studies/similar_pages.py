"""The pages and outside items nearest to a text. The engine finds candidates, and the cosine ranks them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from heapq import nlargest
from math import log
from typing import NamedTuple

from django.db.models import Max
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.lookup import captures_of, ranked
from ingest.archive.models import Collection, Document
from ingest.describe.records.enrichment import GROWTH, renew_frequencies
from ingest.describe.records.frequencies import DocumentFrequencies, current_frequencies
from ingest.describe.records.record_values import records_of
from ingest.exceptions import Refusal
from ingest.metadata.statements import title_of
from ingest.text import lemmagen
from ingest.text.content import Content, Passage
from ingest.text.languages import SURE_LETTERS, detect
from ingest.text.words import clean
from ingest.warc.timestamps import timestamp_of
from ingest.warc.urls import ascii_url, resource_id, typed_url
from search.results.compared_meaning import ComparedMeaning, compared_meaning
from search.results.scopes import candidates
from search.studies.corpus import Corpus, CorpusText, require_between
from search.studies.vectors import Bag, bag_of, vectors_of

LIMIT, MAX_LIMIT = 10, 100
MAX_PASTED = 1_000_000
QUERY_LEMMAS = 30
CANDIDATES, OUTSIDE_CANDIDATES = 120, 40
OUTSIDE_LIMIT = 5
DUPLICATE_OVERLAP = 0.8
"""Two texts are near-duplicates when this share of all their lemmas is in both."""
MIN_SCORE, MIN_LIBRARY_SCORE = 0.01, 0.2
"""The least tf-idf cosine. An item is offered unasked, and is so short that one chance word can give it 0.15."""
SHARED_WORDS = 8
SNIPPET = 240


class Measure(StrEnum):
    TFIDF = "tfidf"
    MEANING = "meaning"
    """The pages' vectors and their words together. It needs an embedding model."""


@dataclass(frozen=True, slots=True)
class SimilarPage:
    url: str
    timestamp: str | None
    """The time of the last capture, or an outside item's date, if it has one."""
    title: str
    snippet: str
    score: float
    words: list[str]
    document: str
    language: str
    copies: int = 0
    """How many near-duplicates at other addresses are folded into this hit."""


@dataclass(frozen=True, slots=True)
class SimilarPages:
    hits: list[SimilarPage]
    library: list[SimilarPage]
    """Items of outside collections."""
    measure: Measure

    def table(self) -> Iterator[Sequence[object]]:
        yield "kind", "url", "timestamp", "title", "score", "words"
        for kind, found in (("page", self.hits), ("library", self.library)):
            for page in found:
                yield kind, page.url, page.timestamp, page.title, page.score, " ".join(page.words)


def document_at(typed: str, policy: Policy) -> Document:
    """Return the last readable version of an address, or else the outside item with that address."""
    url = typed_url(typed)
    captures = captures_of(url, policy.captures(readable=True).exclude(document=None)).reverse()
    if newest := list(captures[:50]):
        route = ascii_url(typed.strip().partition("#")[2])
        newest = [capture for capture in newest if capture.route == route] or newest
        return Document.objects.get(id=str(ranked(newest, url, newest[0].time)[0].document_id))
    if item := policy.documents(readable=True).filter(resource_id=resource_id(url)).first():
        return item
    raise Refusal(_("The archive has no readable text of %(url)s.") % {"url": url[:200]})


def similar_to_document(
    document: Document, policy: Policy, limit: int = LIMIT, measure: Measure | None = Measure.TFIDF
) -> SimilarPages:
    """Find the pages like a document. Without a `measure`, go by meaning if the model is there to ask."""
    content = Content.unpack(document.content)
    return _similar(bag_of(content.main), _meaning(content, document.id, measure), document.resource_id, policy, limit)


def similar_to_text(
    text: str, policy: Policy, limit: int = LIMIT, measure: Measure | None = Measure.TFIDF
) -> SimilarPages:
    if len(text) > MAX_PASTED:
        raise Refusal(_("A text can have at most %(limit)d characters.") % {"limit": MAX_PASTED})
    text = clean(text)
    language = detect(text, "sl")
    [passage] = lemmagen.analyse([text], language)
    bag = bag_of(passage)
    # A few Slovene words are easily taken for another language, so they are read both ways.
    if len(text) < SURE_LETTERS:
        bag |= bag_of(lemmagen.analyse([text], "sl")[0])
    if not bag:
        raise Refusal(_("The text has no nouns, adjectives or verbs to compare."))
    content = Content("lemmagen", language, Passage(), passage, Passage())
    return _similar(bag, _meaning(content, "", measure), "", policy, limit)


def archive_frequencies() -> DocumentFrequencies:
    """Return the archive's document frequencies, computing them if no worker has done so yet."""
    if not current_frequencies().documents:
        renew_frequencies(GROWTH)
    return current_frequencies()


def query_lemmas(bag: Bag, frequencies: DocumentFrequencies) -> dict[str, float]:
    """Choose and weigh the lemmas with which to ask the engine for candidates."""
    weights = {lemma: (1 + log(count)) ** 2 * frequencies.idf(lemma) ** 0.5 for lemma, count in bag.items()}
    # Lemmas that the archive is known to have come first: a word that no other text has finds nothing.
    order = nlargest(QUERY_LEMMAS, weights, key=lambda lemma: (lemma in frequencies.counts, weights[lemma]))
    rare = nlargest(QUERY_LEMMAS // 3, weights, key=weights.__getitem__)
    return {lemma: weights[lemma] for lemma in (*order, *rare)}


def _meaning(content: Content, document_id: str, measure: Measure | None) -> ComparedMeaning | None:
    if measure is None:
        with suppress(Refusal):
            return compared_meaning(content, document_id)
    return compared_meaning(content, document_id) if measure is Measure.MEANING else None


def _similar(bag: Bag, meaning: ComparedMeaning | None, resource: str, policy: Policy, limit: int) -> SimilarPages:
    require_between(limit, 1, MAX_LIMIT)
    frequencies = archive_frequencies()
    lemmas, corpus = query_lemmas(bag, frequencies), Corpus(policy)

    def nearest(count: int, wanted: int, *, outside: bool) -> list[SimilarPage]:
        found: list[SimilarPage] = []
        # Near-duplicates of one text can fill the list, so retry with more candidates if too few remain.
        for size in (count, 5 * count) if lemmas or meaning else ():
            ids = candidates(lemmas, policy, size, outside=outside) if lemmas else []
            near = meaning.nearest(policy, size // 2, outside=outside) if meaning else []
            # Of a page that both find, one version is enough.
            by_page = {text.resource: text for text in corpus.texts(list(dict.fromkeys([*near, *ids])))}
            texts = [text for text in by_page.values() if text.resource != resource]
            similarities = meaning.similarities([text.document for text in texts]) if meaning else {}
            floor = MIN_LIBRARY_SCORE if outside else MIN_SCORE
            found = _ranked(bag, texts, similarities, frequencies, _Choice(wanted, floor, is_pasted=not resource))
            if len(found) == wanted or (len(ids) < size and len(near) < size // 2):
                break
        shown = corpus.shown_words()
        return _with_metadata([replace(page, words=shown(page.words)) for page in found], policy)

    has_library = Collection.objects.filter(outside=True).exists()
    return SimilarPages(
        nearest(max(CANDIDATES, 2 * limit), limit, outside=False),
        nearest(OUTSIDE_CANDIDATES, OUTSIDE_LIMIT, outside=True) if has_library else [],
        Measure.MEANING if meaning else Measure.TFIDF,
    )


class _Choice(NamedTuple):
    limit: int
    floor: float
    is_pasted: bool


def _ranked(
    bag: Bag, texts: list[CorpusText], similarities: dict[str, float], frequencies: DocumentFrequencies, choice: _Choice
) -> list[SimilarPage]:
    """Rank the candidates by cosine, folding near-duplicates into one hit.

    A similarity in meaning fills its share of what the cosine lacks, so a page in another language can still score 1.
    """
    bags = [bag, *(bag_of(text.main) for text in texts)]
    vectors = vectors_of(bags, frequencies.idf)
    scores = vectors.rows @ vectors.rows[[0]].toarray()[0]
    scores[1:] += (1 - scores[1:]) * [similarities.get(text.document, 0) for text in texts]
    # Near-duplicates of the page itself are left out, but those of a pasted text are its best hits.
    copies = {} if choice.is_pasted else {0: 0}
    chosen: list[int] = []
    for row in sorted(range(1, len(bags)), key=lambda row: (-round(scores[row], 6), texts[row - 1].url)):
        original = next((other for other in copies if _is_near_duplicate(bags[row], bags[other])), None)
        if original is not None:
            copies[original] += 1
        elif len(chosen) == choice.limit or scores[row] < choice.floor:
            break
        else:
            copies[row] = 0
            chosen.append(row)
    return [
        _similar_page(texts[row - 1], float(scores[row]), vectors.shared(0, row, SHARED_WORDS), copies[row])
        for row in chosen
    ]


def _is_near_duplicate(bag: Bag, other: Bag) -> bool:
    shared = len(bag.keys() & other.keys())
    return shared >= DUPLICATE_OVERLAP * (len(bag) + len(other) - shared)


def _similar_page(text: CorpusText, score: float, words: list[str], copies: int) -> SimilarPage:
    opening = " ".join(text.main.text[: 2 * SNIPPET].removeprefix(text.title).split())
    snippet = opening if len(opening) <= SNIPPET else f"{opening[:SNIPPET].rsplit(' ', 1)[0]} …"
    return SimilarPage(
        text.url, None, text.title, snippet, round(score, 4), words, text.document, text.language, copies
    )


def _with_metadata(found: list[SimilarPage], policy: Policy) -> list[SimilarPage]:
    """Add each page's time, and the title from its record."""
    ids = [page.document for page in found]
    documents = list(Document.objects.filter(id__in=ids).defer("content"))
    records = records_of(documents, policy)
    captures = policy.captures(readable=True).filter(document__in=ids)
    times = {document.id: document.outside_date for document in documents}
    times |= dict(captures.values_list("document").annotate(last=Max("time")))
    return [
        replace(
            page,
            title=title_of(records[page.document]) or page.title,
            timestamp=timestamp_of(time) if (time := times[page.document]) else None,
        )
        for page in found
        if page.document in records
    ]
