"""The words and phrases that characterise a document, by tf-idf with weight for how the author set them."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from ingest.metadata.frequencies import Frequencies
from ingest.metadata.statements import Element, Source, Statement
from ingest.text.analysis import lower, spans, split
from ingest.text.content import Content

WORDS_READ = 5000
SUBJECTS = 10
OFTEN = 5
TITLE_WEIGHT, HEADING_WEIGHT, BOLD_WEIGHT, REPEAT_WEIGHT = 2.0, 1.5, 1.3, 1.25
# The default lemmatiser gives no part of speech, but these endings tell what makes a poor heading by itself.
VERB = {"sl": re.compile(r".{2,}(?:[aeis]ti|[^aeiou]ti|[eo]či)"), "hr": re.compile(r".{2,}(?:[aeisu]ti|ći)")}
ADJECTIVE = {"sl": re.compile(r".{2,}(?:[^aeiou]en|[aeo][lvrjč]en|[sšč]ki|[lj]iv)")}


@dataclass(frozen=True, slots=True)
class Term:
    label: str
    weight: float
    count: int


def drafted_subjects(content: Content, frequencies: Frequencies) -> list[Statement]:
    terms = ranked_terms(content, frequencies)[:SUBJECTS]
    return [Statement(Element.SUBJECT, term.label, Source.WORDS) for term in terms]


def ranked_terms(content: Content, frequencies: Frequencies) -> list[Term]:
    main, language = content.main, content.language
    places = list(islice(spans(main.text), WORDS_READ))
    lemmas, forms = main.lemmas.split(" ", WORDS_READ), main.forms.split(" ", WORDS_READ)
    verb = VERB.get(language)
    usable = {one for one in set(lemmas) if _is_word(one) and not (verb and verb.fullmatch(one))}
    words: dict[str, list[int]] = defaultdict(list)
    pairs: dict[tuple[str, str], list[int]] = defaultdict(list)
    previous = -2
    for at, (start, _end) in enumerate(places):
        if main.flags[at] and lemmas[at] in usable:
            words[lemmas[at]].append(at)
            if previous == at - 1 and main.text[places[previous][1] : start] == " ":
                pairs[lemmas[previous], lemmas[at]].append(previous)
            previous = at

    emphasis = _emphasis(content, dict(zip(forms, lemmas, strict=False)))
    rarity = {lemma: frequencies.idf(lemma) * emphasis.get(lemma, 1) for lemma in words}

    def written(at: int, length: int = 1) -> str:
        return main.text[places[at][0] : places[at + length - 1][1]]

    adjective, terms = ADJECTIVE.get(language), []
    for lemma in sorted(words, key=lambda one: (-_frequency(len(words[one])) * rarity[one], one))[:60]:
        found = words[lemma]
        weight = _frequency(len(found)) * rarity[lemma] * (0.5 if adjective and adjective.fullmatch(lemma) else 1)
        inside = [written(at) for at in found[:10] if _is_mid_sentence(main.text, places[at][0])]
        # German capitalises every noun, so a word in lower case is none.
        if language == "de" and any(map(str.islower, inside)):
            weight /= 2
        terms.append(Term(_cased(lemma, inside), weight, len(found)))
    for (first, second), found in pairs.items():
        if len(found) > 1 and first != second:
            # A phrase agrees in gender and case, so it is shown as written where that is nearest to its lemmas.
            at = max(found, key=lambda at: (forms[at + 1] == second, forms[at] == first, written(at, 2).islower()))
            label = written(at, 2)
            if not _is_mid_sentence(main.text, places[at][0]) and written(at + 1).islower():
                label = lower(label, language)
            terms.append(Term(label, 0.6 * _frequency(len(found)) * (rarity[first] + rarity[second]), len(found)))
    return sorted(terms, key=lambda term: (-term.weight, term.label))


def _is_word(lemma: str) -> bool:
    return lemma.isalpha() and (len(lemma) > 2 or (len(lemma) == 2 and lemma[0] > "\u2e7f"))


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
    """A name keeps its capital, and an abbreviation all of them."""
    if not mid_sentence or any(map(str.islower, mid_sentence)):
        return lemma
    usual = Counter(mid_sentence).most_common(1)[0][0]
    return usual if usual.lower() == lemma else usual[0] + lemma[1:] if usual[0].lower() == lemma[0] else lemma
