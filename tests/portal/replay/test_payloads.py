import gzip
import random

import brotli
import pytest

from ingest.archive.models import ArchiveFile
from ingest.archive.storage import path_of
from portal.replay.paths import replay_path
from tests import warcs

URL = "https://x.si/film"
PATH = f"/web/2020id_/{URL}"
DIGITS = b"0123456789"


def test_the_payload_comes_back_unchanged_and_without_its_cookies(archive, get):
    body = "<a href='/č'>".encode("cp1250")
    archive.add(URL, body, type="text/html; charset=cp1250", headers={"Set-Cookie": "a=b", "Server": "Čebela"})
    response = get(PATH)
    assert (response.body, response["Content-Type"]) == (body, "text/html; charset=cp1250")
    assert not response.cookies and "Set-Cookie" not in response
    assert response["X-Archive-Orig-Server"] == "%C4%8Cebela"
    assert response["Memento-Datetime"] == "Thu, 02 Jan 2020 03:04:05 GMT"


@pytest.mark.parametrize(("accepted", "coded"), [("", False), ("gzip, br", True), ("br;q=0, gzip", False)])
def test_a_payload_is_decompressed_unless_the_client_takes_its_coding(archive, get, accepted, coded):
    archive.add(URL, brotli.compress(DIGITS), type="video/mp4", headers={"Content-Encoding": "br"})
    response = get(PATH, Accept_Encoding=accepted)
    assert response.get("Content-Encoding") == ("br" if coded else None)
    assert response.body == (brotli.compress(DIGITS) if coded else DIGITS)


def test_a_body_that_was_stored_decoded_is_not_called_compressed(archive, get):
    archive.add(URL, DIGITS, type="video/mp4", headers={"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"})
    response = get(PATH, Accept_Encoding="gzip")
    assert (response.body, response.get("Content-Encoding")) == (DIGITS, None)


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}])
def test_a_player_gets_the_range_that_it_asks_for(archive, get, headers):
    archive.add(URL, gzip.compress(DIGITS) if headers else DIGITS, type="video/mp4", headers=headers)
    for wanted, status, body, stated in [
        ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=8-99", 206, b"89", "bytes 8-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=0-1,4-5", 200, DIGITS, None),
        ("bytes=-", 200, DIGITS, None),
    ]:
        response = get(PATH, Range=wanted, Accept_Encoding="identity")
        assert (response.status_code, response.body, response.get("Content-Range")) == (status, body, stated)
    assert get(PATH, Range="bytes=2-4", If_Range='"older"').body == DIGITS


def test_a_large_film_is_streamed_and_can_be_entered_anywhere(archive, get):
    film = random.Random(1).randbytes(17 << 20)
    archive.ingest(warcs.write(archive.folder / "film.warc", warcs.response(URL, film, type="video/mp4")))
    whole, part = get(PATH), get(PATH, Range="bytes=9000000-9200000")
    assert whole.streaming and whole.body == film and int(whole["Content-Length"]) == len(film)
    assert part.body == film[9_000_000:9_200_001]
    assert get(PATH, "head")["Content-Length"] == str(len(film))


def test_a_browser_that_has_the_payload_is_told_so(archive, get):
    archive.add(URL, DIGITS, type="video/mp4")
    assert get(PATH, If_None_Match=get(PATH)["ETag"]).status_code == 304


def test_a_captured_part_is_not_given_as_the_whole(archive, get):
    capture = archive.add(URL, b"234", type="video/mp4", status=206, headers={"Content-Range": "bytes 2-4/10"})
    assert (get(PATH).status_code, get(PATH)["Content-Range"]) == (206, "bytes 2-4/10")
    assert "only a part was captured" in get(replay_path(capture)).words


def test_a_revisit_gives_its_originals_payload_under_its_own_headers(archive, get):
    archive.add_records(
        warcs.response("https://x.si/first", DIGITS, type="video/mp4"),
        warcs.revisit(URL, DIGITS, time="2021", type="video/mp4", headers={"Server": "later"}),
    )
    assert (get(PATH).body, get(PATH)["X-Archive-Orig-Server"]) == (DIGITS, "later")


def test_the_answer_to_a_post_is_found_by_its_request(archive, get):
    form = "application/x-www-form-urlencoded"
    for year, sent in (("2018", "b=2&a=1"), ("2020", "a=3")):
        archive.add_records(warcs.response(URL, year, time=year), warcs.request(URL, "POST", sent, type=form))
    assert get(f"{PATH}?__wb_method=POST&a=1&b=2").body == b"2018"
    assert get(PATH).body == b"2020"


def test_a_changed_byte_is_never_served(archive, get):
    archive.ingest(warcs.write(archive.folder / "a.warc", warcs.response(URL, "<p>Resnica</p>")))
    path = path_of(ArchiveFile.objects.get())
    path.chmod(0o644)
    path.write_bytes(path.read_bytes().replace(b"Resnica", b"Resnice"))
    for mode in ("id_", "if_", ""):
        response = get(f"/web/2020{mode}/{URL}")
        assert response.status_code == 503
        assert "no longer what was stored" in response.words and "Resnice" not in response.words
