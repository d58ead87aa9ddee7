import gzip
import io
import json
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from ingest.archive.models import Capture
from ingest.warc.records import WarcRecord
from ingest.warc.secret_headers import copy_without_secrets
from ingest.warc.streams import FileExtent
from perma.links.capture_links import cite_capture
from perma.links.snapshot_files import snapshot_path
from tests import warcs
from tests.links import ARTICLE, assert_valid_wacz, assert_valid_warc, content_of, snap  # noqa: F401

URL, SECRET = "https://x.si/", "MADEUP-SESSION"
HEADERS = {"Set-Cookie": f"id={SECRET}", "X-Auth-Token": SECRET, "X-Author": "Cankar"}


def downloads(client, link, folder):
    """Return a link's WARC, and the one in its WACZ, once they are known to be valid."""
    for name in ("warc.gz", "wacz"):
        (folder / f"link.{name}").write_bytes(content_of(client.get(f"/p/{link.code}/download.{name}")))
    assert_valid_warc(folder / "link.warc.gz")
    with zipfile.ZipFile(folder / "link.wacz") as package:
        warc, index = package.read("archive/data.warc.gz"), package.read("indexes/index.cdx").decode().splitlines()
    for fields in (json.loads(line.split(" ", 2)[2]) for line in index):
        member = gzip.decompress(warc[int(fields["offset"]) :][: int(fields["length"])])
        assert next(ArchiveIterator(io.BytesIO(member))).rec_headers["WARC-Target-URI"] == fields["url"]
    return [gzip.decompress(data).decode(errors="replace") for data in ((folder / "link.warc.gz").read_bytes(), warc)]


@pytest.mark.parametrize("kind", ["response", "revisit"])
def test_a_crawls_cookies_show_nowhere(archive, client, librarian, tmp_path, kind):
    archive.add_records(
        warcs.record("warcinfo", "", f'software: Wget\r\nwget-arguments: "--header" "Cookie: {SECRET}"\r\n'.encode()),
        warcs.response(URL, ARTICLE, headers=HEADERS, time="2020"),
        warcs.revisit(URL, ARTICLE, headers=HEADERS, time="2021"),
    )
    capture = Capture.objects.get(record_type=kind)
    client.force_login(librarian)
    shown = [
        str(client.get(f"/web/{capture.timestamp}id_/{URL}").headers),
        client.get(f"/captures/{capture.id}").text,
        client.get(f"/api/v1/captures/{capture.id}").text,
        *downloads(client, cite_capture(capture), tmp_path),
    ]
    assert [("Cankar" in text, SECRET in text) for text in shown] == [(True, False)] * 5
    assert "Wget" in shown[1] and "Wget" in shown[2]


def test_a_snapshot_downloads_without_the_cookies_that_were_set_and_sent(snap, site, client, tmp_path):  # noqa: F811
    page = site.add("/clanek", ARTICLE, headers=HEADERS)
    link = snap(site.add("/", status=302, headers={**HEADERS, "Location": page}))
    assert f"\nCookie: id={SECRET}".encode() in gzip.decompress(snapshot_path(link.code).read_bytes())
    for warc in downloads(client, link, tmp_path):
        assert SECRET not in warc and "Cankar" in warc and "WARC-Type: request" in warc and "Lutke v mestu" in warc
    assert_valid_wacz(tmp_path / "link.wacz")


def test_a_folded_credential_goes_whole_and_the_body_stays(tmp_path):
    block = b"POST /token:1 HTTP/1.1\r\nauthorization: Basic\r\n abc\r\nHost: x.si\r\n\r\nCookie: recipe"
    warcs.write(path := tmp_path / "a.warc.gz", warcs.record("request", URL, block))
    with path.open("rb") as file, (copy := tmp_path / "b.warc.gz").open("wb") as stream:
        copy_without_secrets(FileExtent(file.fileno(), 0, path.stat().st_size), 0, stream)
    with copy.open("rb") as file:
        record = WarcRecord(FileExtent(file.fileno(), 0, copy.stat().st_size), 0)
        assert record.http_bytes + b"".join(record.chunks()) == block.replace(b"authorization: Basic\r\n abc\r\n", b"")
