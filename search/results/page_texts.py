"""The analysed texts of the leading hits, read to score them again."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.db.models.functions import Length

from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.text.content import Content
from search.engines.interface import Match
from search.results.planner import QueryPlan

MAX_PACKED_BYTES = 120_000
"""A longer document, of some 15,000 words or more, keeps the rank that the engine gave it."""


@dataclass(frozen=True)
class PageText:
    content: Content

    @cached_property
    def title(self) -> list[str]:
        return self.content.title.lemmas.split()

    @cached_property
    def main(self) -> list[str]:
        return self.content.main.lemmas.split()

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.main)

    @cached_property
    def distinct(self) -> list[str]:
        """Return the main text's lemmas, sorted."""
        return sorted(self.counts)

    @cached_property
    def runs(self) -> set[int]:
        """Return the hashes of the main text's runs of three words."""
        return set(map(hash, zip(self.main, self.main[1:], self.main[2:], strict=False)))


def texts_of(plan: QueryPlan, matches: Sequence[Match]) -> dict[str, PageText]:
    """Return the texts that the viewer may read, by document id."""
    access = plan.access_filter
    ids = [match.stored.document for match in matches if access.visible_captures(match.stored, plan.period)[1]]
    rows = Document.objects.alias(size=Length("content")).filter(id__in=ids, size__lte=MAX_PACKED_BYTES)
    texts = {}
    for document_id, packed in rows.values_list("id", "content"):
        with suppress(Refusal):
            texts[document_id] = PageText(Content.unpack(packed))
    return texts
