import base64
import hashlib
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pypdfium2
import pytest
import trustme
import typst
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from perma.evidence.certificate import NOT_IN_FONTS
from perma.evidence.keys import published_keys
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.snapshots import dead_addresses
from perma.snapshots.capture import take_snapshot
from perma.timestamps.proofs import proof_of
from perma.timestamps.stamping import stamp_due
from tests import needs, warcs
from tests.ingest.collect.fetch.servers import raw_server, reply, tls_for, trust
from tests.links import ARTICLE
from tests.packages import (
    DIGEST,
    MANIFEST,
    STYLE,
    URL,
    WARC,
    crawled_link,
    files_of,
    flipped,
    forged,
    package_of,
    zipped,
)
from tests.timestamp_authority import authority  # noqa: F401

# ruff: noqa: F811

PROGRAMS = ("sh", "openssl", "unzip", "funzip", "cat", "cut", "fold", "head", "od", "tail", "tee", "tr", "wc")


def certificate_of(client, link, **query):
    """Give the text of the certificate, which must be one page with nothing outside its margins."""
    response = client.get(f"/p/{link.code}/certificate.pdf", query)
    assert (response.status_code, response["Content-Type"]) == (200, "application/pdf")
    [page] = pypdfium2.PdfDocument(response.content)
    text = page.get_textpage()
    boxes = [text.get_rect(number) for number in range(text.count_rects())]
    assert all(30 < left < right < 565 and 30 < bottom < top < 812 for left, bottom, right, top in boxes)
    return text.get_text_range().replace("\r\n", "\n")


def words(text):
    return " ".join(text.split())


@pytest.fixture
def follow(tmp_path):
    """`follow(certificate, package)` does as the certificate says, with no other program, and gives the verdict."""
    (programs := tmp_path / "bin").mkdir()
    for name in PROGRAMS:
        (programs / name).symlink_to(needs.program(name))

    def run(certificate, package):
        shutil.rmtree(folder := tmp_path / "empty", ignore_errors=True)
        folder.mkdir()
        (folder / f"{re.search(r'/p/([A-Z0-9-]{9})', certificate)[1]}.wacz").write_bytes(package)
        commands = re.search(r"^sh <<'END'$.*^END$", certificate, re.DOTALL | re.MULTILINE)[0]
        done = subprocess.run(
            ["sh"], input=commands.encode(), cwd=folder, env={"PATH": str(programs)}, capture_output=True
        )
        last = done.stdout.decode(errors="replace").split()[-1]
        assert (done.returncode == 0) == (last in ("INTACT", "NESPREMENJEN")), done.stderr
        return last

    return run


def test_a_package_verifies_with_openssl_alone_by_the_certificates_instructions(authority, snap, site, client, follow):
    link, twin = snap(), snap()
    text, package = certificate_of(client, link), package_of(client, link)
    assert "openssl ts -verify" in text and follow(text, package) == "INTACT"
    files = files_of(package)
    changed = [zipped(files | {name: flipped(content, len(content) // 3)}) for name, content in files.items()]
    changed += [zipped(files | {DIGEST: files[DIGEST].replace(*swap)}) for swap in ((b"Hr", b"hr"), (b'"20', b'"19'))]
    changed += [zipped(files, (name, b"more")) for name in ("archive/more.warc", WARC, MANIFEST)]
    changed += [zipped({name: files[name] for name in files if name != "pages/pages.jsonl"}, ("other", b""))]
    changed += [forged(files, "pages/pages.jsonl", b"{}")[0], package_of(client, twin), b""]
    assert [follow(text, other) for other in changed] == ["FAILED"] * len(changed)


def test_a_snapshots_certificate_gives_the_facts_without_the_authors_words(snap, site, client, reader):
    link = snap(
        site.add("/a", ARTICLE.replace("Lutke v mestu", "Čebele, žabe in #šoje *$x$* \\u{41}")), title="Moj naslov"
    )
    text, files = words(certificate_of(client, link)), files_of(package_of(client, link))
    signature = json.loads(files[DIGEST])["signedData"]["signature"]
    facts = [link.address, link.url, f"{link.captured_at:%Y, %H:%M:%S} UTC", "127.0.0.1, at the IP address 127.0.0.1"]
    facts += [link.sha256, published_keys()[0].fingerprint, f"{signature[:64]} {signature[64:]}", "Hramba fetched"]
    facts += ["Čebele, žabe in #šoje *$x$* \\u{41}", "Time stamp None.", "Screenshot This capture has none."]
    assert [fact for fact in facts if fact not in text] == [] and "Moj naslov" not in text


def test_a_browsers_snapshot_over_tls_has_its_screenshot_and_its_servers_certificate(
    snap, client, settings, monkeypatch, tmp_path, follow
):
    settings.HRAMBA_CHROMIUM = needs.program("chromium", "chromium-browser", "google-chrome")
    trust(issuer := trustme.CA(organization_name="Overitelj"), monkeypatch, tmp_path)
    answer = reply(ARTICLE.encode(), Content_Type="text/html; charset=utf-8")
    with raw_server(answer, tls=tls_for(issuer, "127.0.0.1")) as server:
        link = snap(server.url)
    text, package = certificate_of(client, link), package_of(client, link)
    leaf = files_of(package)["evidence/server-certificates.pem"].decode().partition("-----END")[0]
    fingerprint = hashlib.sha256(base64.b64decode(leaf.partition("CERTIFICATE-----")[2])).hexdigest()
    assert fingerprint in text and "Overitelj" in text and follow(text, package) == "INTACT"
    [page] = pypdfium2.PdfDocument(client.get(f"/p/{link.code}/certificate.pdf").content)
    assert [image.get_px_size()[0] for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])] == [1280]


def test_the_stamp_of_a_page_that_scripts_built_covers_its_words_and_its_route(
    authority, snap, site, client, follow, monkeypatch
):
    shown = "<title>Sodba</title><p>Tožba je utemeljena."

    def take(url, report):
        return replace(take_snapshot(url, report), route="/sodba/7", rendered=shown)

    monkeypatch.setattr(dead_addresses, "take_snapshot", take)
    link = snap(site.add("/app", "<title>Sodbe</title><main></main>") + "#/sodba/7")
    text, package = certificate_of(client, link), package_of(client, link)
    digest, stamped = hashlib.sha256(shown.encode()).hexdigest(), files_of(package)["timestamp/statement.txt"].decode()
    assert f"url: {link.url}\n" in stamped and f"rendered: {digest}\n" in stamped
    assert f"had run: {digest}" in words(text) and follow(text, package) == "INTACT"
    assert follow(text.replace(digest, digest[::-1], 2), package) == "FAILED"
    sent = {"file": SimpleUploadedFile("a.wacz", package)}
    assert client.post("/evidence", sent, headers={"Accept": "application/json"}).json()["timestamp"]
    Capture.objects.filter(id=link.rendered_id).delete()
    assert proof_of(link) is None


def test_a_crawls_certificate_claims_no_more_than_the_archive_knows(archive, client, follow, request):
    link = crawled_link(archive)
    early = certificate_of(client, link)
    assert "this certificate does not attest them" in words(early) and "fetched" not in early
    assert "example.si, at the IP address 192.0.2.7" in early and "2 January 2020, 03:04:05 UTC" in early
    request.getfixturevalue("authority")
    stamp_due()
    add_rule("url", STYLE, "hide")
    late, package = certificate_of(client, link), package_of(client, link)
    assert "does not attest when the capture was made" in words(late) and proof_of(link).fingerprint in late
    assert follow(early, package) == follow(late, package) == "INTACT"


def test_the_language_is_the_readers_or_the_one_asked_for(archive, client, follow):
    link = crawled_link(archive)
    text = certificate_of(client, link, lang="sl")
    assert "Potrdilo o spletnem zajemu" in text and "2. januar 2020" in text and "ključa" in text
    assert follow(text, package_of(client, link)) == "NESPREMENJEN"
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "sl"
    assert "Potrdilo" in certificate_of(client, link) and "Certificate" in certificate_of(client, link, lang="en")
    assert client.get(f"/p/{link.code}/certificate.pdf?lang=xx").status_code == 400


@pytest.mark.parametrize("title", ["W" * 5000, "Вести 東京 ελληνικά 🙂 c\u030cas " * 50])
def test_the_longest_texts_fit_the_page(archive, client, settings, authority, follow, title):
    settings.HRAMBA_NAME = "Narodna in univerzitetna knjižnica 図書館 " * 10
    settings.HRAMBA_BASE_URL = f"https://{'spletni-arhiv.' * 5}example"
    link = cite_capture(
        archive.add(f"https://{'w' * 60}.si/{'č' * 600}", f"<title>{title}</title><p>Besedilo<!--{'x' * 2_000_000}-->")
    )
    stamp_due()
    text = certificate_of(client, link, lang="sl")
    assert "%C4%8D" in text and ("WWW" in text or "Вести […] ελληνικά […] čas" in text)
    assert follow(text, package_of(client, link)) == "NESPREMENJEN"


def test_an_empty_payload_and_one_that_is_not_from_the_web_verify_too(archive, client, follow):

    archive.add_records(warcs.resource("ftp://example.si/a.txt", "Beri", type="text/plain"), warcs.response(URL, ""))
    for link in map(cite_capture, Capture.objects.all()):
        assert follow(certificate_of(client, link), package_of(client, link)) == "INTACT"


def test_every_character_that_is_let_through_has_a_glyph():
    text = " ".join(NOT_IN_FONTS.sub("", "".join(map(chr, range(sys.maxunicode + 1)))))
    source = b'#set text(font: ("Libertinus Serif", "DejaVu Sans Mono"))\n#sys.inputs.text'
    assert typst.compile(source, sys_inputs={"text": text}, ignore_system_fonts=True, pdf_standards="a-2u")


def test_a_certificate_is_as_closed_as_its_link(snap, client, reader):
    private, withdrawn, restricted = snap(private=True), actions.withdraw(snap(), "Sklep", legal=False), snap()
    address = "/p/{0.code}/certificate.pdf".format
    assert [client.get(address(link)).status_code for link in (private, withdrawn, restricted)] == [403, 410, 200]
    client.force_login(reader)
    assert client.get(address(private)).status_code == 200
    add_rule("url", restricted.url, "record_only")
    assert client.get(address(restricted)).status_code == 403
