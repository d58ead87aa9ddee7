import zipfile
from collections import defaultdict
from contextlib import suppress
from io import BytesIO

import brotli
from warcio.archiveiterator import ArchiveIterator

from ingest.archive.models import Capture
from ingest.archive.volumes import is_archive
from ingest.warc.timestamps import parse_record_date, timestamp_of
from ingest.warc.urls import ascii_url
from tests import needs

NOT_KEPT_APART = {"example-extra.warc"}
"""It holds one record twice under one id, the second time with a wrong length. The archive keeps the whole one."""
MISREAD_BY_WARCIO = "example-wrong-chunks.warc.gz"
"""Its gzip members end inside records. warcio gives an empty payload, and the archive gives the page."""


def records_by_warcio(path):
    """Until warcio gives up on the file."""
    streams = [path.read_bytes()]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            streams = [package.read(name) for name in package.namelist() if ".warc" in name]
    for stream in streams:
        with suppress(Exception):
            yield from ArchiveIterator(BytesIO(stream), arc2warc=True)


def payload_by_warcio(record):
    body = record.content_stream().read()
    if record.http_headers.get_header("Content-Encoding") == "br":
        with suppress(brotli.error):
            return brotli.decompress(body)  # warcio leaves it coded with today's brotli.
    return body


def test_every_200_that_warcio_reads_comes_back_with_the_same_payload(archive, get):
    folder = needs.shared_data("warcs")
    archive.ingest(folder)
    expected = defaultdict(dict)
    for path in (path for path in sorted(folder.rglob("*.*")) if is_archive(path) and path.name != MISREAD_BY_WARCIO):
        for record in records_by_warcio(path):
            if record.rec_type == "response" and record.http_headers and record.http_headers.get_statuscode() == "200":
                time = parse_record_date(record.rec_headers["WARC-Date"]).replace(microsecond=0)
                expected[time, record.rec_headers["WARC-Target-URI"]][payload_by_warcio(record)] = path.name
    assert len(expected) > 500
    wrong = []
    for (time, url), payloads in expected.items():
        response = get(f"/web/{timestamp_of(time)}id_/{ascii_url(url)}")
        assert (response.status_code, response.body in payloads) == (200, True), url
        if len(payloads) > 1:
            # Records of one address and one second share that route, so the others are asked for by their ids.
            twins = Capture.objects.filter(url=url, time__range=(time, time.replace(microsecond=999_999)))
            served = {get(f"/captures/{twin.id}/payload").body for twin in twins}
            wrong += [name for payload, name in payloads.items() if payload not in served]
    assert set(wrong) <= NOT_KEPT_APART
