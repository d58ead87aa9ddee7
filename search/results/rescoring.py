"""A closer look at the leading hits, which is the same on every engine.

The engine adds up each field's score. Here a word's fields share one saturation, as in BM25F, and nearness, kindred
words and likeness to the best hits count too. The weights were chosen on the even half of each set of
`benchmarks/relevance.py`.
"""

import math
import statistics
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from search.engines.interface import Match
from search.results.page_texts import PageText
from search.results.planner import MAX_WITH_SIGNS, QueryPlan
from search.results.text_clauses import QueryWord
from search.results.word_positions import has_as_written, positions_of, runs_of

K1, B = 1.2, 0.5
TITLE_WEIGHT, TITLE_WORDS = 3.0, 8
LEAD_WEIGHT, LEAD_WORDS = 0.5, 60
KINDRED_WEIGHT, STEM_LETTERS, ENDING_LETTERS = 0.3, 5, 3
"""A kindred word shares all but the last letters of a sought one, as `britanski` does with `Britanija`."""
NEAR_WEIGHT, NEAR_WORDS = 0.1, 3
ENGINE_SHARE = 0.1
"""The engine's own score knows the record, the menus and the exact form."""
PHRASE_BONUS, TITLE_BONUS, MAX_PHRASE = 0.3, 0.4, 8
MAX_WITH_PAIRS = 3
"""In so short a query, two words side by side earn a share of `PHRASE_BONUS`, or one rare word would outrank them."""
SIGNS_BONUS = 2.0
"""For `F#` as written. It decides a query of one word, and fades quickly in a longer one."""
FEEDBACK_SHARE, FEEDBACK_PAGES, FEEDBACK_WORDS, FEEDBACK_FROM = 0.3, 5, 20, 4
"""Pseudo-relevance feedback, for queries of at least `FEEDBACK_FROM` words."""


def rescored(plan: QueryPlan, matches: Sequence[Match], texts: Mapping[str, PageText]) -> list[float]:
    """Return a score for each match. The best is between 1 and 2."""
    words = list(dict.fromkeys(plan.words))
    # Reading every text for signed words costs as much as all the rest, and only tells in a short query.
    sought = words if len(plan.sought) <= MAX_WITH_SIGNS else [replace(word, signed=()) for word in words]
    read = {at: text for at, match in enumerate(matches) if (text := texts.get(match.stored.document))}
    top = max((match.score for match in matches), default=0) or 1
    scores = [match.score / top for match in matches]
    if not (read and words):
        return scores
    # The parts of `covid-19` share one word's weight.
    shares = {word: 1 / len(own) if text.plain else 1 for text, own in plan.sought.items() for word in own}
    weights = [shares[word] * plan.word_counts.idf([word]) for word in words] if words[1:] else [1.0]
    usual = max(1.0, statistics.fmean(len(text.main) for text in read.values()))
    main = {at: positions_of(text.content.main, sought, text.main) for at, text in read.items()}
    own = {at: _bm25(text, main[at], sought, weights, 1 - B + B * len(text.main) / usual) for at, text in read.items()}
    best = max(own.values()) or 1
    neighbours = set(pairwise(plan.typed)) if len(words) <= MAX_WITH_PAIRS else set()
    pairs = {
        at for at, pair in enumerate(pairwise(words)) if pair in neighbours and min(map(shares.__getitem__, pair)) == 1
    }
    for at, text in read.items():
        phrase = _as_typed(text, plan.typed) or PHRASE_BONUS * _in_pairs(main[at], pairs) / len(words)
        scores[at] = (1 - ENGINE_SHARE) * own[at] / best + ENGINE_SHARE * scores[at] + phrase
    for at, text in read.items():
        written = (
            has_as_written(text.content.title, word) or has_as_written(text.content.main, word) for word in words
        )
        scores[at] += SIGNS_BONUS * sum(written) / len(plan.sought) ** 2
    if len(words) >= FEEDBACK_FROM:
        for at, likeness in _like_the_best(read, scores, usual).items():
            scores[at] += FEEDBACK_SHARE * likeness
    return scores


def _bm25(
    text: PageText, main: Mapping[int, int], words: Sequence[QueryWord], weights: Sequence[float], length: float
) -> float:
    counts = [0.0] * len(words)
    for position, number in main.items():
        counts[number] += (1 + LEAD_WEIGHT * (position < LEAD_WORDS)) / length
    for number in positions_of(text.content.title, words, text.title).values():
        counts[number] += TITLE_WEIGHT / (0.5 + 0.5 * len(text.title) / TITLE_WORDS)
    for number, count in _kindred(text, words).items():
        counts[number] += KINDRED_WEIGHT * count / length
    near = [0.0] * len(words)
    for (before, first), (after, second) in pairwise(sorted(main.items())):
        if abs(first - second) == 1 and after - before <= NEAR_WORDS:
            for number in (first, second):
                near[number] += 1 / (after - before) ** 2 / length
    return sum(
        weight * (_saturated(count) + NEAR_WEIGHT * _saturated(nearness))
        for weight, count, nearness in zip(weights, counts, near, strict=True)
    )


def _saturated(count: float) -> float:
    return count * (K1 + 1) / (count + K1)


def _kindred(text: PageText, words: Sequence[QueryWord]) -> dict[int, int]:
    counts, distinct, found = text.counts, text.distinct, {}
    for number, word in enumerate(words):
        if word.lemmas and len(lemma := word.lemmas[0]) >= STEM_LETTERS and lemma.isalpha():
            stem = lemma[: max(STEM_LETTERS, len(lemma) - ENDING_LETTERS)]
            kin = distinct[bisect_left(distinct, stem) : bisect_left(distinct, f"{stem}\uffff")]
            found[number] = sum(counts[other] for other in kin if other not in word.lemmas)
    return found


def _as_typed(text: PageText, typed: Sequence[QueryWord]) -> float:
    """Reward a short query that stands word for word in the text, and more so one that is most of the title."""
    if len(typed) > MAX_PHRASE:
        return 0
    if _has_phrase(text.title, typed):
        return PHRASE_BONUS + TITLE_BONUS * len(typed) / len(text.title)
    return PHRASE_BONUS if typed[1:] and _has_phrase(text.main, typed) else 0


def _in_pairs(main: Mapping[int, int], pairs: set[int]) -> int:
    """Count the words that a text has side by side as the query does, such as `potni list` in a question.

    `pairs` has the number of each word that the query's next word follows directly.
    """
    found = {number for position, number in main.items() if number in pairs and main.get(position + 1) == number + 1}
    return len(found | {number + 1 for number in found})


def _has_phrase(lemmas: list[str], typed: Sequence[QueryWord]) -> bool:
    return any(runs_of(lemmas, [word.lemmas for word in typed]))


def _like_the_best(read: Mapping[int, PageText], scores: Sequence[float], usual: float) -> dict[int, float]:
    """Return each text's likeness, from 0 to 1, to the words that set the best hits apart. The first stays first."""
    best = sorted(read, key=lambda at: -scores[at])[:FEEDBACK_PAGES]
    shares: Counter[str] = Counter()
    for at in best:
        lemmas = read[at].content.main.content_lemmas()
        for lemma, count in Counter(lemmas).items():
            shares[lemma] += count / len(lemmas) * (scores[at] / scores[best[0]]) ** 4 if scores[at] else 0  # type: ignore[assignment]
    common = dict(shares.most_common(3 * FEEDBACK_WORDS))
    counts = {
        at: Counter({lemma: text.counts[lemma] for lemma in common.keys() & text.counts}) for at, text in read.items()
    }
    having = Counter(lemma for own in counts.values() for lemma in own)
    weights = {lemma: share * math.log(1 + (len(read) + 1) / having[lemma]) for lemma, share in common.items()}
    chosen = sorted(weights, key=lambda lemma: (-weights[lemma], lemma))[:FEEDBACK_WORDS]
    likeness = {
        at: sum(weights[lemma] * _saturated(own[lemma] / (1 - B + B * len(read[at].main) / usual)) for lemma in chosen)
        for at, own in counts.items()
    }
    most = max(likeness.values()) or 1
    return {at: value / most for at, value in likeness.items()} | {best[0]: 1.0}
