"""Show the share of pages that use up to five words, by year or month."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from portal.studies.base_command import SCOPE_HELP, StudyCommand
from portal.studies.forms import listed_words
from search.studies.corpus import Corpus
from search.studies.trends import TrendAxis, Trends, TrendStep, trends_of


class Command(StudyCommand[Trends]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("words", help="words or phrases, with commas between them")
        parser.add_argument("scope", nargs="*", help=SCOPE_HELP)
        parser.add_argument("--by", choices=[step.value for step in TrendStep], default=TrendStep.YEAR)
        parser.add_argument("--axis", choices=[axis.value for axis in TrendAxis], default=TrendAxis.CAPTURED)

    def study(self, corpus: Corpus, options: dict[str, Any]) -> Trends:
        scope, words = " ".join(options["scope"]), listed_words(options["words"])
        return trends_of(corpus, scope, words, options["by"], options["axis"])

    def lines(self, result: Trends) -> Iterator[str]:
        for trend in result.trends:
            yield trend.word
            for point in trend.points:
                yield f"  {point.period}  {point.share:6.1%}  {point.pages:,} of {point.total:,}"
        if not result.exact:
            yield "The counts are estimates."
