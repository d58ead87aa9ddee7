"""Words that the lemmatiser does not know, such as foreign names, joined by the forms in which they occur.

Its rules guess a lemma for any word, and may guess another for each case: `gazper` for `Gazprom`, but `gazprom` for
`Gazpromu`. A dictionary tells which guesses are words. The others are joined where their forms decline as one noun.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import compress

from ingest.text.content import Passage

DICTIONARIES = {"sl": "sl", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
"""The languages that decline foreign names, each with its name in simplemma."""
MASCULINE = ("u", "om", "ja", "ju", "jem")
"""Endings that no adjective has."""
ENDINGS = ("", "a", "e", "i", "o", "em", "ov", "ev", "ih", "oma", "ji", *MASCULINE)
NOMINATIVES = ("", "a", "e", "o")
MIN_STEM = 4
REGULAR = (
    (re.compile(r"(.+?)(?:e[nlk]|[aeio]v|[aei]n|[sšč]ki)"), re.compile(r".{1,3}(?:ega|emu|imi|i[hm]|em|[aeio])?")),
    (re.compile(r"(.+?)(?:irati|ovati|[aei]ti)"), re.compile(r"(?:ir|ov|uj)?[aei](?:l[aeio]?|mo|te|jo|ti|no?)?")),
    (re.compile(r"(.+?)(?:ec|ek|[aeo]|)"), re.compile(r"[ckj]?(?:[aeiou]|[oe]m|[oe]v|[ai]h|am[ai]?)")),
)
"""The stem of an adjective's, a verb's and a noun's lemma, each with the endings that its forms have."""
NATIVE_NOUN = re.compile(r".{3,}(?:ij[ae]|nje|ost|ica|stvo)")


def is_known(lemma: str, language: str) -> bool:
    """Tell whether a lemma can be trusted. Only a language in `DICTIONARIES` has any that cannot."""
    return language not in DICTIONARIES or not lemma.isalpha() or lemma in _lemmas(DICTIONARIES[language])


def stems_of(form: str) -> list[str]:
    """Return what the form may be a case of, the longest first."""
    stems = {form.removesuffix(ending) for ending in ENDINGS}
    return sorted((stem for stem in stems if len(stem) >= MIN_STEM or stem == form), key=len, reverse=True)


def cases_of(stem: str) -> list[str]:
    return [stem + ending for ending in ENDINGS]


def unknown_among(lemmas: set[str], language: str) -> set[str]:
    return set(filter(str.isalpha, lemmas - _lemmas(DICTIONARIES[language]))) if language in DICTIONARIES else set()


def unknown_uses(passage: Passage, language: str) -> set[tuple[str, str]]:
    """Return the passage's content words whose lemmas are unknown, as (lemma, form)."""
    lemmas = passage.lemmas.split()
    unknown = unknown_among(set(compress(lemmas, passage.flags)), language)
    return set(compress(zip(lemmas, passage.forms.split(), strict=True), map(unknown.__contains__, lemmas)))


def real_words(uses: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each unknown lemma to the word that people are shown for it, given its uses as (lemma, form).

    Lemmas that are one word get the same one: its shortest form, if the others are cases of that.
    """
    forms: dict[str, set[str]] = defaultdict(set)
    for lemma, form in uses:
        forms[lemma].add(form)
    attested = {form for own in forms.values() for form in own}
    return {
        lemma: _real_word(lemma, sorted(own, key=lambda form: (len(form), form)), attested)
        for lemma, own in forms.items()
    }


def _real_word(lemma: str, forms: list[str], attested: set[str]) -> str:
    if NATIVE_NOUN.fullmatch(lemma) or (len(lemma) < MIN_STEM and lemma in forms):
        return lemma
    stems = [
        stem
        for stem in stems_of(forms[0])
        if all(form[len(stem) :] in ENDINGS and form.startswith(stem) for form in forms)
    ]
    cases = {stem: {ending for ending in ENDINGS if stem + ending in attested} for stem in stems}
    declined = [stem for stem in stems if len(cases[stem]) > 1]
    if bare := [stem for stem in declined if "" in cases[stem]]:
        return bare[-1]
    for stem in declined:
        if cases[stem] & set(MASCULINE):
            return next((stem + ending for ending in ("e", "o") if ending in cases[stem]), stem)
    return lemma if lemma in attested or _is_regular(lemma, forms) else forms[0]


def _is_regular(lemma: str, forms: list[str]) -> bool:
    """Tell whether every form follows from the lemma by an ordinary ending."""
    return any(
        (stem := lemma_pattern.fullmatch(lemma))
        and all(form.startswith(stem[1]) and endings.fullmatch(form, len(stem[1])) for form in forms)
        for lemma_pattern, endings in REGULAR
    )


@cache
def _lemmas(name: str) -> frozenset[str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    return frozenset(map(str.lower, DefaultDictionaryFactory(cache_max_size=0).get_dictionary(name).values()))
