"""A word in its contexts: a concordance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.content import Passage
from ingest.text.unknown_words import is_known
from ingest.text.words import clean, spans, split
from search.query.builder import narrowed, term
from search.query.tokeniser import cleaned
from search.results.planner import plan_for
from search.results.text_clauses import QueryWord
from search.results.word_positions import runs_of, signed_runs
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
    word = cleaned(word[:200]).lower()
    if " " in word or not split(clean(word)):
        raise Refusal(_("Give one word."))
    plan = plan_for(term("text", word), corpus.policy)
    words = plan.words if plan else []
    if len(words) == 1 and word in words[0].lemmas:
        # Typed as a lemma, it means no other word of the dictionary.
        words = [replace(words[0], lemmas=(word, *(lemma for lemma in words[0].lemmas if not is_known(lemma, "sl"))))]
    found = corpus.scope(narrowed(corpus.query_for(scope), term("text", word)), limit)
    lines: list[ConcordanceLine] = []
    forms: Counter[str] = Counter()
    for text in corpus.texts(found.ids):
        places = _places(text.main, words) if words else []
        forms.update(text.main.text[start:end].lower() for start, end in places)
        lines += _lines(text, places[:LINES_OF_A_PAGE])
    return Concordance(word, lines, dict(forms.most_common()), len(found.ids), found.pages, found.sampled)


def _places(passage: Passage, words: Sequence[QueryWord]) -> list[tuple[int, int]]:
    """Return the start and end of each use. A word that ends in a sign, such as F#, counts only with it."""
    lemmas, last = passage.lemmas.split(), words[-1]
    runs = {run for _number, run in signed_runs(passage, [last])}
    runs.update(run for own in ([word.lemmas for word in words], *last.aliases) for run in runs_of(lemmas, own))
    ends = list(islice(spans(passage.text), max((run.stop for run in runs), default=0)))
    places = sorted((ends[run[0]][0], ends[run[-1]][1]) for run in runs if run)
    signs = last.literal.removeprefix(last.literal.rstrip("+#"))
    return [(start, end + len(signs)) for start, end in places if passage.text.startswith(signs, end)]


def _lines(text: CorpusText, places: list[tuple[int, int]]) -> Iterator[ConcordanceLine]:
    whole = text.main.text
    for start, end in places:
        before, after = whole[max(0, start - REACH) : start], whole[end : end + REACH]
        before = before.rpartition("\n")[2] if "\n" in before or start <= REACH else f"… {before.partition(' ')[2]}"
        after = after.partition("\n")[0] if "\n" in after or len(after) < REACH else f"{after.rpartition(' ')[0]} …"
        yield ConcordanceLine(before, whole[start:end], after, text.url, text.title, text.document)
