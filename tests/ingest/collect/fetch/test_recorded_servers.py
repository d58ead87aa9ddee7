import gzip
import hashlib
import io
from dataclasses import replace
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.core.management import call_command

from ingest.archive.models import Capture
from ingest.collect.fetch.exchanges import Exchange, FetchRequest
from ingest.collect.fetch.recorded_servers import RecordedServer, recorded_server
from ingest.collect.fetch.warc_records import CHAIN_TYPE, ExchangeWriter
from ingest.pipeline.capture_parser import RENDERED_FROM
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from tests import warcs
from tests.ingest.collect.fetch.authorities import HOST, issue, presenting, trusted_root
from tests.ingest.collect.fetch.odd_answers import TEXT, answer
from tests.ingest.collect.fetch.servers import raw_server, reply
from tests.links import assert_valid_warc, content_of, snap  # noqa: F401

MIDDLE = issue("Middle", issue("Root"))
OWN, RENEWED = issue("x.si", MIDDLE), issue("x.si", MIDDLE)


def visit(url, own=OWN):
    chain = {"certificates": (own.der,), "fetched_issuers": (MIDDLE.der,)}
    return Exchange(FetchRequest(url), 200, "OK", [], url.encode(), address="2001:db8::7", **chain)


def known(own=OWN, middle=MIDDLE, address="2001:db8::7", fetched=1):
    return RecordedServer(address, hashlib.sha256(own.der).hexdigest(), (own.certificate, middle.certificate), fetched)


def servers():
    return {capture.url: recorded_server(capture) for capture in Capture.objects.all()}


@pytest.mark.parametrize("form", ["by record", "unpacked", "packed whole"])
def test_a_file_holds_a_hosts_chain_once_and_every_capture_finds_it(archive, tmp_path, form):
    writer = ExchangeWriter(stream := io.BytesIO())
    expected = {f"https://{host}/{number}": known() for number in range(10) for host in ("x.si", "y.x.si")}
    for url in expected:
        writer.exchange(visit(url))
    writer.exchange(visit("https://x.si/renewed", RENEWED))
    writer.exchange(replace(visit("http://x.si/plain"), certificates=(), fetched_issuers=()))
    expected |= {"https://x.si/renewed": known(RENEWED), "http://x.si/plain": RecordedServer("2001:db8::7")}
    plain = gzip.decompress(stream.getvalue())
    path = tmp_path / ("a.warc" if form == "unpacked" else "a.warc.gz")
    path.write_bytes({"by record": stream.getvalue(), "unpacked": plain, "packed whole": gzip.compress(plain)}[form])

    assert archive.ingest(path).errors == []
    assert servers() == expected
    assert plain.count(CHAIN_TYPE.encode()) == 3
    assert expected["https://x.si/0"].pem == OWN.pem + MIDDLE.pem
    if form == "by record":
        assert_valid_warc(path)


def test_a_revisit_has_the_server_of_its_own_visit(archive, tmp_path):
    first = visit("https://x.si/")
    later = replace(visit("https://x.si/", RENEWED), address="192.0.2.9", time=first.time + timedelta(days=90))
    with (path := tmp_path / "a.warc.gz").open("wb") as stream:
        writer = ExchangeWriter(stream)
        writer.exchange(first)
        writer.unchanged_exchange(later, warcs.sha1(first.body), first.time)
    archive.ingest(path)
    found = [recorded_server(capture) for capture in Capture.objects.order_by("time")]
    assert found == [known(), known(RENEWED, address="192.0.2.9")]


def test_a_rendered_form_has_the_server_of_its_response(archive, tmp_path):
    page = visit("https://x.si/")
    with (path := tmp_path / "a.warc.gz").open("wb") as stream:
        writer = ExchangeWriter(stream)
        source = {"WARC-Concurrent-To": writer.exchange(page), RENDERED_FROM: f"{page.time:%Y-%m-%dT%H:%M:%S.%fZ}"}
        writer.record("resource", page.request.url, page.time + timedelta(seconds=1), "text/html", b"<p>a", source)
    archive.ingest(path)
    assert recorded_server(Capture.objects.get(record_type="resource")) == known()


def test_other_crawlers_addresses_are_read_and_their_placeholders_are_not(archive):
    written = {"192.0.2.1": "192.0.2.1", "[2001:DB8:0::1]": "2001:db8::1", "0.0.0.0": "", "-": "", "<b>": "", None: ""}
    archive.add_records(
        *(warcs.response(f"https://x.si/{n}", "a", fields={"WARC-IP-Address": text}) for n, text in enumerate(written))
    )
    (arc := archive.folder / "old.arc").write_bytes(b"http://x.si/old 192.0.2.2 20010203040506 text/plain 1\na\n")
    archive.ingest(arc)
    expected = {f"https://x.si/{n}": RecordedServer(address) for n, address in enumerate(written.values())}
    assert servers() == expected | {"http://x.si/old": RecordedServer("192.0.2.2")}


def test_a_purge_takes_a_chain_only_with_the_capture_that_it_follows(archive, tmp_path):
    with (path := tmp_path / "a.warc.gz").open("wb") as stream:
        writer = ExchangeWriter(stream)
        for url in ("https://x.si/a", "https://y.x.si/a", "https://x.si/b", "https://y.x.si/b"):
            writer.exchange(visit(url))
    archive.ingest(path)
    order_purge(plan_purge(captures_named(["https://x.si/a"])), "Odredba", by="uprava")
    finish_purges()
    without_chain = replace(known(), certificates=(), fetched_issuers=0)
    assert servers() == {"https://x.si/b": without_chain, "https://y.x.si/a": known(), "https://y.x.si/b": known()}


@pytest.fixture
def careless_site(settings, monkeypatch, tmp_path):
    """A site that omits its intermediate and sends a malformed header line before `Content-Encoding`."""
    settings.HRAMBA_FETCH, settings.HRAMBA_FETCH_ALLOW = "on", [ip_network("127.0.0.1/32")]
    middle = issue("Middle", trusted_root(monkeypatch, tmp_path))
    with raw_server(reply(middle.der)) as store:
        own = issue(HOST, middle, issuer_at=[store.url])
        with raw_server(answer(b"Powered by bees\r\n"), tls=presenting(tmp_path, own)) as site:
            yield f"https://{HOST}:{site.port}/", known(own, middle, "127.0.0.1")


def test_a_snapshot_of_a_careless_site_shows_its_page_and_names_its_server(snap, careless_site, client):  # noqa: F811
    url, expected = careless_site
    capture = Capture.objects.get(id=snap(url).capture_id)
    assert (recorded_server(capture), capture.document.title) == (expected, "Roj")
    assert TEXT in content_of(client.get(f"/web/{capture.timestamp}id_/{url}", follow=True)).decode()


def test_a_harvest_names_the_server_of_each_capture(archive, careless_site, tmp_path):
    url, expected = careless_site
    (path := tmp_path / "domains.txt").write_text(url)
    for _harvest in range(2):
        call_command("harvest", path, "--delay=0", stdout=io.StringIO(), stderr=io.StringIO())
    captures = Capture.objects.filter(url=url).order_by("time")
    found = [(capture.record_type, recorded_server(capture)) for capture in captures]
    assert found == [("response", expected), ("revisit", expected)]
