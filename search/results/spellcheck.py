"""“Did you mean” suggestions, drawn only from the pages that the viewer may see."""

from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ingest.text.analysis import fold, spans
from search.engines.clauses import Clause, any_of, any_term
from search.engines.interface import ZONES
from search.indexing.word_forms import form_term
from search.models import WordForm
from search.query.periods import ALWAYS
from search.query.tokeniser import cleaned
from search.query.tree import TextQuery, leaves
from search.results.best_match import USUAL_LANGUAGES
from search.results.planner import QueryPlan
from search.results.text_clauses import RECORD, without_text

RARE = 2
"""Archives hold typing errors too, so a word on this few pages may still be one."""
COMMONER = 10
MIN_LETTERS, TWO_ERRORS_FROM = 4, 7
MAX_WORDS = 12
MAX_CORRECTED, MAX_CANDIDATES, MAX_NEIGHBOURS = 3, 8, 10_000
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def respelled(typed: str, plan: QueryPlan) -> str | None:
    """Return the query with its rare words replaced by commoner ones of similar spelling, or None if none is."""
    query = cleaned(typed)
    places = [
        (leaf.start + start, leaf.start + end)
        for leaf, negated in leaves(plan.query.root)
        if isinstance(leaf, TextQuery) and not (negated or leaf.prefix)
        for start, end in spans(leaf.text)
        if end - start >= MIN_LETTERS and leaf.text[start:end].isalpha()
    ]
    if len(plan.typed) > MAX_WORDS:
        return None
    rare = [(start, end, count) for start, end in places if (count := _count(query[start:end], plan)) <= RARE]
    corrected = query
    for start, end, count in reversed(rare[:MAX_CORRECTED]):
        if (word := _correction(query[start:end], count, plan)) and not _is_word(query[start:end]):
            corrected = corrected[:start] + (word.capitalize() if query[start].isupper() else word) + corrected[end:]
    return corrected if corrected != query else None


def _is_word(typed: str) -> bool:
    """Tell a word that is spelled right, and that the archive merely lacks."""
    from simplemma import is_known

    return is_known(typed, lang=USUAL_LANGUAGES, low_memory=True)


def _correction(word: str, count: int, plan: QueryPlan) -> str | None:
    folded = fold(word)
    forms = WordForm.objects.filter(index=plan.expander.index).values_list("form", "folded")
    neighbours = dict(forms.filter(folded__in=set(_single_edits(folded))))
    if len(folded) >= TWO_ERRORS_FROM:
        neighbours |= dict(forms.filter(folded__gte=folded[:3], folded__lt=f"{folded[:3]}\uffff")[:MAX_NEIGHBOURS])
    allowed = 2 if len(folded) >= TWO_ERRORS_FROM else 1
    close = process.extract(folded, neighbours, scorer=OSA.distance, score_cutoff=allowed, limit=None)
    candidates = sorted((errors, form) for _folded, errors, form in close if errors)[:MAX_CANDIDATES]
    # Count by exact form: by lemma, readable pages could leak a form that only a restricted page has.
    counted = [(errors, -_count(form, plan, exact=True), form) for errors, form in candidates]
    return min((candidate for candidate in counted if -candidate[1] > count * COMMONER), default=(0, 0, None))[2]


def _single_edits(word: str) -> Iterator[str]:
    letters = {*LETTERS, *word}
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        if len(word) < TWO_ERRORS_FROM or at < 3:
            yield from (before + letter + rest for letter in letters for rest in (after, after[1:]))


def _count(word: str, plan: QueryPlan, *, exact: bool = False) -> int:
    """Count the entries in which the viewer can find the word."""
    suffix, terms = ("_forms", (form_term(word),)) if exact else ("", plan.expander.expand(word).lemmas)

    def found_in(zones: tuple[str, ...]) -> Clause:
        return any_of(any_term(zone + suffix, terms) for zone in zones)

    return plan.reader.count(plan.matching(found_in(ZONES), without_text(found_in(RECORD)), ALWAYS))
