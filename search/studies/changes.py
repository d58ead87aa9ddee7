"""The word-by-word diff of two captures of an address."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rapidfuzz.distance import Levenshtein

from ingest.access import Policy
from ingest.archive.lookup import nearest
from ingest.archive.models import SENT, Capture, Document
from ingest.exceptions import Refusal
from ingest.text.content import Content
from ingest.warc.timestamps import parse_timestamp
from ingest.warc.urls import typed_url
from search.studies.similar_pages import document_at

MAX_TOKENS = 100_000
TOKEN = re.compile(r"(\w+|\S)\s*")
"""A word or a mark, with the space after it."""
KEPT, REMOVED, ADDED = "kept", "removed", "added"


@dataclass(frozen=True, slots=True)
class ComparedCapture:
    capture: str
    timestamp: str


@dataclass(frozen=True, slots=True)
class DiffSegment:
    change: str
    text: str
    words: int


@dataclass(frozen=True, slots=True)
class CaptureDiff:
    url: str
    old: ComparedCapture
    new: ComparedCapture
    kept: int
    removed: int
    added: int
    stretches: list[DiffSegment]
    cut: bool
    """Only the beginnings of the texts were compared."""

    def table(self) -> Iterator[Sequence[object]]:
        yield "change", "words", "text"
        yield from ((segment.change, segment.words, segment.text.strip()) for segment in self.stretches)


def comparable_captures(url: str, policy: Policy) -> QuerySet[Capture]:
    """Return the address's readable captures, the newest first."""
    resource = document_at(url, policy).resource_id
    return policy.captures(readable=True).filter(SENT, document__resource=resource).order_by("-time", "id")


def diff_captures(url: str, policy: Policy, old: str = "", new: str = "") -> CaptureDiff:
    """Compare two captures, each named by its id or a time. The default is the last two versions.

    When `new` is the first version and `old` is not given, it is compared with the second.
    """
    captures = comparable_captures(url, policy)
    later = _find_capture(new, url, captures) if new else captures.first()
    if later is None:
        raise Refusal(_("An item of an outside collection has no captures to compare."))
    if old:
        earlier = _find_capture(old, url, captures)
    else:
        others = captures.exclude(document=later.document_id)
        neighbour = others.filter(time__lte=later.time).first() or others.last() or captures.last() or later
        earlier, later = sorted([neighbour, later], key=lambda capture: capture.time)
    old_tokens, new_tokens = _tokens(earlier), _tokens(later)
    segments = list(_segments(old_tokens, new_tokens))
    kept, removed, added = (
        sum(segment.words for segment in segments if segment.change == kind) for kind in (KEPT, REMOVED, ADDED)
    )
    versions = ComparedCapture(earlier.id, earlier.timestamp), ComparedCapture(later.id, later.timestamp)
    cut = MAX_TOKENS in (len(old_tokens), len(new_tokens))
    return CaptureDiff(later.url, *versions, kept, removed, added, segments, cut)


def _find_capture(name: str, url: str, captures: QuerySet[Capture]) -> Capture:
    name = name.strip()
    if re.fullmatch("[0-9a-f]{32}", name):
        found = captures.filter(id=name).first()
    else:
        found = nearest(typed_url(url), parse_timestamp(name), captures)
    if found is None:
        raise Refusal(_("This address has no readable capture %(name)s.") % {"name": name})
    return found


def _tokens(capture: Capture) -> list[str]:
    text = Content.unpack(Document.objects.get(id=str(capture.document_id)).content).main.text
    return [found[0] for found in islice(TOKEN.finditer(f"{text}\n"), MAX_TOKENS)]


def _segments(old: list[str], new: list[str]) -> Iterator[DiffSegment]:
    steps = Levenshtein.opcodes([token.rstrip() for token in old], [token.rstrip() for token in new])
    for same, run in groupby(steps, lambda step: step.tag == "equal"):
        group = list(run)
        before, after = old[group[0].src_start : group[-1].src_end], new[group[0].dest_start : group[-1].dest_end]
        for change, tokens in [(KEPT, after)] if same else [(REMOVED, before), (ADDED, after)]:
            if tokens:
                yield DiffSegment(change, "".join(tokens), sum(token[0].isalnum() for token in tokens))
