"""The scheme in use: the library's newest edition over the built-in outline."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from msgspec.structs import replace

from classify.models import Edition
from classify.udc import outline
from classify.udc.notation import digits_of, dotted
from classify.udc.scheme_entries import SchemeEntry, unpack
from ingest.text.words import fold

MAX_QUERY = 200
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)*")


class Scheme:
    def __init__(self, loaded: Iterable[SchemeEntry] = (), edition: str = outline.EDITION) -> None:
        self.edition = edition
        self.loaded = list(loaded)
        self._built_in = {entry.notation: entry for entry in outline.outline()}
        self.entries = dict(self._built_in)
        for entry in self.loaded:
            ours = self.entries.get(entry.notation, entry)
            self.entries[entry.notation] = replace(entry, captions=ours.captions | entry.captions, words=ours.words)
        self.classes = {digits_of(key): entry for key, entry in self.entries.items() if _NUMBER.fullmatch(key)}
        """The plain numbers, by their digits."""

    def spelling(self, digits: str) -> str:
        return self.classes[digits].notation if digits in self.classes else dotted(digits)

    def entry_for(self, notation: str) -> SchemeEntry | None:
        """Return the notation's own entry, or else that of its nearest ancestor."""
        return self.entries.get(notation) or next(reversed(self.path(digits_of(notation))), None)

    def label(self, notation: str, language: str) -> str:
        entry = self.entry_for(notation)
        return entry.caption(language) if entry else ""

    def path(self, digits: str) -> list[SchemeEntry]:
        """Return the classes from the top down to this one."""
        prefixes = (digits[:depth] for depth in range(1, len(digits) + 1))
        return [self.classes[prefix] for prefix in prefixes if prefix in self.classes]

    def children(self, digits: str) -> list[SchemeEntry]:
        """Return the classes directly below, which may be several digits longer."""
        found: list[str] = []
        for other in self._sorted:
            if other != digits and other.startswith(digits) and not (found and other.startswith(found[-1])):
                found.append(other)
        return [self.classes[other] for other in found]

    def find(self, query: str, limit: int) -> list[SchemeEntry]:
        """Find entries by a prefix of the notation, or by all the query's words, in any language."""
        query = query.strip()[:MAX_QUERY]
        if not any(map(str.isalpha, query)):
            start = re.sub(r"[\s.]", "", query)
            found = [entry for key, entry in self.entries.items() if start and key.replace(".", "").startswith(start)]
            return sorted(found, key=lambda entry: (len(entry.notation), entry.notation))[:limit]
        # The last letter of a longer word is often only its ending.
        stems = [" " + (word[:-1] if len(word) > 4 else word) for word in re.findall(r"\w+", fold(query))]
        ranked = [
            (not all(stem in captions for stem in stems), key not in self._built_in, len(key), key)
            for key, captions, everything in self._searched
            if all(stem in everything for stem in stems)
        ]
        return [self.entries[key] for *_rank, key in sorted(ranked)[:limit]]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.classes)

    @cached_property
    def _searched(self) -> list[tuple[str, str, str]]:
        rows = []
        for key, entry in self.entries.items():
            captions = _folded([*entry.captions.values(), *self._built_in.get(key, entry).captions.values()])
            others = _folded(text for texts in (*entry.notes.values(), *entry.words.values()) for text in texts)
            rows.append((key, captions, captions + others))
        return rows


def current_scheme() -> Scheme:
    return _scheme(Edition.objects.order_by("-id").values_list("digest", "name").first())


@lru_cache(maxsize=1)
def _scheme(newest: tuple[str, str] | None) -> Scheme:
    if newest is None:
        return Scheme()
    digest, name = newest
    return Scheme(unpack(Edition.objects.filter(digest=digest).latest("id").entries), name)


def _folded(texts: Iterable[str]) -> str:
    return "".join(" " + fold(word) for text in texts for word in re.findall(r"\w+", text))
