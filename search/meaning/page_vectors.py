"""A page's vectors: one for each key passage, and their weighted mean, by which the index finds the page."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

import msgspec
import numpy as np

from ingest.text.content import Content
from search.meaning.embedder import Vectors, embed
from search.meaning.manifest import Purpose
from search.meaning.model_folder import model_key
from search.meaning.models import PageVector
from search.meaning.passages import Span, key_passages

MAX_TITLE = 150
OPENING_WEIGHT = 2


@dataclass(frozen=True, slots=True)
class Digest:
    """What the model is given of a page: the title with the opening, and then the key sentences."""

    texts: list[str]
    spans: list[Span]

    @property
    def source(self) -> str:
        """Identify the model and its input. It is empty for a page without text."""
        return hashlib.sha256(repr((model_key(), self)).encode()).hexdigest()[:16] if self.texts else ""


@dataclass(frozen=True, slots=True)
class PageMeaning:
    vector: bytes
    packed_passages: bytes

    @property
    def direction(self) -> Vectors:
        return unit(np.frombuffer(self.vector, np.int8).astype(np.float32))

    def passages(self) -> tuple[list[Span], Vectors]:
        spans, packed = msgspec.msgpack.decode(self.packed_passages, type=tuple[list[Span], bytes])
        pairs = np.frombuffer(packed, np.uint8).reshape(len(spans), -1)
        return spans, unit(np.hstack([pairs >> 4, pairs & 15]).astype(np.float32) - 7.5)


def digest_of(content: Content) -> Digest:
    spans, title = key_passages(content), content.title.text[:MAX_TITLE].strip()
    texts = [" ".join(content.main.text[start:end].split()) for start, end in spans]
    if title and not texts:
        return Digest([title], [Span(0, 0)])
    if title and not texts[0].startswith(title):
        texts[0] = f"{title.rstrip('.')}. {texts[0]}"
    return Digest(texts, spans)


def meanings_of(digests: Sequence[Digest], *, bulk: bool) -> list[PageMeaning | None]:
    """Embed the pages. One without text has no meaning."""
    openings = iter(embed([text for own in digests for text in own.texts[:1]], Purpose.OPENING, bulk=bulk))
    sentences = iter(embed([text for own in digests for text in own.texts[1:]], Purpose.SENTENCE, bulk=bulk))
    return [
        _packed(own.spans, np.array([next(openings), *islice(sentences, len(own.texts) - 1)])) if own.texts else None
        for own in digests
    ]


def stored_meanings(document_ids: Collection[str]) -> dict[str, PageMeaning]:
    """Return what the present model has made of the documents. The caller has checked that they may be read."""
    rows = PageVector.objects.filter(document_id__in=document_ids, model=model_key())
    return {
        key: PageMeaning(bytes(vector), bytes(passages))
        for key, vector, passages in rows.values_list("document_id", "vector", "passages")
    }


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)  # type: ignore[no-any-return]


def signed_bytes(vector: Vectors) -> bytes:
    return bytes((vector * 127 / np.abs(vector).max()).round().astype(np.int8).tobytes())


def _packed(spans: list[Span], vectors: Vectors) -> PageMeaning:
    levels = (vectors * 7.5 / np.abs(vectors).max(axis=1, keepdims=True) + 7.5).round().astype(np.uint8)
    high, low = np.hsplit(levels, 2)
    mean = OPENING_WEIGHT * vectors[0] + vectors[1:].sum(axis=0)
    return PageMeaning(signed_bytes(mean), msgspec.msgpack.encode((spans, (high << 4 | low).tobytes())))
