"""The usual lookup as one query in SQL: the ORM takes longer to build it than the database to run it.

It answers only where `Holdings.find` could choose nothing else, and a test holds the two together.
"""

from datetime import datetime

from django.db import connection

from ingest.archive.models import ArchiveFile, Capture, Volume
from ingest.archive.urls import KEY_LENGTH, address_of, url_key

VOLUME = ("id", "file_id", "member", "start", "unpacked_from")
FILE = ("id", "sha256", "name", "path", "size")
JOINED = [*(f"v.{one} AS of_volume_{one}" for one in VOLUME), *(f"f.{one} AS of_file_{one}" for one in FILE)]
OF_THE_KEY = "SELECT * FROM archive_capture WHERE key = %(key)s AND (record_type <> 'resource' OR refers_to IS NULL)"
AROUND = f"""
    SELECT c.*, {", ".join(JOINED)}
    FROM (
        SELECT * FROM ({OF_THE_KEY} AND time < %(time)s ORDER BY time DESC LIMIT 2) a
        UNION ALL
        SELECT * FROM ({OF_THE_KEY} AND time >= %(time)s ORDER BY time LIMIT 2) b
    ) c
    JOIN archive_volume v ON v.id = c.volume_id JOIN archive_archivefile f ON f.id = v.file_id
    WHERE NOT EXISTS (SELECT 1 FROM archive_tombstone WHERE key = %(key)s)
    AND NOT EXISTS (SELECT 1 FROM archive_capture WHERE key >= %(posts)s AND key < %(after_posts)s)
"""


def posted_prefix(url: str) -> str:
    """What the keys of POST and other such requests to an address begin with."""
    return f"{url_key(url).partition('?')[0]}?__wb_"[:KEY_LENGTH]


def plainly_nearest(url: str, time: datetime) -> Capture | None:
    """A successful capture of this very page, nearer than any other. The caller must still ask the access policy."""
    key, posts = url_key(url), posted_prefix(url)
    moment = connection.ops.adapt_datetimefield_value(time)
    values = {"key": key, "time": moment, "posts": posts, "after_posts": f"{posts}\x7f"}
    found = list(Capture.objects.raw(AROUND, values)) if len(key) < KEY_LENGTH else []
    distances = [abs(one.time.replace(microsecond=0) - time.replace(microsecond=0)) for one in found]
    if not found or distances.count(min(distances)) > 1:
        return None
    capture = found[distances.index(min(distances))]
    if capture.status != 200 or not capture.sha256 or address_of(capture.url) != address_of(url):
        return None
    capture.volume = Volume.from_db(connection.alias, VOLUME, [getattr(capture, f"of_volume_{one}") for one in VOLUME])
    capture.volume.file = ArchiveFile.from_db(
        connection.alias, FILE, [getattr(capture, f"of_file_{one}") for one in FILE]
    )
    return capture
