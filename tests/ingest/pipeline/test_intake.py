"""Archive files as they are found in the wild."""

import gzip
import io
import random
import shutil
import zipfile
import zlib
from datetime import UTC, datetime

import brotli
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.archive import volumes
from ingest.archive.models import ArchiveFile, Capture, CaptureCopy, Document
from ingest.archive.payloads import open_payload
from ingest.archive.storage import path_of
from ingest.pipeline.capture_parser import ParsedCapture, parse_captures
from ingest.warc.reader import MultiRecordGzip, RecordFault
from ingest.warc.streams import DamagedData, FileExtent
from ingest.warc.writer import WarcWriter
from tests import needs, warcs

PAGES = {f"https://example.si/{name}": f"<p>Stran o temi {name}, {'dolga ' * 40}.</p>" for name in ("a", "b", "c")}
RECORDS = [warcs.response(url, body) for url, body in PAGES.items()]
TEXT = "<p>Čebele nabirajo med.</p>".encode() * 20


def held():
    return {capture.url: open_payload(capture).read(10**6).decode() for capture in Capture.objects.all()}


def arc():
    head = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    parts = [b"filedesc://test.arc 0.0.0.0 20080430204825 text/plain %d\n%s\n" % (len(head), head)]
    for url, body in PAGES.items():
        block = warcs.http_head(200, warcs.HTML, ()) + body.encode()
        parts.append(b"%s 192.0.2.1 20080430204826 text/html %d\n%s\n" % (url.encode(), len(block), block))
    return parts


def wacz(data, compression):
    with zipfile.ZipFile(package := io.BytesIO(), "w", compression) as contents:
        contents.writestr("datapackage.json", "{}")
        contents.writestr("archive/data.warc.gz", data)
    return package.getvalue()


FORMS = {
    "plain.warc": b"".join(RECORDS),
    "Zajem čebel 1.WARC.GZ": warcs.gzipped(*RECORDS),
    "whole.warc.gz": gzip.compress(b"".join(RECORDS)),
    "joined.warc.gz": warcs.gzipped(RECORDS[0]) + gzip.compress(b"".join(RECORDS[1:])),
    "twice.warc.gz": gzip.compress(warcs.gzipped(*RECORDS)),
    "split.warc.gz": warcs.gzipped(RECORDS[0][:-60], RECORDS[0][-60:], *RECORDS[1:]),
    "padded.warc.gz": warcs.gzipped(*RECORDS) + b"\0" * 4096,
    "not-gzipped.warc.gz": b"".join(RECORDS),
    "no-extension": warcs.gzipped(*RECORDS),
    "plain.arc": b"".join(arc()),
    "members.arc.gz": warcs.gzipped(*arc()),
    "whole.arc.gz": gzip.compress(b"".join(arc())),
    "stored.wacz": wacz(warcs.gzipped(*RECORDS), zipfile.ZIP_STORED),
    "deflated.wacz": wacz(warcs.gzipped(*RECORDS), zipfile.ZIP_DEFLATED),
    "deflated-whole.wacz": wacz(gzip.compress(b"".join(RECORDS)), zipfile.ZIP_DEFLATED),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_packing_gives_the_same_captures(archive, tmp_path, home, name):
    (tmp_path / name).write_bytes(FORMS[name])
    (tmp_path / "notes.txt").write_text("Passed over.")
    result = archive.ingest(tmp_path)
    assert (result.files, result.captures, result.documents, result.errors) == (1, 3, 3, [])
    shutil.rmtree(home / "cache", ignore_errors=True)
    assert held() == PAGES


def test_bad_files_are_named_and_the_rest_goes_in(archive, tmp_path):
    warcs.write(tmp_path / "good.warc.gz", *RECORDS)
    (tmp_path / "empty.warc").touch()
    (tmp_path / "noise.warc.gz").write_bytes(random.Random(1).randbytes(5000))
    (tmp_path / "cut.wacz").write_bytes(FORMS["stored.wacz"][:300])
    result = archive.ingest([tmp_path, tmp_path / "absent.warc"])
    causes = {error["file"].rpartition("/")[2]: error["message"] for error in result.errors}
    assert causes.keys() == {"empty.warc", "noise.warc.gz", "cut.wacz", "absent.warc"}
    assert "empty" in causes["empty.warc"] and "not a WARC" in causes["noise.warc.gz"]
    assert "damaged" in causes["cut.wacz"] and "No such file" in causes["absent.warc"]
    assert held() == PAGES and ArchiveFile.objects.count() == 1


def flipped(data):
    return data[:-40] + bytes([data[-40] ^ 0x55]) + data[-39:]


@pytest.mark.parametrize(
    ("pack", "bad", "cause"),
    [
        (warcs.gzipped, flipped(warcs.gzipped(RECORDS[1])), "gzip"),
        (warcs.gzipped, warcs.gzipped(RECORDS[1])[:200], ""),
        (warcs.gzipped, b"stray bytes", "No WARC"),
        (bytes, RECORDS[1][:-100], "runs into the next"),
        (bytes, RECORDS[1].replace(b"WARC/1.1", b"WAXC/1.1"), "No WARC"),
        (bytes, warcs.response("https://example.si/b", fields={"Content-Length": "many"}), "length"),
        (bytes, warcs.response("https://example.si/b", fields={"WARC-Date": "yesterday"}), "date"),
        (bytes, warcs.response("https://example.si/" + "b" * 40_000), "32768"),
    ],
    ids=range(8),
)
def test_a_bad_record_is_reported_at_its_offset_and_its_neighbours_go_in(archive, tmp_path, pack, bad, cause):
    (tmp_path / "crawl.warc").write_bytes(pack(RECORDS[0]) + bad + pack(RECORDS[2]))
    (error,) = archive.ingest(tmp_path).errors
    assert error["offset"] == len(pack(RECORDS[0])) and cause in error["message"]
    assert held() == {url: body for url, body in PAGES.items() if not url.endswith("b")}


def test_a_half_copied_file_keeps_what_it_has_and_the_whole_one_mends_it(archive, tmp_path):
    from ingest.archive.lookup import nearest

    (tmp_path / "half.warc").write_bytes(b"".join(RECORDS)[:-50])
    (error,) = archive.ingest(tmp_path / "half.warc").errors
    assert "ends in the middle" in error["message"] and Capture.objects.exclude(truncated="").count() == 1
    archive.add_records(*RECORDS)
    assert not nearest("https://example.si/c", datetime.now(UTC), Capture.objects.all()).truncated


def test_the_same_records_twice_add_nothing(archive, tmp_path):
    first = warcs.write(tmp_path / "first.warc.gz", *RECORDS)
    archive.ingest(first)
    again = archive.ingest([first, shutil.copy(first, tmp_path / "renamed.warc.gz")])
    assert (again.files, again.captures, again.documents) == (0, 0, 0)
    repacked = archive.ingest(warcs.write(tmp_path / "plain.warc", *RECORDS), collection="Druga zbirka")
    assert (repacked.files, repacked.captures, repacked.documents, CaptureCopy.objects.count()) == (1, 0, 0, 3)
    assert archive.search("stran collection:druga-zbirka").total == archive.search("stran").total == 3


def test_two_payloads_under_one_record_id_are_both_kept(archive):
    twins = [warcs.response("https://example.si/", body, fields={"WARC-Record-ID": "<urn:x>"}) for body in "ab"]
    assert archive.add_records(*twins).captures == 2
    assert archive.add_records(*reversed(twins)).captures == 0


def chunked(data):
    return b"".join(b"%x;a=b\r\n%s\r\n" % (len(part), part) for part in (data[:7], data[7:], b""))


def raw_deflate(data):
    return zlib.compress(data, wbits=-15)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({"Transfer-Encoding": "chunked"}, chunked(TEXT)),
        ({"Transfer-Encoding": "Chunked", "Content-Encoding": "GZIP"}, chunked(gzip.compress(TEXT))),
        ({"Transfer-Encoding": "chunked", "Content-Encoding": "gzip"}, gzip.compress(TEXT)),
        ({"Content-Encoding": "deflate"}, zlib.compress(TEXT)),
        ({"Content-Encoding": "deflate"}, raw_deflate(TEXT)),
        ({"Content-Encoding": "br"}, brotli.compress(TEXT)),
        ({"Content-Encoding": "zstd"}, zstandard.compress(TEXT)),
        ({"Content-Encoding": "gzip, br"}, brotli.compress(gzip.compress(TEXT))),
        ({"Content-Encoding": "gzip"}, gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:])),
        ({"Transfer-Encoding": "chunked"}, TEXT),
        *(({"Content-Encoding": coding}, TEXT) for coding in ("gzip", "deflate", "br", "zstd", "utf-8")),
    ],
    ids=range(15),
)
def test_a_body_is_decoded_once_whatever_its_headers_claim(archive, headers, body):
    capture = archive.add("https://example.si/", body, headers=headers)
    assert open_payload(capture).read(10**6) == TEXT
    assert archive.search("čebela").urls == ["https://example.si/"]


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_a_body_that_inflates_a_thousandfold_comes_in_small_pieces(archive, coding):
    compress = {"gzip": gzip.compress, "br": lambda data: brotli.compress(data, quality=1), "zstd": zstandard.compress}
    body = compress[coding](bytes(30 << 20))
    capture = archive.add("https://example.si/zeros", body, type="image/bmp", headers={"Content-Encoding": coding})
    sizes = [len(chunk) for chunk in open_payload(capture).decoded()]
    assert sum(sizes) == 30 << 20 and max(sizes) <= 1 << 20


def test_a_file_that_unpacks_without_end_is_refused(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(volumes, "ALWAYS_UNPACKED", 1 << 20)
    (tmp_path / "bomb.warc.gz").write_bytes(gzip.compress(b"".join(RECORDS) + bytes(8 << 20)))
    (error,) = archive.ingest(tmp_path).errors
    assert "200 times" in error["message"]


def test_odd_records_become_the_right_captures(archive):
    archive.add_records(
        warcs.response("<https://example.si/a b>", "<p>oklepaj</p>", time="20191231233000"),
        warcs.response("https://example.si/film", "<p>kos</p>", status=206),
        warcs.resource("https://example.si/vir", "<p>vir</p>"),
        warcs.record("response", "https://example.si/100", b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 404 X\r\n\r\nni"),
        warcs.record("metadata", "https://example.si/", b"outlink: x"),
        warcs.response(f"https://example.si/{'d' * 8200}", "<p>ni\0ček dolg</p>", headers={"X": "\0"}),
    )
    found = {capture.url[18:30]: (capture.status, bool(capture.document_id)) for capture in Capture.objects.all()}
    assert found == {
        "/a%20b": (200, True),
        "/film": (206, False),
        "/vir": (200, True),
        "/100": (404, False),
        "/" + "d" * 11: (200, True),
    }
    assert archive.search("oklepaj from:2019 to:2019").total == archive.search("dolg").total == 1


@pytest.mark.parametrize("request_first", [True, False])
def test_a_post_is_found_by_its_body(archive, request_first):
    url = "https://example.si/isci?v=1"
    pair = [warcs.request(url, "POST", "Q=med+in", type="application/x-www-form-urlencoded"), warcs.response(url, "x")]
    archive.add_records(*(pair if request_first else reversed(pair)))
    assert Capture.objects.get().urlkey == "si,example)/isci?__wb_method=post&q=med%20in&v=1"
    assert not Document.objects.exists()


def test_a_changed_byte_is_never_given_as_sound_and_a_good_copy_mends_it(archive, tmp_path):
    original = warcs.write(tmp_path / "crawl.warc", RECORDS[0])
    archive.ingest(original)
    stored = path_of(ArchiveFile.objects.get())
    stored.write_bytes(flipped(stored.read_bytes()))
    with pytest.raises(DamagedData, match="offset 0 of crawl"):
        held()
    archive.ingest(original)
    assert held() == dict(list(PAGES.items())[:1])


def test_a_file_left_in_place_is_not_copied_and_can_move(archive, tmp_path, home):
    path = warcs.write(tmp_path / "old" / "crawl.warc.gz", *RECORDS)
    archive.ingest(path, in_place=True)
    assert not (home / "archive" / "files").exists()
    path.parent.rename(tmp_path / "new")
    with pytest.raises(DamagedData, match="Ingest it again"):
        held()
    assert archive.ingest(tmp_path / "new", in_place=True).files == 0
    assert held() == PAGES


def test_what_we_write_passes_warcio_and_comes_back(archive, tmp_path):
    from warcio.archiveiterator import ArchiveIterator

    time = datetime(2021, 5, 4, 3, 2, 1, 500, UTC)
    with (tmp_path / "own.warc.gz").open("wb") as stream:
        writer = WarcWriter(stream, {"description": "a\r\nb"})
        response = writer.response("https://example.si/č", time, 200, [("X-Name", "čaj\r\nSet: no")], TEXT)
        writer.request("https://example.si/č", time, "GET", [], b"", response)
        writer.revisit("https://example.si/č", time.replace(year=2022), 200, [], warcs.sha1(TEXT), time)
    with (tmp_path / "own.warc.gz").open("rb") as stream:
        for record in ArchiveIterator(stream, check_digests="raise"):
            record.content_stream().read()
    assert archive.ingest(tmp_path).errors == []
    first, second = map(open_payload, Capture.objects.order_by("time"))
    assert first.headers == [("X-Name", "čaj  Set: no")] and first.read(10**6) == second.read(10**6) == TEXT


@settings(max_examples=300)
@given(st.sampled_from(["plain.warc", "no-extension", "plain.arc"]), st.data())
def test_damage_anywhere_costs_at_most_the_records_that_it_touches(tmp_path, name, data):
    whole = FORMS[name]
    at = data.draw(st.integers(0, len(whole) - 1))
    path = tmp_path / "damaged"
    path.write_bytes(whole[:at] + data.draw(st.binary(max_size=8)) + whole[at + data.draw(st.integers(0, 8)) :])
    with path.open("rb") as stream:
        try:
            found = list(parse_captures(FileExtent(stream.fileno(), 0, path.stat().st_size)))
        except MultiRecordGzip:
            pytest.fail("Damage was taken for another packing.")
    assert {item.url for item in found if isinstance(item, ParsedCapture)} & PAGES.keys()
    assert all(0 <= fault.offset < path.stat().st_size for fault in found if isinstance(fault, RecordFault))


def test_other_projects_irregular_files_are_named(archive):
    result = archive.ingest(needs.shared_data("warcs"), in_place=True)
    named = {error["file"].rpartition("/")[2] for error in result.errors}
    assert named >= {"bad.arc", "example-trunc.warc", "invalid_example_1.wacz"}
    assert not named & {"iana.warc.gz", "example.arc.gz", "example.wacz", "example-bad-non-chunked.warc.gz"}
