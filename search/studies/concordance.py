"""A word in its contexts: a concordance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.words import clean, spans, split
from search.query.builder import narrowed, term
from search.results.planner import plan_for
from search.studies.corpus import Corpus, CorpusText, require_between

PAGES, MAX_PAGES = 50, 1000
LINES_OF_A_PAGE = 3
REACH = 70
"""Characters on each side."""


@dataclass(frozen=True, slots=True)
class ConcordanceLine:
    before: str
    form: str
    after: str
    url: str
    title: str
    document: str


@dataclass(frozen=True, slots=True)
class Concordance:
    word: str
    lines: list[ConcordanceLine]
    forms: dict[str, int]
    """How often each form occurs in the pages that were read."""
    documents: int
    pages: int
    """How many pages of the whole scope use the word."""
    sampled: bool

    def table(self) -> Iterator[Sequence[object]]:
        yield "before", "form", "after", "url"
        yield from ((line.before, line.form, line.after, line.url) for line in self.lines)


def concordance_of(corpus: Corpus, scope: str, word: str, limit: int = PAGES) -> Concordance:
    """Return a word's first few uses in each of `limit` pages. Any form matches, with or without its carons."""
    require_between(limit, 1, MAX_PAGES)
    typed = split(clean(word[:200]))
    if len(typed) != 1:
        raise Refusal(_("Give one word."))
    word = typed[0].lower()
    plan = plan_for(term("text", word), corpus.policy)
    known = {lemma for query_word in plan.words for lemma in query_word.lemmas} if plan else set()
    lemmas = {word} if word in known or not known else known
    found = corpus.scope(narrowed(corpus.query_for(scope), term("text", word)), limit)
    lines: list[ConcordanceLine] = []
    forms: Counter[str] = Counter()
    for text in corpus.texts(found.ids):
        places = [at for at, lemma in enumerate(text.main.lemmas.split()) if lemma in lemmas]
        forms.update(map(text.main.forms.split().__getitem__, places))
        lines += _lines(text, places[:LINES_OF_A_PAGE])
    return Concordance(word, lines, dict(forms.most_common()), len(found.ids), found.pages, found.sampled)


def _lines(text: CorpusText, places: list[int]) -> Iterator[ConcordanceLine]:
    whole = text.main.text
    words = list(islice(spans(whole), max(places, default=-1) + 1))
    for start, end in map(words.__getitem__, places):
        before, after = whole[max(0, start - REACH) : start], whole[end : end + REACH]
        before = before.rpartition("\n")[2] if "\n" in before or start <= REACH else f"… {before.partition(' ')[2]}"
        after = after.partition("\n")[0] if "\n" in after or len(after) < REACH else f"{after.rpartition(' ')[0]} …"
        yield ConcordanceLine(before, whole[start:end], after, text.url, text.title, text.document)
