import gzip
import io
import json
import zipfile

import pytest
from django.core.management import call_command
from warcio.archiveiterator import ArchiveIterator

from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.links.codes import with_check
from perma.links.snapshot_files import snapshot_path
from perma.models import Link
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot
from tests import warcs
from tests.links import ARTICLE, assert_valid_wacz, assert_valid_warc, content_of

URL = "https://example.si/clanek"


@pytest.fixture
def crawled(archive):
    archive.add("https://example.si/slog.css", "p { color: green }", type="text/css", time="2019")
    return archive.add(URL, ARTICLE + "<link rel=stylesheet href=slog.css><img src=slika.png>")


def test_anybody_can_cite_a_crawled_capture_and_all_get_one_code(crawled, client, reader):
    address = f"/captures/{crawled.id}/cite"
    assert client.get(address).status_code == 200 and not Link.objects.exists()
    first = client.post(address).url
    client.force_login(reader)
    assert "among your links" in client.get(address).text
    assert client.post(address).url == client.get(address).url == first
    assert f"/p/{client.post(f'/api/v1/captures/{crawled.id}/link').json()['code']}#cite" == first


def test_a_private_or_blocked_capture_cannot_be_cited(archive, crawled, client, reader):
    private = archive.add("https://example.si/moje", ARTICLE, owner=reader)
    add_rule("url", URL, "block", reason="Sklep")
    client.force_login(reader)
    assert [client.post(f"/captures/{capture.id}/cite").status_code for capture in (private, crawled)] == [400, 404]
    assert not Link.objects.exists()


def test_the_page_gives_address_time_record_fixity_and_citations(crawled, client):
    link = cite_capture(crawled)
    page = client.get(f"/p/{link.code}?citation=sl")
    wanted = [URL, "2 Jan 2020, 03:04 UTC", "Ana Novak", "copy intact", crawled.sha256, "local address"]
    wanted += [
        "Novak, A. (5. 3. 2020). <i>Lutke v mestu</i>. Mestni list.",
        'name="citation_title" content="Lutke v mestu"',
    ]
    assert [text for text in wanted if text not in page.text] == []
    assert page["Memento-Datetime"] == "Thu, 02 Jan 2020 03:04:05 GMT"
    assert b"TY  - ELEC" in content_of(client.get(f"/p/{link.code}/citation.ris"))
    assert (
        client.get(f"/api/v1/links/{link.code}/citations")
        .json()["styles"]["apa"]
        .startswith("Novak, A. (2020, March 5)")
    )


def test_with_a_public_base_address_there_is_no_warning(crawled, client, settings):
    settings.HRAMBA_BASE_URL = "https://arhiv.example"
    link = cite_capture(crawled)
    page = client.get(f"/p/{link.code}").text
    assert f"https://arhiv.example/p/{link.code}" in page and "local address" not in page


def test_a_later_ingest_does_not_change_what_a_link_shows(crawled, archive, client):
    frozen = f"/frozen/{cite_capture(crawled).code}/{crawled.timestamp}id_/https://example.si"
    archive.add("https://example.si/slog.css", "p { color: red }", type="text/css")
    archive.add("https://example.si/slika.png", b"png", type="image/png")
    assert b"green" in content_of(client.get(f"{frozen}/slog.css", follow=True))
    assert client.get(f"{frozen}/slika.png").status_code == 404


def test_a_link_to_a_crawl_does_not_lean_on_a_snapshot_that_could_be_deleted(snap, site, archive):
    snap(site.add("/slika.png", b"png", type="image/png"))
    assert cite_capture(archive.add(URL, f"<img src={site.url('/slika.png')}>")).frozen.count() == 1


def test_a_code_from_print_resolves_and_a_mistyped_one_is_called_so(crawled, client):
    code = cite_capture(crawled).code
    for typed in (code.lower(), code.replace("-", "–"), code.replace("-", ""), f"{code}.", f"{code})./"):
        assert client.get(f"/p/{typed}?quote=a").url == f"/p/{code}?quote=a"
    assert client.get("/p/", {"code": f" {code.lower()} "}).url == f"/p/{code}"
    mistyped = client.get(f"/p/{'3' if code[0] == '2' else '2'}{code[1:]}")
    unknown = client.get(f"/p/{with_check('2222222')}")
    assert (mistyped.status_code, unknown.status_code) == (404, 404)
    assert "mistyped" in mistyped.text and "mistyped" not in unknown.text


def test_a_quoted_passage_is_found_or_said_to_be_missing(crawled, client):
    address = f"/p/{cite_capture(crawled).code}"
    assert "#hramba-quote" in client.get(address, {"quote": "pripravili  NOVO predstavo"}).text
    missing = client.get(address, {"quote": "<b>tega ni\0"}).text
    assert "was not found" in missing and "<b>tega" not in missing


def test_an_unfinished_snapshot_shows_progress_and_a_failed_one_its_cause_to_its_author(
    snap, site, archive, client, reader
):
    link = order_snapshot(SnapshotOrder(site.add("/", status=302, headers={"Location": "/"}), reader))
    waiting = client.get(f"/p/{link.code}")
    assert (waiting.status_code, waiting["Refresh"]) == (202, "1")
    archive.catch_up()
    assert "redirects" not in client.get(f"/p/{link.code}").text
    client.force_login(reader)
    assert "redirects more than" in client.get(f"/p/{link.code}").text


@pytest.mark.parametrize(("fields", "status"), [({}, 410), ({"legal": "on"}, 451)])
def test_a_withdrawn_snapshot_leaves_a_notice_and_shows_nowhere(
    snap, archive, client, librarian, reader, fields, status
):
    link = snap()
    withdrawal = f"/p/{link.code}/withdraw"
    client.force_login(reader)
    assert client.post(withdrawal, {"reason": "x"}).status_code == 403
    client.force_login(librarian)
    client.post(withdrawal, {"reason": "Sklep sodišča", **fields})
    client.logout()
    for rest in ("", "/download.wacz", "/citation.bib"):
        notice = client.get(f"/p/{link.code}{rest}")
        assert notice.status_code == status and "Sklep sodišča" in notice.text
    assert archive.search("lutke").urls == []
    assert (
        client.get(f"/web/2030id_/{link.url}").status_code == client.get(f"/frozen/{link.code}/page").status_code == 404
    )
    client.force_login(librarian)
    assert client.post(withdrawal, {"undo": ""}, follow=True).status_code == 200
    assert archive.search("lutke").urls == [link.url]


@pytest.mark.parametrize(
    ("effect", "page", "download"), [("block", 451, 451), ("hide", 404, 404), ("record_only", 200, 403)]
)
def test_access_rules_hold_for_links(crawled, client, effect, page, download):
    code = cite_capture(crawled).code
    add_rule("url", URL, effect, reason="Sklep")
    shown = client.get(f"/p/{code}")
    assert (shown.status_code, client.get(f"/p/{code}/download.warc.gz").status_code) == (page, download)
    assert "<iframe" not in shown.text and ("Lutke" in shown.text) == (page == 200)
    assert client.get("/v1/public/archives").json()["meta"]["total_count"] == (page == 200)


def test_a_damaged_copy_is_called_damaged_and_is_not_handed_out(snap, client):
    link = snap()
    page, data = Capture.objects.get(id=link.capture_id), bytearray(snapshot_path(link.code).read_bytes())
    data[page.offset + page.length - 30] ^= 1
    snapshot_path(link.code).write_bytes(data)
    shown = client.get(f"/p/{link.code}").text
    assert ">damaged<" in shown and "Unchanged" not in shown and "<iframe" not in shown
    assert client.get(f"/p/{link.code}/download.wacz").status_code == 503


def test_a_snapshots_warc_is_its_own_file_but_for_what_a_rule_closes(snap, site, client, tmp_path):
    picture = site.add("/a.png", b"skrivnost", type="image/png")
    link = snap(site.add("/", f"{ARTICLE}<img src=a.png>"))
    assert content_of(client.get(f"/p/{link.code}/download.warc.gz")) == snapshot_path(link.code).read_bytes()
    add_rule("url", picture, "hide")
    (path := tmp_path / "link.warc.gz").write_bytes(content_of(client.get(f"/p/{link.code}/download.warc.gz")))
    assert_valid_warc(path)
    assert picture.encode() not in gzip.decompress(path.read_bytes())


def test_a_cited_revisit_downloads_whole_and_its_wacz_index_points_at_its_records(archive, crawled, client, tmp_path):
    archive.add_records(warcs.revisit(URL, time="2021", fields={"WARC-Payload-Digest": crawled.digest}))
    link = cite_capture(Capture.objects.get(record_type="revisit"))
    (path := tmp_path / "link.wacz").write_bytes(content_of(client.get(f"/p/{link.code}/download.wacz")))
    assert_valid_wacz(path)
    with zipfile.ZipFile(path) as package:
        assert_valid_warc(package.extract("archive/data.warc.gz", tmp_path))
        warc, index = package.read("archive/data.warc.gz"), package.read("indexes/index.cdx").decode().splitlines()
    assert len(index) == 3
    for fields in (json.loads(line.split(" ", 2)[2]) for line in index):
        record = next(ArchiveIterator(io.BytesIO(warc[int(fields["offset"]) :][: int(fields["length"])])))
        assert record.rec_headers["WARC-Target-URI"] == fields["url"] and record.content_stream().read()


def test_a_capture_that_is_not_from_the_web_downloads_as_a_valid_warc_too(archive, client, tmp_path):
    archive.add_records(warcs.resource("ftp://example.si/beri.txt", "Beri me", type="text/plain"))
    link = cite_capture(Capture.objects.get())
    (path := tmp_path / "link.warc.gz").write_bytes(content_of(client.get(f"/p/{link.code}/download.warc.gz")))
    assert_valid_warc(path)


def test_a_purged_snapshot_leaves_a_notice_and_is_not_brought_back(snap, client):
    link = snap()
    call_command("purge", link.url, "--reason", "Sklep sodišča", "--yes")
    call_command("reconcile")
    notice = client.get(f"/p/{link.code}")
    assert notice.status_code == 410 and "Sklep sodišča" in notice.text and "Lutke" not in notice.text
    assert not snapshot_path(link.code).exists()


def test_withdrawn_snapshots_cannot_be_released_as_a_collection(snap, client, librarian):
    link = actions.withdraw(snap(), "Sklep sodišča", legal=True)
    client.force_login(librarian)
    assert client.post("/collections/withdrawn-snapshots/edit", {"published": "yes"}).status_code == 400
    answer = client.patch("/api/v1/collections/withdrawn-snapshots", {"published": True}, "application/json")
    assert "Reinstate each link" in answer.json()["detail"]
    client.logout()
    assert client.get(f"/captures/{link.capture_id}/payload").status_code == 404


def test_a_link_made_private_leaves_a_large_archives_lists_at_once(snap, client, reader, monkeypatch):
    monkeypatch.setattr("portal.common.cache.MAX_UNCACHED_CAPTURES", 0)
    link = snap()
    assert client.get("/api/v1/sites").json()["count"] == 1
    actions.change_link(link, by=reader, private=True)
    assert client.get("/api/v1/sites").json()["count"] == 0


def test_the_record_gives_its_day_as_the_rest_of_the_page_does(snap, client):
    link = snap()
    assert "5. 3. 2020</dd>" in client.get(f"/p/{link.code}", headers={"Accept-Language": "sl"}).text
