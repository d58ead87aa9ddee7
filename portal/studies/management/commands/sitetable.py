"""Show how alike a scope's largest sites are, each against each."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from ingest.describe.records.enrichment import GROWTH, renew_frequencies
from portal.studies.base_command import SCOPE_HELP, StudyCommand
from search.studies.corpus import Corpus
from search.studies.sites import SITES, SiteTable, site_table


class Command(StudyCommand[SiteTable]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("scope", nargs="+", help=SCOPE_HELP)
        parser.add_argument("--limit", type=int, default=SITES, help="how many sites (default: %(default)s)")

    def study(self, corpus: Corpus, options: dict[str, Any]) -> SiteTable:
        renew_frequencies(GROWTH)  # No worker may have run since the last ingest.
        return site_table(corpus, " ".join(options["scope"]), options["limit"])

    def lines(self, result: SiteTable) -> Iterator[str]:
        for site, scores in zip(result.sites, result.scores, strict=True):
            yield f"{' '.join(f'{score:.2f}' for score in scores)}  {site}"
        yield f"Sites: {len(result.sites):,} of {result.all_sites:,}. Columns are in the order of the rows."
