"""Compare the words of two or three scopes."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from portal.studies.base_command import StudyCommand
from search.studies.comparison import LEADING, Comparison, compare
from search.studies.corpus import Corpus
from search.studies.vocabulary import Idf


class Command(StudyCommand[Comparison]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("scopes", nargs="+", help="two or three queries, each in quotes if it has spaces")
        parser.add_argument(
            "--idf", choices=[idf.value for idf in Idf], default=Idf.ARCHIVE, help="what N and df are counted over"
        )
        what = "how many leading words of each; 0 for all (default: %(default)s)"
        parser.add_argument("--limit", type=int, default=LEADING, help=what)

    def study(self, corpus: Corpus, options: dict[str, Any]) -> Comparison:
        return compare(corpus, options["scopes"], options["limit"], options["idf"])

    def lines(self, result: Comparison) -> Iterator[str]:
        for region in result.regions:
            names = " and ".join(result.scopes[place].scope for place in region.scopes)
            yield f"{'In' if len(region.scopes) == len(result.scopes) else 'Only in'} {names}: {region.count:,}"
            yield f"  {', '.join(region.terms[:20])}"
