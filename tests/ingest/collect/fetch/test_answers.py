import asyncio
import gzip
import io
import threading
import time
from contextlib import suppress
from ipaddress import ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.async_api import async_playwright
from warcio.archiveiterator import ArchiveIterator

from ingest.archive.models import Capture
from ingest.archive.payloads import open_payload
from ingest.collect.fetch import exchanges
from ingest.collect.fetch.answers import BadAnswer, BodyCut, read_body, read_head
from ingest.collect.fetch.browser import FLAGS, PROGRAMS, browse
from ingest.collect.fetch.client import MIB, fetch
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.collect.fetch.exchanges import FetchRequest, exchange
from ingest.collect.fetch.warc_records import ExchangeWriter
from ingest.exceptions import Refusal
from tests.ingest.collect.fetch import odd_answers
from tests.ingest.collect.fetch.odd_answers import ANSWERS, PAGE, PATHS, REFUSED, SHOWN, TEXT
from tests.ingest.collect.fetch.servers import raw_server, reply
from tests.needs import program

FRAMES_SHOWING = """text => [...document.querySelectorAll("iframe")]
    .filter(frame => frame.contentDocument?.body?.textContent.trim() === text).map(frame => frame.title)"""


@pytest.fixture(autouse=True)
def loopback(settings):
    settings.HRAMBA_FETCH, settings.HRAMBA_FETCH_ALLOW = "on", [ip_network("127.0.0.1/32")]


@pytest.fixture(scope="module")
def server():
    with raw_server(odd_answers.serve) as running:
        yield running


def ask(url, method="GET"):
    return exchange(FetchRequest(url, method), deadline=time.monotonic() + 60, max_bytes=MIB)


async def frames_shown(context, url):
    page = await context.new_page()
    await page.goto(url, wait_until="commit")
    # The page's own `load` never comes: Chromium leaves a frame with a cut body loading.
    with suppress(Exception):
        enough = f"text => ({FRAMES_SHOWING})(text).length >= {len(SHOWN)}"
        await page.wait_for_function(enough, arg=TEXT, polling=200, timeout=120_000)
    await page.wait_for_timeout(500)
    return await page.evaluate(FRAMES_SHOWING, TEXT)


def test_chromium_shows_the_answers_that_we_accept_and_no_others(server):
    async def shown():
        async with async_playwright() as playwright:
            flags = [*FLAGS, "--no-proxy-server"]
            browser = await playwright.chromium.launch(executable_path=program(*PROGRAMS), args=flags)
            return await frames_shown(await browser.new_context(), server.url)

    assert asyncio.run(shown()) == list(SHOWN)


def test_a_snapshots_browser_gets_the_same_pages_through_the_guard(server, settings):
    def respond(request):
        if not request.url.startswith(f"{server.url}/"):
            raise Refusal("Not this test's server.")
        return exchange(request, deadline=time.monotonic() + 60, max_bytes=MIB)

    settings.HRAMBA_CHROMIUM = program(*PROGRAMS)
    assert set(browse(lambda context: frames_shown(context, server.url), respond, seconds=180)) >= set(SHOWN)


def test_what_chromium_shows_is_fetched_stored_replayed_and_found(server, archive, tmp_path):
    results = {name: fetch(server.url + PATHS[name]) for name in SHOWN}
    assert [name for name, result in results.items() if not result.body.startswith(PAGE)] == []
    statuses = {name: result.status for name, result in results.items() if result.status != 200}
    assert statuses == {"404": 404, "404.1": 404, "999": 999}
    with (path := tmp_path / "odd.warc.gz").open("wb") as stream:
        writer = ExchangeWriter(stream)
        names = {writer.exchange(result.answer): name for name, result in results.items()}
    assert archive.ingest([path]).errors == []

    assert Capture.objects.count() == len(SHOWN)
    for capture in Capture.objects.select_related("document", "volume__file"):
        name = names[capture.record_id]
        assert open_payload(capture).read(MIB).startswith(PAGE), name
        assert (capture.media_type, capture.truncated) == ("" if name == "no type" else "text/html", ""), name
        assert name in statuses or capture.document.title == "Roj", name
    pages = {result.url for result in results.values() if result.status == 200}
    assert archive.search("čebela").total == len(pages)
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream, check_digests="raise"):
            if record.rec_type == "response":
                length = record.http_headers.get_header("Content-Length")
                assert length in (None, str(len(record.raw_stream.read()))), "other tools would cut the body"


@pytest.mark.parametrize("name", REFUSED)
def test_what_chromium_refuses_fails_with_a_message(server, name):
    with pytest.raises(FetchFailed, match=r"127\.0\.0\.1 \w") as failure:
        fetch(server.url + PATHS[name])
    assert failure.value.cause is FailureCause.BAD_ANSWER


def test_header_bytes_are_stored_as_they_came(server):
    for name, line in (("UTF-8 value", "Čebela à …".encode()), ("windows-1250 value", "Žužek … č".encode("cp1250"))):
        ExchangeWriter(stream := io.BytesIO()).exchange(ask(server.url + PATHS[name]))
        assert b"\r\nX-Name: %b\r\n" % line in gzip.decompress(stream.getvalue())


@pytest.mark.parametrize(
    ("method", "sent", "body", "truncated"),
    [
        ("HEAD", reply(b"12345")[:-5], b"", ""),
        ("GET", reply(b"12345", "304 Not Modified")[:-5], b"", ""),
        ("GET", b"HTTP/1.1 204 No Content\r\n\r\n", b"", ""),
        ("GET", reply(b"12345"), b"12345", ""),
        ("GET", odd_answers.chunked(b"2\r\nab\r\n0\r\n"), b"ab", ""),
        ("GET", b"HTTP/1.1 302 Found\r\nLocation: /a\r\n\r\nMoved", b"Moved", "time"),
    ],
)
def test_a_server_that_stays_on_the_line_is_not_waited_for(monkeypatch, method, sent, body, truncated):
    monkeypatch.setattr(exchanges, "SECONDS_FOR_A_REDIRECTS_BODY", 0.2)
    answered, gave_up = threading.Event(), []

    def stay(head):
        yield sent
        if not answered.wait(30):
            gave_up.append(True)

    with raw_server(stay) as lingering:
        answer = ask(lingering.url, method)
        answered.set()
    assert (answer.body, answer.truncated, gave_up) == (body, truncated, [])


@pytest.mark.parametrize("cut", [1, 8, 30])
def test_a_body_that_is_really_cut_is_never_called_whole(cut):
    plain = reply(PAGE + b"</html>", Content_Type="text/html")
    for sent in (plain, odd_answers.answer()):
        with raw_server(sent[:-cut]) as cutting:
            assert ask(cutting.url).truncated == "disconnect"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([sent for sent in ANSWERS.values() if len(sent) < 1000]),
    st.integers(0, 200),
    st.integers(0, 5),
    st.binary(max_size=4) | st.sampled_from([b"\r", b"\n", b" ", b":", b",", b'"', b"9" * 5000]),
)
def test_no_damage_to_an_answer_crashes_the_reader_or_splits_a_header(sent, at, dropped, inserted):
    stream = io.BufferedReader(io.BytesIO(damaged := sent[:at] + inserted + sent[at + dropped :]))
    with suppress(BadAnswer, BodyCut):
        head = read_head(stream)
        assert 200 <= head.status <= 999
        assert not set("\r\n\0") & set("".join([head.reason, *map("".join, head.headers)]))
        assert sum(map(len, read_body(stream, head))) < len(damaged)
