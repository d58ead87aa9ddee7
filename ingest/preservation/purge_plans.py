"""Purge plans: what a purge would delete and affect. Nothing is changed here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.archive import storage
from ingest.archive.lookup import captures_of
from ingest.archive.models import ArchiveFile, Capture, CaptureCopy
from ingest.exceptions import Refusal
from ingest.preservation.pdf_copies import copy_name
from ingest.preservation.warc_rewriter import FileSegment, segments_of
from ingest.warc.timestamps import parse_timestamp
from ingest.warc.urls import address_of, typed_url

MAX_CAPTURES = 5000
CAPTURE_ID = re.compile("(?:.*/captures/)?([0-9a-f]{32})")
REPLAY_ADDRESS = re.compile("(?:https?://[^/]+)?/web/([0-9]{14})(?:[a-z]{2}_)?/(.+)")
DERIVED = re.compile("urn:[a-zA-Z]+:(.+)")
"""How browser crawlers name a page's screenshot and its extracted text."""


@dataclass(frozen=True, slots=True)
class PurgePlan:
    captures: list[Capture]
    places: dict[ArchiveFile, list[str]]
    """The records to leave out of each file: the captures, and the requests and copies that belong to them."""

    @property
    def ids(self) -> list[str]:
        return [capture.id for capture in self.captures]

    def revisits(self) -> QuerySet[Capture]:
        """Return the revisits that will stay but lose their content."""
        return Capture.objects.filter(original__in=self.ids).exclude(id__in=self.ids).order_by("time")

    def twins(self) -> QuerySet[Capture]:
        """Return other captures with the same content, which the order may cover too."""
        contents = [capture for capture in self.captures if capture.size]
        same = Capture.objects.filter(digest__in={capture.digest for capture in contents}, original=None)
        return same.exclude(id__in=self.ids).order_by("time")

    def files_outside(self) -> list[ArchiveFile]:
        """Return the files that were ingested in place, which the archive may not delete."""
        return [file for file in self.places if not storage.path_of(file).is_relative_to(storage.home() / "archive")]


def captures_named(targets: Iterable[str]) -> list[Capture]:
    """Find captures by id, record id, replay URL, or URL, which names all the captures of a page."""
    found: dict[str, Capture] = {}
    for target in filter(None, map(str.strip, targets)):
        named = _named(target)
        if not named:
            raise Refusal(_("The archive holds no capture of “%(target)s”.") % {"target": target[:200]})
        found |= {capture.id: capture for capture in named}
        if len(found) > MAX_CAPTURES:
            raise Refusal(_("One purge can take at most %(limit)d captures.") % {"limit": MAX_CAPTURES})
    if not found:
        raise Refusal(_("Name at least one capture or address."))
    return list(found.values())


def plan_purge(captures: Sequence[Capture]) -> PurgePlan:
    taken = {capture.id: capture for capture in captures}
    while True:
        places, companions = {}, list[Capture]()
        for file in _files_holding(list(taken)):
            _check_sound(file)
            segments = _segments_to_drop(file, list(taken.values()))
            places[file] = [segment.place for segment in segments]
            companions += _captures_at(segments)
        if all(capture.id in taken for capture in companions):
            return PurgePlan(sorted(taken.values(), key=lambda capture: (capture.url, capture.time)), places)
        taken |= {capture.id: capture for capture in companions}


def _named(target: str) -> list[Capture]:
    captures = Capture.objects.all()
    if by_id := CAPTURE_ID.fullmatch(target):
        return list(captures.filter(id=by_id[1]))
    if target.strip("<").startswith("urn:uuid:"):
        return list(captures.filter(record_id__in=(target.strip("<>"), f"<{target.strip('<>')}>")))
    if replayed := REPLAY_ADDRESS.fullmatch(target):
        second, target = parse_timestamp(replayed[1]), replayed[2]
        captures = captures.filter(time__range=(second, second.replace(microsecond=999_999)))
    url = typed_url(target)
    # The lookup key also finds other pages, such as those of www2.
    return [capture for capture in captures_of(url, captures) if address_of(capture.url) == address_of(url)]


def _files_holding(ids: list[str]) -> QuerySet[ArchiveFile]:
    own, copies = Capture.objects.filter(id__in=ids), CaptureCopy.objects.filter(capture__in=ids)
    holding = Q(id__in=own.values("volume__file")) | Q(id__in=copies.values("volume__file"))
    return ArchiveFile.objects.filter(holding | Q(name__in=[copy_name(pk) for pk in ids])).order_by("id")


def _check_sound(file: ArchiveFile) -> None:
    path = storage.path_of(file)
    if not path.is_file() or storage.sha256_of(path) != file.sha256:
        message = _("%(name)s is missing or damaged, and its replacement would hide that. Ingest a sound copy first.")
        raise Refusal(message % {"name": file.name})


def _segments_to_drop(file: ArchiveFile, captures: list[Capture]) -> list[FileSegment]:
    copies = CaptureCopy.objects.filter(capture__in=[capture.id for capture in captures], volume__file=file)
    locations = {(capture.volume_id, capture.offset) for capture in captures}
    locations.update(copies.values_list("volume", "offset"))
    segments = list(segments_of(file))
    dropped = {segment.place for segment in segments if (segment.volume.id, segment.offset) in locations}
    record_ids, urls = {capture.record_id for capture in captures} - {""}, {capture.url for capture in captures}
    pointed_at = {record_id for segment in segments if segment.place in dropped for record_id in segment.head.related}
    for first, second in pairwise(segments):
        for request, other in ((first, second), (second, first)):
            unlinked = request.head.type == "request" and not request.head.related and not other.head.related
            if unlinked and (other.volume.id, other.offset) in locations and request.head.url == other.head.url:
                dropped.add(request.place)

    def belongs(segment: FileSegment) -> bool:
        head, derived = segment.head, DERIVED.fullmatch(segment.head.url)
        if head.type in ("response", "revisit", "warcinfo"):
            return False
        is_its_request = head.type == "request" and head.record_id in pointed_at
        return is_its_request or bool(head.related & record_ids) or bool(derived and derived[1] in urls)

    return [segment for segment in segments if segment.place in dropped or belongs(segment)]


def _captures_at(segments: list[FileSegment]) -> list[Capture]:
    resources = [segment for segment in segments if segment.head.type == "resource"]
    found: list[Capture] = []
    for segment in resources:
        found += segment.volume.captures.filter(offset=segment.offset)
        found += [copy.capture for copy in segment.volume.copies.filter(offset=segment.offset)]
    return found
