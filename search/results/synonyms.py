"""Synonyms and former names, which librarians list and queries use. Nothing is indexed for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from django.db.models import Count, Max
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.analysis import clean, fold, guess_lemma, split
from search.models import SynonymGroup

MAX_GROUPS, MAX_NAMES, MAX_WORDS = 10_000, 10, 12
SEPARATORS = re.compile(r"[=;|\t]")

Name = tuple[str, ...]


def names_in(line: str) -> list[str]:
    """Read a group as it is typed. Commas part its names only if nothing else does, since a name may have one."""
    parts = SEPARATORS.split(line) if SEPARATORS.search(line) else line.split(",")
    typed = (" ".join(clean(part).split()).strip('"') for part in parts)
    names = list({name.casefold(): name for name in typed if split(name)}.values())
    if not 2 <= len(names) <= MAX_NAMES or any(len(split(name)) > MAX_WORDS for name in names):
        message = _("“%(line)s” must have 2 to %(names)d names of up to %(words)d words, with = between them.")
        raise Refusal(message % {"line": line.strip()[:100], "names": MAX_NAMES, "words": MAX_WORDS})
    return names


def add_groups(text: str, *, by: str) -> int:
    """Add a group for each line, and return how many were new. One bad line adds none."""
    held = {_identity(names) for names in SynonymGroup.objects.values_list("names", flat=True)}
    typed = {_identity(names): names for names in map(names_in, filter(split, text.splitlines()))}
    new = [SynonymGroup(names=names, changed_by=by) for identity, names in typed.items() if identity not in held]
    if len(held) + len(new) > MAX_GROUPS:
        raise Refusal(_("The list can have at most %(limit)d groups.") % {"limit": MAX_GROUPS})
    return len(SynonymGroup.objects.bulk_create(new))


def change_group(group: SynonymGroup, line: str, *, by: str) -> None:
    names = names_in(line)
    if _identity(names) in map(_identity, SynonymGroup.objects.exclude(id=group.id).values_list("names", flat=True)):
        raise Refusal(_("Another group has just these names. Change this one, or delete it."))
    group.names, group.changed_by = names, by
    group.save()


def synonyms_in(words: Sequence[set[str]]) -> Iterator[tuple[range, Name]]:
    """Yield each run of a query's words that is a listed name, with each other name of its group.

    A word is given as the folded forms and lemmas that it may stand for.
    """
    listed = _by_first_word(**SynonymGroup.objects.aggregate(count=Count("id"), changed=Max("changed_at")))
    for start, first in enumerate(words):
        for name, others in dict.fromkeys(found for key in sorted(first) for found in listed.get(key, ())):
            run = words[start : start + len(name)]
            if len(run) == len(name) and all(_keys(word) & typed for word, typed in zip(name, run, strict=True)):
                yield from ((range(start, start + len(name)), other) for other in others)


def _identity(names: Sequence[str]) -> frozenset[str]:
    return frozenset(name.casefold() for name in names)


def _keys(word: str) -> set[str]:
    return {fold(word), fold(guess_lemma(word, "sl"))}


@lru_cache(maxsize=1)
def _by_first_word(count: int, changed: object) -> dict[str, list[tuple[Name, tuple[Name, ...]]]]:
    listed = defaultdict(list)
    for group in SynonymGroup.objects.values_list("names", flat=True) if count else ():
        names = [tuple(split(name)) for name in group]
        for name in names:
            for key in _keys(name[0]):
                listed[key].append((name, tuple(other for other in names if other != name)))
    return listed
