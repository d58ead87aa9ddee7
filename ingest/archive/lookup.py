"""The lookup of captures by URL and time. `among` limits it, usually to the captures that a viewer may see."""

from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar

from django.db import connection
from django.db.models import Model, Q, QuerySet

from ingest.archive.models import ArchiveFile, Capture, Resource, Volume
from ingest.archive.prepared_query import PreparedQuery
from ingest.warc.urls import KEY_LENGTH, address_of, ascii_url, host_of, normal_url, resource_id, typed_url, url_key

CANDIDATES_EACH_WAY = 20
MAX_ROUTES = 500
OLDEST_FIRST, NEWEST_FIRST = ("time", "id"), ("-time", "-id")
VOLUME_FIELDS = ("id", "file_id", "member", "start", "unpacked_from")
FILE_FIELDS = ("id", "sha256", "name", "path", "size")
VOLUMES = PreparedQuery(Volume.objects.all(), [*VOLUME_FIELDS, *(f"file__{name}" for name in FILE_FIELDS)])

Row = TypeVar("Row", bound=Model)


def has_key_of(url: str) -> Q:
    key = url_key(url)
    return Q(key=key[:KEY_LENGTH], key_rest=key[KEY_LENGTH:])


def captures_of(url: str, among: QuerySet[Capture]) -> QuerySet[Capture]:
    """Return the captures that share the URL's lookup key, the oldest first."""
    return among.filter(has_key_of(url)).order_by(*OLDEST_FIRST)


def of_page_at(address: str, among: QuerySet[Row], resource_field: str = "id") -> QuerySet[Row]:
    """Keep the rows of the page at a typed address. `resource_field` leads from a row to its resource's id.

    A fragment chooses a single-page site's route, if that has rows. An address without one means all its routes, if
    only they have rows.
    """
    url, route = typed_url(address), ascii_url(address.strip().strip("<>").partition("#")[2].partition("#")[0])

    def rows_of(ids: list[str]) -> QuerySet[Row]:
        return among.filter(**{f"{resource_field}__in": ids})

    plain = rows_of([resource_id(url)])
    if route:
        routed = rows_of([resource_id(url, route)])
        return routed if routed.exists() else plain
    same_key = Resource.objects.filter(key=url_key(url)[:KEY_LENGTH], url__contains="#").values_list("id", "url")
    ids = [pk for pk, other in same_key[:MAX_ROUTES] if address_of(other.partition("#")[0]) == address_of(url)]
    return rows_of(ids) if ids and not plain.exists() else plain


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
