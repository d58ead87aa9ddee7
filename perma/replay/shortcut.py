"""The usual lookups as ready SQL: the ORM takes longer to build a query than the database to run it.

Each answers only where the long way could give nothing else, and tests hold the two together.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from django.db import connection

from ingest.access import Policy, Viewer
from ingest.archive.models import SENT, ArchiveFile, Capture, Volume
from ingest.warc.urls import KEY_LENGTH, address_of, url_key

CAPTURE = tuple(field.attname for field in Capture._meta.concrete_fields)
VOLUME = ("id", "file_id", "member", "start", "unpacked_from")
FILE = ("id", "sha256", "name", "path", "size")
SELECTED = [f'{table}."{name}"' for table, names in (("c", CAPTURE), ("v", VOLUME), ("f", FILE)) for name in names]
TIME = CAPTURE.index("time")
OF_THE_KEY = "SELECT * FROM archive_capture WHERE key = %(key)s AND (record_type <> 'resource' OR refers_to IS NULL)"
AROUND = f"""
    SELECT {", ".join(SELECTED)}
    FROM (
        SELECT * FROM ({OF_THE_KEY} AND time < %(time)s ORDER BY time DESC LIMIT 2) a
        UNION ALL
        SELECT * FROM ({OF_THE_KEY} AND time >= %(time)s ORDER BY time LIMIT 2) b
    ) c
    JOIN archive_volume v ON v.id = c.volume_id JOIN archive_archivefile f ON f.id = v.file_id
    WHERE NOT EXISTS (SELECT 1 FROM archive_tombstone WHERE key = %(key)s)
    AND NOT EXISTS (SELECT 1 FROM archive_capture WHERE key >= %(posts)s AND key < %(after_posts)s)
"""
ANY_KEY = "\0"
"""Keeps the key's place among a query's parameters. No rule's key can equal it."""


def posted_prefix(url: str) -> str:
    """What the keys of POST and other such requests to an address begin with."""
    return f"{url_key(url).partition('?')[0]}?__wb_"[:KEY_LENGTH]


def plainly_nearest(url: str, time: datetime) -> Capture | None:
    """A successful capture of this very page, nearer than any other. The caller must still ask the access policy."""
    key, posts = url_key(url), posted_prefix(url)
    moment = connection.ops.adapt_datetimefield_value(time)
    values = {"key": key, "time": moment, "posts": posts, "after_posts": f"{posts}\x7f"}
    found = _rows(AROUND, values) if len(key) < KEY_LENGTH else []
    distances = [abs(_time(row[TIME]).replace(microsecond=0) - time.replace(microsecond=0)) for row in found]
    if not found or distances.count(min(distances)) > 1:
        return None
    capture = _capture(found[distances.index(min(distances))])
    is_plain = capture.status == 200 and capture.sha256 and address_of(capture.url) == address_of(url)
    return capture if is_plain else None


def first_listed(url: str, policy: Policy, columns: tuple[str, ...], count: int) -> list[tuple[Any, ...]] | None:
    """These columns of the address's oldest captures that the policy lists. None for an address with a cut key."""
    if len(key := url_key(url)) >= KEY_LENGTH:
        return None
    # Most viewers and addresses come under the same few rules, and so share one query.
    sql, values = _listing(replace(policy.about([key]), viewer=Viewer(policy.viewer.user_id)), columns)
    rows = _rows(f"{sql} LIMIT %s", [*(key if value == ANY_KEY else value for value in values), count])
    at = columns.index("time")
    return [(*row[:at], _time(row[at]), *row[at + 1 :]) for row in rows]


@lru_cache(maxsize=128)
def _listing(policy: Policy, columns: tuple[str, ...]) -> tuple[str, Sequence[Any]]:
    captures = policy.captures().filter(SENT, key=ANY_KEY).order_by("time", "url", "id")
    return captures.values_list(*columns).query.sql_with_params()


def _rows(sql: str, values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def _capture(row: tuple[Any, ...]) -> Capture:
    capture = Capture.from_db(connection.alias, CAPTURE, row[: len(CAPTURE)])
    capture.time, capture.refers_to = _time(capture.time), capture.refers_to and json.loads(capture.refers_to)
    capture.volume = Volume.from_db(connection.alias, VOLUME, row[len(CAPTURE) : -len(FILE)])
    capture.volume.file = ArchiveFile.from_db(connection.alias, FILE, row[-len(FILE) :])
    return capture


def _time(stored: datetime | str) -> datetime:
    """SQLite gives it without a zone, and from a union perhaps as text."""
    time = datetime.fromisoformat(stored) if isinstance(stored, str) else stored
    return time if time.tzinfo else time.replace(tzinfo=UTC)
