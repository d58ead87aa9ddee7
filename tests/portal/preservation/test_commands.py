import json
import zipfile
from io import BytesIO, StringIO

import pypdfium2
import pytest
from django.core.management import call_command
from warcio.archiveiterator import ArchiveIterator

from ingest.access.rules import add_rule
from ingest.archive.models import ArchiveFile, Capture
from ingest.archive.storage import path_of
from ingest.preservation.pdf_copies import copy_of
from perma.links.capture_links import cite_capture
from tests import needs, warcs

URL = "https://x.si/"
ODT = "application/vnd.oasis.opendocument.text"


def run(*arguments, status=0):
    output, ended = StringIO(), 0
    try:
        call_command(*arguments, "--json", stdout=output)
    except SystemExit as end:
        ended = end.code
    assert ended == status
    return json.loads(output.getvalue())


@pytest.fixture
def link(archive):
    records = (warcs.response(URL, "<img src=a.png>"), warcs.response(f"{URL}a.png", "slika", type="image/png"))
    archive.ingest(warcs.write(archive.folder / "crawl.warc", *records))
    return cite_capture(Capture.objects.get(url=URL))


def test_verify_names_the_flipped_byte_and_the_links_that_it_touches(link):
    assert run("verify") == {"checked": 1, "records": 2, "damaged": [], "links": [], "doubts": []}
    (path := path_of(ArchiveFile.objects.get())).chmod(0o644)
    path.write_bytes(path.read_bytes().replace(b"slika", b"sliko"))
    found = run("verify", "crawl.warc", status=1)
    [damage] = found["damaged"]
    assert (damage["file"], damage["offset"]) == ("crawl.warc", Capture.objects.get(media_type="image/png").offset)
    assert "a.png" in damage["message"] and found["links"] == [link.address]


def test_purge_only_lists_until_it_is_told_yes(link, client):
    told = run("purge", URL)
    assert (told["purged"], told["links"], Capture.objects.count()) == (False, [link.address], 2)
    assert run("purge", URL, "--reason", "Odredba", "--yes")["replaced"][0]["file"] == "crawl.warc"
    response = client.get(f"/p/{link.code}")
    assert response.status_code == 410 and "Odredba" in response.text


def text_of(pdf):
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf))


@pytest.mark.django_db(transaction=True)
def test_a_page_gets_a_pdf_copy_from_the_archive_alone(archive, site, client):
    needs.program("chromium", "chromium-browser", "google-chrome")
    live = site.add("/live.css", "")
    styles = "".join(f"<link rel=stylesheet href={url}>" for url in ("open.css", "closed.css", live))
    page = archive.add(URL, f"{styles}<p>Čebele".encode("cp1250"), type="text/html; charset=windows-1250")
    archive.add(f"{URL}open.css", "p::after{content:' letijo'}", type="text/css")
    archive.add(f"{URL}closed.css", "p::before{content:'tajno'}", type="text/css")
    add_rule("url", f"{URL}closed.css", "hide")
    assert run("convert", URL)["tool"].startswith("Chromium ")

    assert text_of(client.get(f"/captures/{page.id}/pdf").getvalue()) == "Čebele letijo"
    assert not site.requests
    with path_of(copy_of(page).volume.file).open("rb") as stream:
        [headers] = [record.rec_headers for record in ArchiveIterator(stream) if record.rec_type == "conversion"]
    assert headers["WARC-Refers-To"] == page.record_id and headers["Hramba-Converter"].startswith("Chromium ")
    run("convert", page.id)
    assert (ArchiveFile.objects.count(), Capture.objects.count()) == (4, 3)


def odt(body):
    spaces = {"office": "office", "text": "text", "draw": "drawing", "manifest": "manifest"}
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{urn}:1.0"' for name, urn in spaces.items())
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{path}" manifest:media-type="{type}"/>'
        for path, type in {"/": ODT, "content.xml": "text/xml"}.items()
    )
    with zipfile.ZipFile(document := BytesIO(), "w") as package:
        package.writestr("mimetype", ODT)
        package.writestr("META-INF/manifest.xml", f"<manifest:manifest {names}>{entries}</manifest:manifest>")
        package.writestr(
            "content.xml",
            f'<office:document-content {names} xmlns:xlink="http://www.w3.org/1999/xlink">'
            f"<office:body><office:text>{body}</office:text></office:body></office:document-content>",
        )
    return document.getvalue()


def test_an_office_document_gets_a_pdf_copy_without_what_it_links_to(archive, site, tmp_path):
    needs.program("soffice", "libreoffice")
    (local := tmp_path / "local.txt").write_text("tajno")
    picture = f'<draw:frame><draw:image xlink:href="{site.url("/a.png")}"/></draw:frame>'
    section = (
        f'<text:section text:name="a"><text:section-source xlink:href="{local.as_uri()}"/><text:p/></text:section>'
    )
    capture = archive.add(f"{URL}a.odt", odt(f"<text:p>Žetev{picture}</text:p>{section}"), type=ODT)
    assert run("convert", capture.id)["tool"].startswith("LibreOffice ")
    text = text_of(copy_of(capture).read())
    assert "Žetev" in text and "tajno" not in text and not site.requests


def test_other_files_get_no_pdf_copy(link):
    assert "Only web pages" in run("convert", f"{URL}a.png", status=1)["error"]
