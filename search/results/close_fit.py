"""Whether any of the first hits really fits a short query, or all merely have some of its words here and there."""

from collections.abc import Mapping, Sequence

from search.engines.stored_fields import StoredFields
from search.results.best_match import FEW_WORDS
from search.results.page_texts import PageText
from search.results.planner import QueryPlan
from search.results.text_clauses import QueryWord
from search.results.word_positions import positions_of

JUDGED = 3
PASSAGE_WORDS = 50


def fits_loosely(
    plan: QueryPlan, first: Sequence[StoredFields], complete: Sequence[StoredFields], texts: Mapping[str, PageText]
) -> bool:
    """Tell that none of the `first` is near in meaning, and none of the `complete` has the words in one passage."""
    if not (plan.optional and 1 < len(plan.sought) <= FEW_WORDS):
        return False
    if plan.meaning and any(stored.entry in plan.meaning.entries for stored in first[:JUDGED]):
        return False
    words = list(dict.fromkeys(plan.words))
    if any(word.aliases for word in words):  # One synonym can stand for several of the words.
        return False
    return all((text := texts.get(stored.document)) and not _has_passage(text, words) for stored in complete)


def _has_passage(text: PageText, words: Sequence[QueryWord]) -> bool:
    """The title counts as a part of every passage. A page that its title and record alone match is taken to fit."""
    in_title = set(positions_of(text.content.title, words, text.title).values())
    positions = sorted(
        item for item in positions_of(text.content.main, words, text.main).items() if item[1] not in in_title
    )
    last: dict[int, int] = {}
    for position, number in positions:
        last[number] = position
        if len(last) + len(in_title) == len(words) and position - min(last.values()) < PASSAGE_WORDS:
            return True
    return not positions
