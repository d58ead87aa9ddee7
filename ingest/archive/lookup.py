"""Finding a URL's captures. `among` is what the viewer may see, or all captures when a refusal is to be explained."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db.models import QuerySet

from ingest.archive.models import Capture
from ingest.warc.urls import KEY_LENGTH, address_of, host_of, normal_url, url_key

CANDIDATES_EACH_WAY = 20


def captures_of(url: str, among: QuerySet[Capture]) -> QuerySet[Capture]:
    """All that share the URL's lookup key, the oldest first."""
    key = url_key(url)
    return among.filter(key=key[:KEY_LENGTH], key_rest=key[KEY_LENGTH:]).order_by("time", "id")


def nearest(url: str, time: datetime, among: QuerySet[Capture]) -> Capture | None:
    """The capture to show for an address and a time."""
    return next(candidates(url, time, among), None)


def candidates(url: str, time: datetime, among: QuerySet[Capture]) -> Iterator[Capture]:
    """The captures that could be shown, the best first."""
    captures = captures_of(url, among).select_related("volume__file")
    found = list(captures[: 2 * CANDIDATES_EACH_WAY + 1])
    if len(found) > 2 * CANDIDATES_EACH_WAY:
        found = _around(time, captures)
        if not any(_is_playable(capture) and address_of(capture.url) == address_of(url) for capture in found):
            found += _around(time, captures.filter(url=url))
    return iter(ranked(found, url, time))


def ranked(captures: Iterable[Capture], url: str, time: datetime) -> list[Capture]:
    """The page asked for before others with its key, such as `www2.`; then the nearest in time."""
    address, normal, site = address_of(url), normal_url(url), host_of(url).removeprefix("www.")

    def rank(capture: Capture) -> tuple[object, ...]:
        return (
            not _is_playable(capture),
            address_of(capture.url) != address,
            host_of(capture.url).removeprefix("www.") != site,
            abs(capture.time.replace(microsecond=0) - time.replace(microsecond=0)),
            normal_url(capture.url) != normal,
            capture.status != 200,
            bool(capture.truncated),
            capture.time,
            capture.id,
        )

    return sorted(captures, key=rank)


def redirects_to_itself(capture: Capture) -> bool:
    """Such as `http://x.si/` to `https://www.x.si/`: following it would find the same captures again."""
    return bool(capture.redirect) and url_key(capture.redirect) == capture.urlkey


def _is_playable(capture: Capture) -> bool:
    lacks_original = capture.record_type == Capture.RecordType.REVISIT and not capture.original_id
    return not (lacks_original or capture.status in (206, 304) or redirects_to_itself(capture))


def _around(time: datetime, captures: QuerySet[Capture]) -> list[Capture]:
    before = captures.filter(time__lt=time).order_by("-time")[:CANDIDATES_EACH_WAY]
    return [*before, *captures.filter(time__gte=time).order_by("time")[:CANDIDATES_EACH_WAY]]
