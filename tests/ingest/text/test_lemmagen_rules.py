import random

import lemmagen3
import psutil
import pytest

from ingest.text.lemmagen import LEMMAGEN_LANGUAGES, function_words, lemma_of
from ingest.text.lemmagen_rules import LemmaRules

CYRILLIC = ["градовете", "книгами", "містах", "читали", "я"]


@pytest.mark.parametrize("language", sorted(LEMMAGEN_LANGUAGES))
def test_the_lemmas_are_those_of_lemmagen3(language):
    chance = random.Random(1)
    known = sorted({*function_words("sl"), *function_words("en"), *function_words(language), *CYRILLIC})
    forms = [*known, *(chance.choice(known) + chance.choice(known) for _ in range(2000))]
    forms += [form.capitalize() for form in known] + [form[-2:] for form in known]
    ours, theirs = LemmaRules(language), lemmagen3.Lemmatizer(language)
    assert list(map(ours.lemmatize, forms)) == list(map(theirs.lemmatize, forms))


def test_lemmatising_keeps_no_memory():
    word = lemma_of("a" * 100 + "gledališča", "sl")
    before = psutil.Process().memory_info().rss
    for _ in range(50_000):
        lemma_of(word, "sl")
    assert psutil.Process().memory_info().rss - before < 1 << 20
