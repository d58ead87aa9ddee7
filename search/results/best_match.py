"""The reading `best`: which of a query's plain words count, and how many of them a page must have."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from ingest.text.analysis import guess_lemma
from ingest.text.lemmagen import function_words
from ingest.text.unknown_words import is_known
from ingest.text.words import fold, lower
from search.engines.clauses import AllOf, Clause, ConstantScore, all_of, any_of, at_least
from search.query.tree import TextQuery
from search.results.home_pages import home_page_named
from search.results.text_clauses import LEADING, QueryWord, text_clause, typed_words
from search.results.word_counts import WordCounts

MAX_KEYWORDS = 32
"""Of a longer query, only the words that tell most are sought."""
FEW_WORDS = 8
"""Up to this many words, any two make a match, and so does one that is rare."""
SHARE_OF_MANY = 0.2
RARE_ENTRIES, RARE_SHARE = 10, 0.02
USUAL_LANGUAGES = ("sl", "en")
MIN_ADJECTIVE = 5
AGREEING_ENDINGS, INFINITIVE_ENDINGS = ("o", "e", "st"), ("ti", "či")
"""The first are those of the Slovene nouns that can follow an adjective in -o."""
HOME_PAGE_SCORE = 50.0
"""Enough to bring a home page among the hits that are scored again."""

Keywords = dict[TextQuery, list[QueryWord]]


def content_words(texts: Sequence[TextQuery], languages: Sequence[str]) -> list[TextQuery]:
    """Return the words that are not function words, or all if there are no others.

    One language's function word is another's noun, such as `war`. So a language other than the portal's own counts only
    if the query has two of its function words.
    """
    spelled = {text: {lower(word, "") for word in typed_words(text)} for text in texts}
    typed = {word for words in spelled.values() for word in words}
    small = {word for language in USUAL_LANGUAGES for word in typed & _function_words(language)}
    others = [own for language in languages if len(own := (typed & _function_words(language)) - small) > 1]
    small = small.union(*others)
    shouts = all(text.text.isupper() for text in texts)
    plain = [text for text in texts if text.prefix or (_is_name(text.text) and not shouts) or spelled[text] - small]
    return [text for text in plain if not _is_english_i(text, texts)] or list(texts)


def adjectives_among(words: Keywords, content: Sequence[TextQuery]) -> Keywords:
    """Return the function words that describe the next noun, each with the adjective's lemma.

    A Slovene adverb is spelled like a form of its adjective: `stalno` tells little, except in `stalno prebivališče`.
    """
    found = {}
    for text, following in pairwise(words):
        typed, noun = lower(text.text, "sl"), lower(following.text.rstrip(".,;:!?"), "sl")
        if (
            text.exact
            or text in content
            or following not in content
            or len(typed) < MIN_ADJECTIVE
            or not typed.isalpha()
        ):
            continue
        if (
            typed.endswith("o")
            and noun.endswith(AGREEING_ENDINGS)
            and not guess_lemma(noun, "sl").endswith(INFINITIVE_ENDINGS)
        ):
            # The adjective's genitive is no adverb, so the lemmatiser cannot mistake it.
            spellings = (typed, *(lemma for word in words[text] for lemma in word.lemmas if lemma.endswith("o")))
            lemmas = dict.fromkeys(guess_lemma(f"{spelling[:-1]}ega", "sl") for spelling in spellings)
            if known := [lemma for lemma in lemmas if is_known(lemma, "sl") and lemma not in _function_words("sl")]:
                found[text] = [replace(word, lemmas=(*word.lemmas, *known)) for word in words[text]]
    return found


def keywords_of(plain: Keywords, counts: WordCounts) -> Keywords:
    """Return each word once, in the query's order. Of too many, keep the rare and the repeated ones."""
    repeats = Counter(tuple(words) for words in plain.values())
    firsts = {tuple(words): text for text, words in reversed(plain.items())}
    kept = list(firsts)
    if len(kept) > MAX_KEYWORDS:
        held = filter(counts.of, kept)
        kept = sorted(held, key=lambda words: -counts.idf(words) * (1 + math.log(repeats[words])))[:MAX_KEYWORDS]
    chosen = {firsts[words] for words in kept}
    return {text: words for text, words in plain.items() if text in chosen}


def best_clause(
    bound: Clause, keywords: Keywords, counts: WordCounts, zones: tuple[str, ...], *, needed: bool
) -> Clause:
    """Score the entries that match `bound` by the keywords. If they are `needed`, an entry must have enough of them."""
    is_short = len(keywords) <= FEW_WORDS
    zones = zones if is_short else tuple(zone for zone in zones if zone in LEADING)
    home = home_page_named(keywords) if is_short and needed else any_of(())
    boosts = [
        *(text_clause(text, words, zones) for text, words in keywords.items()),
        ConstantScore(home, HOME_PAGE_SCORE),
    ]
    enough = [ConstantScore(any_of([*_enough(keywords, counts, zones), home]), 0)] if needed else []
    return AllOf((all_of([bound, *enough]),), boosts=tuple(boosts))


def _enough(keywords: Keywords, counts: WordCounts, zones: tuple[str, ...]) -> list[Clause]:
    """Return the ways to have enough of the keywords. No common word is enough alone, or it would fill the count.

    A word in a menu or a footer counts only on a page that has every word.
    """
    every = [text_clause(text, words, zones) for text, words in keywords.items()]
    ways = [all_of(every)] if 0 < len(keywords) <= FEW_WORDS else []
    if len(keywords) > 1:
        content = tuple(zone for zone in zones if zone != "rest")
        having = [(text_clause(text, words, content), counts.of(words)) for text, words in keywords.items()]
        held = sum(1 for _clause, entries in having if entries)
        ways.append(at_least(max(2, round(SHARE_OF_MANY * held)), [clause for clause, _entries in having]))
        rare = max(RARE_ENTRIES, RARE_SHARE * counts.total) if held <= FEW_WORDS else -1
        ways += [clause for clause, entries in having if entries <= rare]
    return ways


@cache
def _function_words(language: str) -> frozenset[str]:
    return function_words(language) | frozenset(map(fold, function_words(language)))


def _is_english_i(text: TextQuery, texts: Sequence[TextQuery]) -> bool:
    """Tell the pronoun, which opens a query or follows an English function word, from the numeral in `Annex I`."""
    if text.text not in ("I", "i") or text.prefix:
        return False
    at = texts.index(text)
    return at == 0 or lower(texts[at - 1].text, "") in _function_words("en")


def _is_name(typed: str) -> bool:
    """Tell a name in capitals, such as WHO, or with a sign, such as A+, from the function word that it spells."""
    word = typed.strip(".,;:!?")
    return len(word) > 1 and (word.isupper() or word[-1] in "+#" or "." in word)
