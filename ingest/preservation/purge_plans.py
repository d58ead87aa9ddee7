"""What a purge would take and touch. Nothing is changed here."""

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
        """They stay, without their content."""
        return Capture.objects.filter(original__in=self.ids).exclude(id__in=self.ids).order_by("time")

    def twins(self) -> QuerySet[Capture]:
        """Other captures with the same content, which the order may cover too."""
        contents = [capture for capture in self.captures if capture.size]
        same = Capture.objects.filter(digest__in={one.digest for one in contents}, original=None)
        return same.exclude(id__in=self.ids).order_by("time")

    def files_outside(self) -> list[ArchiveFile]:
        """Ingested in place. They are not the archive's to delete."""
        return [file for file in self.places if not storage.path_of(file).is_relative_to(storage.home() / "archive")]


def captures_named(targets: Iterable[str]) -> list[Capture]:
    """By capture id, record id, replay address, or address: the last names all of a page's captures."""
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
            pieces = _pieces_to_drop(file, list(taken.values()))
            places[file] = [piece.place for piece in pieces]
            companions += _captures_at(pieces)
        if all(capture.id in taken for capture in companions):
            return PurgePlan(sorted(taken.values(), key=lambda one: (one.url, one.time)), places)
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
    return [one for one in captures_of(url, captures) if address_of(one.url) == address_of(url)]


def _files_holding(ids: list[str]) -> QuerySet[ArchiveFile]:
    own, copies = Capture.objects.filter(id__in=ids), CaptureCopy.objects.filter(capture__in=ids)
    holding = Q(id__in=own.values("volume__file")) | Q(id__in=copies.values("volume__file"))
    return ArchiveFile.objects.filter(holding | Q(name__in=[copy_name(one) for one in ids])).order_by("id")


def _check_sound(file: ArchiveFile) -> None:
    path = storage.path_of(file)
    if not path.is_file() or storage.sha256_of(path) != file.sha256:
        message = _("%(name)s is missing or damaged, and its replacement would hide that. Ingest a sound copy first.")
        raise Refusal(message % {"name": file.name})


def _pieces_to_drop(file: ArchiveFile, captures: list[Capture]) -> list[FileSegment]:
    copies = CaptureCopy.objects.filter(capture__in=[one.id for one in captures], volume__file=file)
    spots = {(one.volume_id, one.offset) for one in captures} | set(copies.values_list("volume", "offset"))
    pieces = list(segments_of(file))
    dropped = {piece.place for piece in pieces if (piece.volume.id, piece.offset) in spots}
    record_ids, urls = {one.record_id for one in captures} - {""}, {one.url for one in captures}
    pointed_at = {one for piece in pieces if piece.place in dropped for one in piece.head.related}
    for first, second in pairwise(pieces):
        for request, other in ((first, second), (second, first)):
            unlinked = request.head.type == "request" and not request.head.related and not other.head.related
            if unlinked and (other.volume.id, other.offset) in spots and request.head.url == other.head.url:
                dropped.add(request.place)

    def belongs(piece: FileSegment) -> bool:
        head, derived = piece.head, DERIVED.fullmatch(piece.head.url)
        if head.type in ("response", "revisit", "warcinfo"):
            return False
        is_its_request = head.type == "request" and head.record_id in pointed_at
        return is_its_request or bool(head.related & record_ids) or bool(derived and derived[1] in urls)

    return [piece for piece in pieces if piece.place in dropped or belongs(piece)]


def _captures_at(pieces: list[FileSegment]) -> list[Capture]:
    resources = [piece for piece in pieces if piece.head.type == "resource"]
    found: list[Capture] = []
    for piece in resources:
        found += piece.volume.captures.filter(offset=piece.offset)
        found += [copy.capture for copy in piece.volume.copies.filter(offset=piece.offset)]
    return found
