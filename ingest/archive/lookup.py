"""The lookup of captures by URL and time. `among` limits it, usually to the captures that a viewer may see."""

from collections.abc import Iterable
from datetime import datetime

from django.db import connection
from django.db.models import Q, QuerySet

from ingest.archive.models import ArchiveFile, Capture, Volume
from ingest.archive.prepared_query import PreparedQuery
from ingest.warc.urls import KEY_LENGTH, address_of, host_of, normal_url, url_key

CANDIDATES_EACH_WAY = 20
OLDEST_FIRST, NEWEST_FIRST = ("time", "id"), ("-time", "-id")
VOLUME_FIELDS = ("id", "file_id", "member", "start", "unpacked_from")
FILE_FIELDS = ("id", "sha256", "name", "path", "size")
VOLUMES = PreparedQuery(Volume.objects.all(), [*VOLUME_FIELDS, *(f"file__{name}" for name in FILE_FIELDS)])


def has_key_of(url: str) -> Q:
    key = url_key(url)
    return Q(key=key[:KEY_LENGTH], key_rest=key[KEY_LENGTH:])


def captures_of(url: str, among: QuerySet[Capture]) -> QuerySet[Capture]:
    """Return the captures that share the URL's lookup key, the oldest first."""
    return among.filter(has_key_of(url)).order_by(*OLDEST_FIRST)


def nearest(url: str, time: datetime, among: QuerySet[Capture]) -> Capture | None:
    """Return the best capture to show for a URL and a time."""
    return next(iter(candidates(url, time, PreparedQuery(among))), None)


def candidates(url: str, time: datetime, among: PreparedQuery[Capture]) -> list[Capture]:
    """Return the URL's captures around a time, the best first. Only the best has its volume and file loaded."""
    same_key = has_key_of(url)
    found = among.instances(same_key, OLDEST_FIRST, limit=2 * CANDIDATES_EACH_WAY + 1)
    if len(found) > 2 * CANDIDATES_EACH_WAY:
        found = _around(time, same_key, among)
        if not any(_is_playable(capture) and address_of(capture.url) == address_of(url) for capture in found):
            found += _around(time, same_key & Q(url=url), among)
    if found := ranked(found, url, time):
        _load_volume(found[0])
    return found


def ranked(captures: Iterable[Capture], url: str, time: datetime) -> list[Capture]:
    """Sort captures: playable ones first, then the URL's own before others with its key (`www2.`), then by time."""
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


def _redirects_to_itself(capture: Capture) -> bool:
    """Tell whether a redirect leads to its own key, as `http://x.si/` to `https://www.x.si/` does."""
    return bool(capture.redirect) and url_key(capture.redirect) == capture.urlkey


def _is_playable(capture: Capture) -> bool:
    lacks_original = capture.record_type == Capture.RecordType.REVISIT and not capture.original_id
    return not (lacks_original or capture.status in (206, 304) or _redirects_to_itself(capture))


def _around(time: datetime, where: Q, among: PreparedQuery[Capture]) -> list[Capture]:
    before = among.instances(where & Q(time__lt=time), NEWEST_FIRST, limit=CANDIDATES_EACH_WAY)
    return before + among.instances(where & Q(time__gte=time), OLDEST_FIRST, limit=CANDIDATES_EACH_WAY)


def _load_volume(capture: Capture) -> None:
    for row in VOLUMES.rows(Q(id=capture.volume_id), stop=1):
        capture.volume = Volume.from_db(connection.alias, VOLUME_FIELDS, row[: len(VOLUME_FIELDS)])
        capture.volume.file = ArchiveFile.from_db(connection.alias, FILE_FIELDS, row[len(VOLUME_FIELDS) :])
