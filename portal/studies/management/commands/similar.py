"""List the pages and library items most like a page or a text."""

import sys
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from ingest.describe.records.enrichment import GROWTH, renew_frequencies
from ingest.text.charsets import decode
from portal.studies.base_command import StudyCommand
from search.studies.corpus import Corpus
from search.studies.similar_pages import (
    LIMIT,
    MAX_PASTED,
    Measure,
    SimilarPages,
    document_at,
    similar_to_document,
    similar_to_text,
)


class Command(StudyCommand[SimilarPages]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="an archived page's address, or - for a text on standard input")
        parser.add_argument("--limit", type=int, default=LIMIT, help="how many pages (default: %(default)s)")
        parser.add_argument(
            "--measure",
            choices=[measure.value for measure in Measure],
            default=Measure.TFIDF.value,
            help="tfidf: by words (default); meaning: also by the embedding model, across languages",
        )

    def study(self, corpus: Corpus, options: dict[str, Any]) -> SimilarPages:
        renew_frequencies(GROWTH)  # No worker may have run since the last ingest.
        limit, measure = options["limit"], Measure(options["measure"])
        if options["url"] == "-":
            text = decode(sys.stdin.buffer.read(4 * MAX_PASTED + 4))
            return similar_to_text(text, corpus.policy, limit, measure)
        return similar_to_document(document_at(options["url"], corpus.policy), corpus.policy, limit, measure)

    def lines(self, result: SimilarPages) -> Iterator[str]:
        if not result.hits:
            yield "No page is like it."
        for heading, found in (((), result.hits), (("", "Related in the library:"), result.library)):
            yield from heading if found else ()
            for hit in found:
                yield f"{hit.score:.2f}  {hit.title}"
                yield f"      {hit.url}"
                yield f"      {', '.join(hit.words) or 'found by meaning'}"
