"""Show a word in its contexts."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from portal.studies.base_command import SCOPE_HELP, StudyCommand
from search.studies.concordance import PAGES, Concordance, concordance_of
from search.studies.corpus import Corpus


class Command(StudyCommand[Concordance]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("word")
        parser.add_argument("scope", nargs="*", help=SCOPE_HELP)
        parser.add_argument("--limit", type=int, default=PAGES, help="how many pages (default: %(default)s)")

    def study(self, corpus: Corpus, options: dict[str, Any]) -> Concordance:
        return concordance_of(corpus, " ".join(options["scope"]), options["word"], options["limit"])

    def lines(self, result: Concordance) -> Iterator[str]:
        for line in result.lines:
            yield f"{line.before[-45:]:>45}{line.form}{line.after[:45]}"
        yield f"Pages: {result.documents:,} of {result.pages:,}."
