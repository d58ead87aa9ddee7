"""Adding meaning to the leading hits' scores.

No fixed weight suits both a query in the archive's language and one in another. So the words' score counts for less
when few of them occur in the archive, or when no page has many of them. The weights were chosen on the even half of
each set of `benchmarks/relevance.py`.
"""

import math
import statistics
from collections.abc import Mapping, Sequence

from search.engines.interface import Match
from search.meaning.page_vectors import stored_meanings
from search.results.page_texts import PageText
from search.results.planner import QueryPlan

MEANING_WEIGHT = 1.25
LEAST_TRUST = 0.02


def blended(
    plan: QueryPlan, matches: Sequence[Match], texts: Mapping[str, PageText], scores: Sequence[float]
) -> Sequence[float]:
    """Return the matches' scores with their similarity to the query. One without a usable vector counts as average."""
    if not plan.meaning:
        return scores
    access = plan.access_filter
    readable = [match.stored for match in matches if access.visible_captures(match.stored, plan.period)[1]]
    meanings = stored_meanings([stored.document for stored in readable])
    similarities = {key: plan.meaning.query.similarity(page) for key, page in meanings.items()}
    if not similarities:
        return scores
    least, usual = min(similarities.values()), statistics.fmean(similarities.values())
    trust = _trust_in_words(plan, texts)
    return [
        trust * score + MEANING_WEIGHT * (similarities.get(match.stored.document, usual) - least)
        for match, score in zip(matches, scores, strict=True)
    ]


def _trust_in_words(plan: QueryPlan, texts: Mapping[str, PageText]) -> float:
    weights = {word: plan.word_counts.idf([word]) for word in plan.words}
    if not (weights and texts):
        return 1
    held = statistics.fmean(plan.word_counts.of([word]) > 0 for word in weights)
    covered = max(
        sum(weight for word, weight in weights.items() if not (word.lemmas and lemmas.isdisjoint(word.lemmas)))
        for lemmas in ({*text.title, *text.main} for text in texts.values())
    )
    return max(LEAST_TRUST, held**2 * math.sqrt(covered / sum(weights.values())))
