"""A link's downloads, from the cache or newly built."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO

from django.db.models import Q

from ingest.access import Policy
from ingest.archive.models import Capture
from perma.evidence.keys import published_keys
from perma.evidence.link_warc import write_warc
from perma.evidence.package_cache import CachedFile, cached_file, drop_file
from perma.evidence.wacz import PackageContents, write_wacz
from perma.links.lookup import captures_in
from perma.models import Link
from perma.timestamps.proofs import proof_of

LAYOUT_VERSION = 2
"""Raise it when the same link would give other bytes, so that no file of an earlier release is taken from the cache."""


def contents_of(link: Link, policy: Policy) -> PackageContents:
    """Return what the viewer's package of a link holds. The caller has checked that they may read its page."""
    return PackageContents(link, _readable_captures(link, policy), published_keys()[0], proof_of(link))


def open_wacz(contents: PackageContents) -> CachedFile:
    """Open a signed package. It is built whole first, so that damage gives an error and not a short file."""
    link, stamp = contents.link, dict(contents.proof.files) if contents.proof else {}
    parts = ("wacz", link.address, contents.title, contents.key.public_key, stamp)
    return _open(link, contents.captures, parts, partial(write_wacz, contents))


def open_warc(link: Link, policy: Policy) -> CachedFile:
    """Open the WARC file that the viewer's package holds."""
    captures = _readable_captures(link, policy)
    return _open(link, captures, ("warc",), partial(write_warc, link, captures))


def _readable_captures(link: Link, policy: Policy) -> list[Capture]:
    """Return the link's readable captures, but for resources that are revisits and have lost their original."""
    lost = Q(record_type=Capture.RecordType.REVISIT, original=None) & ~Q(id=link.capture_id)
    return list((captures_in(link) & policy.captures(readable=True)).exclude(lost).order_by("id"))


def _open(
    link: Link, captures: Sequence[Capture], parts: tuple[object, ...], write: Callable[[IO[bytes]], object]
) -> CachedFile:
    sources = [(capture.id, capture.sha256, capture.original_id, capture.volume.file.sha256) for capture in captures]
    key = hashlib.sha256(ascii((LAYOUT_VERSION, link.code, link.sha256, sources, parts)).encode()).hexdigest()
    opened = cached_file(key, write)
    # A purge may have cleared the cache while this file was being built.
    if not {capture.id for capture in captures} <= set(captures_in(link).values_list("id", flat=True)):
        drop_file(key)
    return opened
