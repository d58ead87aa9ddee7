"""Count a scope's words, and list its leading nouns, adjectives and verbs."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from portal.studies.base_command import SCOPE_HELP, StudyCommand
from search.studies.corpus import Corpus
from search.studies.vocabulary import TERMS, Idf, ScopeVocabulary, Weight, vocabulary_of


class Command(StudyCommand[ScopeVocabulary]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("scope", nargs="+", help=SCOPE_HELP)
        parser.add_argument("--weight", choices=[weight.value for weight in Weight], default=Weight.TFIDF)
        parser.add_argument(
            "--idf", choices=[idf.value for idf in Idf], default=Idf.ARCHIVE, help="what N and df are counted over"
        )
        parser.add_argument("--limit", type=int, default=TERMS, help="how many words (default: %(default)s)")

    def study(self, corpus: Corpus, options: dict[str, Any]) -> ScopeVocabulary:
        return vocabulary_of(corpus, " ".join(options["scope"]), options["weight"], options["idf"], options["limit"])

    def lines(self, result: ScopeVocabulary) -> Iterator[str]:
        for term in result.terms:
            yield f"{term.weight:10.1f}  {term.term:<24} {' '.join(list(term.forms)[:5])}"
        yield f"Documents: {result.documents:,}, words: {result.words:,}, distinct lemmas: {result.distinct:,}."
