"""Home pages, which a site's name should find first."""

from collections.abc import Mapping

from ingest.text.words import fold
from search.engines.clauses import NOTHING, Clause, ConstantScore, all_of, any_of, any_term
from search.query.tree import TextQuery
from search.results.text_clauses import QueryWord, text_clause, typed_words

FOLDERS = ("", "/sl", "/si", "/slo", "/en")
FILES = ("", "/", "/index.html", "/index.htm", "/index.php", "/default.aspx", "/domov", "/home")
HOME_PAGE = any_term("path", (folder + file for folder in FOLDERS for file in FILES))


def home_page_named(keywords: Mapping[TextQuery, list[QueryWord]]) -> Clause:
    """Match the home pages that have every word in their title or address, or all of them run together in the host."""
    if not keywords:
        return NOTHING
    typed = {text: [fold(word) for word in typed_words(text)] for text in keywords}
    each = (
        any_of([text_clause(text, words, ("title",)), all_of(any_term("url_word", [word]) for word in typed[text])])
        for text, words in keywords.items()
    )
    joined = any_term("url_word", ["".join(word for words in typed.values() for word in words)])
    return ConstantScore(all_of([HOME_PAGE, any_of([all_of(each), joined])]), 0)
