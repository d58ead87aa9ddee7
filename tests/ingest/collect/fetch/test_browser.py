import socket

import pytest

from ingest.collect.fetch.browser import PROGRAMS, BrowserFailed, browse
from ingest.collect.fetch.exceptions import FetchFailed
from ingest.collect.fetch.exchanges import Exchange
from ingest.exceptions import Refusal
from tests.ingest.collect.fetch.servers import raw_server, reply
from tests.needs import program

EVERY_WAY_OUT = """async ([url, stun]) => {
    const peer = new RTCPeerConnection({iceServers: [{urls: stun}]});
    peer.createDataChannel("");
    await peer.setLocalDescription();
    await Promise.allSettled([
        fetch(url + "/fetch"),
        new Promise(done => new WebSocket(url.replace("http", "ws")).onclose = done),
        new Promise(done => new Worker(URL.createObjectURL(new Blob(
            [`fetch("${url}/worker").catch(() => postMessage(0))`]))).onmessage = done),
        new Promise(done => setTimeout(done, 500)),
    ]);
}"""


def test_the_browser_reaches_nothing_but_the_function_that_answers_it():
    program(*PROGRAMS)
    asked = []

    def answer(request):
        asked.append(request.url)
        if "page.localhost" not in request.url:
            raise Refusal("no")
        return Exchange(request, 200, "OK", [("Content-Type", "text/html")], b"<title>Notri</title>")

    async def work(context):
        page = await context.new_page()
        await page.goto("https://page.localhost/")
        await page.evaluate(EVERY_WAY_OUT, [server.url, f"stun:127.0.0.1:{udp.getsockname()[1]}"])
        return await page.title()

    with raw_server(reply()) as server, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        assert browse(work, answer, seconds=60) == "Notri"
        with pytest.raises(BlockingIOError):
            udp.recv(100, socket.MSG_DONTWAIT)
    assert server.connections == 0
    assert {url for url in asked if "page.localhost" not in url} == {f"{server.url}/fetch", f"{server.url}/worker"}


def test_a_script_that_never_ends_is_stopped():
    program(*PROGRAMS)

    async def work(context):
        await (await context.new_page()).evaluate("for (;;);")

    with pytest.raises(FetchFailed, match="2 seconds"):
        browse(work, lambda request: None, seconds=2)


def test_a_missing_browser_is_named(settings):
    settings.HRAMBA_CHROMIUM = "off"
    with pytest.raises(BrowserFailed, match="not installed"):
        browse(None, None, seconds=1)
