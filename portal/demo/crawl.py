"""The demo's crawl: its sites written as WARC, one capture a year, and ingested."""

import base64
import hashlib
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from ingest.archive.collections import describe, ensure_collection
from ingest.describe.records.demo_marker import DEMO_DESCRIPTION, demo_volumes
from ingest.pipeline.intake import IngestOptions, IngestResult, ingest_paths
from ingest.warc.writer import WarcWriter
from portal.demo.site_files import files_on

COLLECTION = "Demo"
CRAWL_TIMES = (
    datetime(2021, 4, 12, 8, 30, tzinfo=UTC),
    datetime(2022, 10, 3, 14, 5, tzinfo=UTC),
    datetime(2023, 6, 19, 6, 45, tzinfo=UTC),
    datetime(2024, 11, 25, 19, 10, tzinfo=UTC),
    datetime(2025, 9, 8, 11, 20, tzinfo=UTC),
)


def load_demo() -> IngestResult:
    # The records get new ids each time they are written, so ingest would not recognise them as duplicates.
    if demo_volumes().filter(file__complete=True).exists():
        return IngestResult()
    collection = ensure_collection(COLLECTION)
    describe(collection, description=collection.description or DEMO_DESCRIPTION)
    with TemporaryDirectory(prefix="hramba-demo-") as folder:
        path = Path(folder, "demo.warc.gz")
        with path.open("wb") as stream:
            write_demo(stream)
        return ingest_paths([path], IngestOptions(collection=COLLECTION, workers=1))


def write_demo(stream: IO[bytes]) -> None:
    writer = WarcWriter(stream, {"isPartOf": COLLECTION, "description": DEMO_DESCRIPTION})
    first_seen: dict[tuple[str, bytes], datetime] = {}
    for crawl_time in CRAWL_TIMES:
        for seconds, (url, content_type, body) in enumerate(files_on(crawl_time.date())):
            time = crawl_time + timedelta(seconds=seconds)
            headers = [
                ("Date", format_datetime(time, usegmt=True)),
                ("Content-Type", content_type),
                ("Content-Length", str(len(body))),
            ]
            original = first_seen.setdefault((url, body), time)
            if original == time:
                writer.response(url, time, 200, headers, body)
            else:
                digest = base64.b32encode(hashlib.sha1(body).digest()).decode()
                writer.revisit(url, time, 200, headers, f"sha1:{digest}", original)
