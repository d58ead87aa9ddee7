"""Group a scope's pages into themes, each with a suggested UDC class."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from portal.studies.base_command import SCOPE_HELP, StudyCommand
from portal.studies.registry import classified_clusters
from search.studies.clusters import Clusters
from search.studies.corpus import Corpus


class Command(StudyCommand[Clusters]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("scope", nargs="+", help=SCOPE_HELP)
        parser.add_argument("--clusters", type=int, metavar="K", help="how many (default: chosen from the pages)")

    def study(self, corpus: Corpus, options: dict[str, Any]) -> Clusters:
        return classified_clusters(corpus, " ".join(options["scope"]), options["clusters"])

    def lines(self, result: Clusters) -> Iterator[str]:
        for cluster in result.clusters:
            yield f"{len(cluster.urls):6,}  {', '.join(cluster.terms)}"
            if cluster.udc:
                yield f"        UDC {cluster.udc.notation} {cluster.udc.label}"
            yield from (f"        {url}" for url in cluster.urls[:3])
        yield f"Pages: {result.documents:,}, in no theme: {len(result.unclustered):,}."
