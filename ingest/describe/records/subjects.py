"""Drafted subjects: a document's words and phrases by tf-idf, weighted for title, headings and bold."""

import math
import re
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress, islice

from ingest.describe.records.frequencies import DocumentFrequencies
from ingest.metadata.months import month_named
from ingest.metadata.statements import Element, Source, Statement
from ingest.text.analysis import lower, spans, split
from ingest.text.content import Content, Passage
from ingest.text.unknown_words import real_words, unknown_uses

WORDS_READ = 5000
WORDS_RANKED = 60
SUBJECTS = 10
OFTEN = 5
TITLE_WEIGHT, HEADING_WEIGHT, BOLD_WEIGHT, REPEAT_WEIGHT = 2.0, 1.5, 1.3, 1.25
# The default lemmatiser gives no part of speech, but these endings tell what makes a poor heading by itself.
VERB = {"sl": re.compile(r".{2,}(?:[aeis]ti|[^aeiou]ti|[eo]či)"), "hr": re.compile(r".{2,}(?:[aeisu]ti|ći)")}
ADJECTIVE = {"sl": re.compile(r".{2,}(?:[^aeiou]en|[aeo][lvrjč]en|[sšč]ki|[lj]iv|[žčš]no)")}
ADJECTIVE_ENDING = re.compile(r"(?:ega|emu|imi|ih|im|em|[aeio])$")


@dataclass(frozen=True, slots=True)
class SubjectTerm:
    label: str
    weight: float
    count: int


def drafted_subjects(content: Content, frequencies: DocumentFrequencies) -> list[Statement]:
    terms = ranked_terms(content, frequencies, SUBJECTS)[:SUBJECTS]
    return [Statement(Element.SUBJECT, term.label, Source.WORDS) for term in terms]


def ranked_terms(content: Content, frequencies: DocumentFrequencies, wanted: int | None = None) -> list[SubjectTerm]:
    """Return a text's terms, the heaviest first. With `wanted`, words that cannot be among so many are left out."""
    main, language = content.main, content.language
    places = list(islice(spans(main.text), WORDS_READ))
    lemmas, forms = main.lemmas.split(" ", WORDS_READ), main.forms.split(" ", WORDS_READ)
    real = real_words(unknown_uses(main, language))
    lemmas = list(map(real.get, lemmas, lemmas))
    words, pairs = _occurrences(main, places, lemmas, language)
    emphasis = _emphasis(content, dict(zip(forms, lemmas, strict=False)))
    rarity = {lemma: frequencies.idf(lemma) * emphasis.get(lemma, 1) for lemma in words}

    def written(at: int) -> str:
        return main.text[slice(*places[at])]

    def spelling(at: int) -> tuple[str, str]:
        left, right = written(at), written(at + 1)
        opens_sentence = left.istitle() and right.islower() and not _is_mid_sentence(main.text, places[at][0])
        return forms[at] if opens_sentence else left, right

    terms, named = [], set()
    for (first, second), found in pairs.items():
        if len(found) > 1 and first != second:
            spellings = [spelling(at) for at in found[:10]]
            if label := _phrase(first, second, spellings, language):
                weight = 0.6 * _frequency(len(found)) * (rarity[first] + rarity[second])
                terms.append(SubjectTerm(label, weight, len(found)))
                # A word that never stands without its partner, such as a given name, is no subject by itself.
                named |= {lemma for lemma in (first, second) if len(words[lemma]) == len(found) and not label.islower()}
    adjective = ADJECTIVE.get(language)
    ranked = sorted((-_frequency(len(words[lemma])) * rarity[lemma], lemma) for lemma in words.keys() - named)
    weights = sorted(term.weight for term in terms)
    for negative_weight, lemma in ranked[:WORDS_RANKED]:
        if wanted and len(weights) >= wanted and -negative_weight < weights[-wanted]:
            break
        found = words[lemma]
        inside = [written(at) for at in found[:10] if _is_mid_sentence(main.text, places[at][0])]
        # German capitalises every noun, so a word in lower case is none.
        no_noun = (adjective and adjective.fullmatch(lemma)) or (language == "de" and any(map(str.islower, inside)))
        insort(weights, weight := -negative_weight * (0.5 if no_noun else 1))
        terms.append(SubjectTerm(_cased(lemma, inside), weight, len(found)))
    return sorted(terms, key=lambda term: (-term.weight, term.label))


def _occurrences(
    main: Passage, places: list[tuple[int, int]], lemmas: list[str], language: str
) -> tuple[dict[str, list[int]], dict[tuple[str, str], list[int]]]:
    """Return the positions of each lemma that can be a subject, and of each two that stand a space apart."""
    words: dict[str, list[int]] = defaultdict(list)
    pairs: dict[tuple[str, str], list[int]] = defaultdict(list)
    text, usable, previous = main.text, _usable_in(language), -2
    for at in compress(range(len(places)), main.flags):
        if usable(lemma := lemmas[at]):
            words[lemma].append(at)
            if previous == at - 1 and text[places[previous][1] : places[at][0]] == " ":
                pairs[lemmas[previous], lemma].append(previous)
            previous = at
    return words, pairs


def _phrase(first: str, second: str, spellings: list[tuple[str, str]], language: str) -> str:
    """Make a heading of two words. They agree in gender and case, so their lemmas side by side would be wrong."""
    left, right = max(
        spellings, key=lambda pair: (pair[1].lower() == second, pair[0].lower() == first, pair[0].islower())
    )
    if language != "sl" or (left.istitle() and right.istitle()):
        return f"{left} {right}"
    # Two nouns can end alike too (meje parcele), but an adjective's lemma is masculine.
    agrees = left[-1] == right[-1] and left.lower() != first and not first.endswith(("a", "e", "o"))
    adjective = ADJECTIVE["sl"].fullmatch(first) or agrees
    if ADJECTIVE["sl"].fullmatch(second):
        return ""
    if adjective and right.islower() and (stem := ADJECTIVE_ENDING.sub("", left)) != left:
        ending = "a" if second.endswith(("a", "ost", "ev")) else "o" if second.endswith(("o", "e")) else "i"
        return f"{stem}{'e' if ending == 'o' and stem[-1] in 'cčjšž' else ending} {second}"
    return f"{left} {right}" if left.lower() == first else ""


@lru_cache(maxsize=4)
def _usable_in(language: str) -> Callable[[str], bool]:
    """Return a cached test of whether a lemma can be a subject."""
    verb = VERB.get(language)

    @lru_cache(maxsize=50_000)
    def usable(lemma: str) -> bool:
        long_enough = len(lemma) > 2 or (len(lemma) == 2 and lemma[0] > "\u2e7f")
        is_word = long_enough and lemma.isalpha() and not (len(lemma) > 4 and month_named(lemma, language))
        return is_word and not (verb and verb.fullmatch(lemma))

    return usable


@cache
def _frequency(count: int) -> float:
    return (1 + math.log(count)) * (REPEAT_WEIGHT if count > OFTEN else 1)


def _emphasis(content: Content, lemma_of: dict[str, str]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for weight, lines in ((BOLD_WEIGHT, content.bold), (HEADING_WEIGHT, content.headings)):
        weights |= {lemma_of.get(form, form): weight for form in split(lower(" ".join(lines), content.language))}
    return weights | dict.fromkeys(content.title.lemmas.split(), TITLE_WEIGHT)


def _is_mid_sentence(text: str, start: int) -> bool:
    return start > 1 and text[start - 1] == " " and (text[start - 2].isalpha() or text[start - 2] == ",")


def _cased(lemma: str, mid_sentence: list[str]) -> str:
    """Restore a lemma's capitals: the first for a name, all for an abbreviation."""
    if not mid_sentence or any(map(str.islower, mid_sentence)):
        return lemma
    usual = Counter(mid_sentence).most_common(1)[0][0]
    if usual.lower() == lemma or not usual.istitle() or usual[0].lower() != lemma[0]:
        return usual
    return usual[0] + lemma[1:]
