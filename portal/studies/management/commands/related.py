"""List the sites most like one site."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from ingest.describe.records.enrichment import GROWTH, renew_frequencies
from portal.studies.base_command import StudyCommand
from search.studies.corpus import Corpus
from search.studies.sites import RelatedSites, held_site, related_sites


class Command(StudyCommand[RelatedSites]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("site", help="a host, such as dnevnik.si")

    def study(self, corpus: Corpus, options: dict[str, Any]) -> RelatedSites:
        renew_frequencies(GROWTH)  # No worker may have run since the last ingest.
        return related_sites(corpus, held_site(options["site"], corpus.policy))

    def lines(self, result: RelatedSites) -> Iterator[str]:
        if not result.related:
            yield "No site is like it."
        for related in result.related:
            yield f"{related.score:.2f}  {related.site}  {', '.join(related.words)}"
