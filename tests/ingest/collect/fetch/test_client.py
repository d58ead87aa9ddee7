import gzip
import socket
import time
from ipaddress import ip_network

import pytest

from ingest.collect.fetch.client import fetch
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.exceptions import Refusal
from tests.ingest.collect.fetch.servers import raw_server, reply


@pytest.fixture(autouse=True)
def names(settings, monkeypatch):
    """Our own name server, which gives each listed answer once. No question reaches the real one."""
    settings.HRAMBA_FETCH, settings.HRAMBA_FETCH_ALLOW = "on", [ip_network("127.0.0.1/32")]
    known, real = {}, socket.getaddrinfo

    def look_up(host, port, *args, **kwargs):
        if not host.startswith("127."):
            if not known.get(host):
                raise socket.gaierror
            host = known[host].pop(0)
        return real(host, port, socket.AF_INET, socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


def cause_of(url, **options):
    with pytest.raises(FetchFailed) as failure:
        fetch(url, **options)
    return failure.value.cause


def drip(start):
    yield start
    for _ in range(200):
        time.sleep(0.05)
        yield b"x"


def test_a_body_is_decoded_and_also_kept_as_it_came():
    packed = gzip.compress("čebela".encode())
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n"
    with raw_server(head + b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)) as server:
        fetched = fetch(f" 127.0.0.1:{server.port}/čaj ")
    assert (fetched.body.decode(), fetched.answer.body) == ("čebela", packed)
    assert fetched.answer.headers == [("Content-Encoding", "gzip")]
    assert server.requests[0].startswith("GET /%C4%8Daj ")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "0x7f000001", "2130706433", "[::ffff:127.0.0.1]"])
def test_by_default_no_spelling_reaches_a_private_server(settings, host):
    settings.HRAMBA_FETCH_ALLOW = []
    with raw_server(reply()) as server:
        assert cause_of(f"http://{host}:{server.port}/") is FailureCause.NOT_PUBLIC
    assert server.connections == 0


def test_with_fetching_off_nothing_is_looked_up_or_sent(settings, names):
    settings.HRAMBA_FETCH = "off"
    names["site.test"] = ["127.0.0.1"]
    with raw_server(reply()) as server:
        assert cause_of(server.url) is cause_of(f"http://site.test:{server.port}/") is FailureCause.SWITCHED_OFF
        settings.HRAMBA_FETCH_PROXY = server.url
        assert cause_of("http://site.test/") is FailureCause.SWITCHED_OFF
    assert (server.connections, names["site.test"]) == (0, ["127.0.0.1"])


def test_a_redirect_is_guarded_too():
    with (
        raw_server(reply(), "127.0.0.2") as closed,
        raw_server(reply(status="302 Found", Location=closed.url)) as open_,
    ):
        assert cause_of(open_.url) is FailureCause.NOT_PUBLIC
    assert closed.connections == 0


def test_a_redirect_to_another_scheme_is_refused():
    with (
        raw_server(reply(status="302 Found", Location="file:///nothing")) as server,
        pytest.raises(Refusal, match="http"),
    ):
        fetch(server.url)


def test_the_address_that_was_checked_is_the_one_connected_to(names):
    names["site.test"] = ["127.0.0.1", "127.0.0.2"]
    with raw_server(reply(b"first")) as server:
        assert fetch(f"http://site.test:{server.port}/").body == b"first"
    assert names["site.test"] == ["127.0.0.2"]


def test_a_site_that_sets_a_cookie_and_redirects_to_itself_is_fetched():
    def answer(head):
        return reply(b"in") if "Cookie: a=1" in head else reply(status="302 Found", Location="/", Set_Cookie="a=1")

    with raw_server(answer) as server:
        assert [exchange.status for exchange in fetch(server.url).exchanges] == [302, 200]


def test_a_redirect_in_utf8_is_followed_unless_declined():
    with raw_server(lambda head: reply() if "%C4%8D" in head else reply(status="301 Moved", Location="/č")) as server:
        assert fetch(server.url).url == f"{server.url}/%C4%8D"
        assert fetch(server.url, follow=lambda url: False).status == 301


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply(status="302 Found", Location="/"), FailureCause.REDIRECTS),
        (reply(b"x" * 2000), FailureCause.TOO_LARGE),
        (reply(gzip.compress(b"x" * 500_000), Content_Encoding="gzip"), FailureCause.TOO_LARGE),
        (reply(b"x" * 100)[:-50], FailureCause.BAD_ANSWER),
        (b"220 mail\r\n", FailureCause.BAD_ANSWER),
        (lambda head: drip(b"HTTP/1.1 200 OK\r\nX: "), FailureCause.TIMEOUT),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n" * 10_000 + reply(), FailureCause.BAD_ANSWER),
        (lambda head: drip(b"HTTP/1.1 200 OK\r\n\r\n"), FailureCause.TIMEOUT),
    ],
    ids=["loop", "large", "inflating", "cut", "not http", "slow head", "endless hints", "slow body"],
)
def test_a_failure_names_its_cause(answer, cause):
    with raw_server(answer) as server:
        assert cause_of(server.url, max_bytes=1000, seconds=0.6 if cause is FailureCause.TIMEOUT else 20) is cause


def test_a_missing_name_and_a_closed_port_are_told_apart():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert cause_of(f"http://127.0.0.1:{deaf.getsockname()[1]}/") is FailureCause.NO_CONNECTION
    assert cause_of("http://nowhere.test/") is FailureCause.NAME_NOT_FOUND


def test_a_large_body_can_be_cut_instead():
    with raw_server(reply(b"x" * 2000)) as server:
        fetched = fetch(server.url, max_bytes=1000, cut=True)
    assert (len(fetched.body), fetched.answer.truncated) == (1000, "length")


def test_an_outbound_proxy_is_asked_but_not_for_a_private_address(settings):
    def answer(head):
        return reply(status="403 No") if head.startswith("CONNECT") else reply(b"by proxy")

    with raw_server(answer) as proxy, raw_server(reply(), "127.0.0.2") as closed:
        settings.HRAMBA_FETCH_PROXY = f"http://ana:skrito@127.0.0.1:{proxy.port}"
        assert fetch("http://site.test/a").body == b"by proxy"
        assert cause_of("https://site.test/") is FailureCause.OUTAGE
        assert cause_of(closed.url) is FailureCause.NOT_PUBLIC
    assert [head.split(" HTTP")[0] for head in proxy.requests] == ["GET http://site.test/a", "CONNECT site.test:443"]
    assert all("Proxy-Authorization: Basic YW5hOnNrcml0bw==" in head for head in proxy.requests)


def test_a_proxy_in_the_environment_is_not_used(monkeypatch):
    with raw_server(reply(b"by proxy")) as proxy, raw_server(reply(b"direct")) as server:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert (fetch(server.url).body, proxy.connections) == (b"direct", 0)


@pytest.mark.parametrize("proxy", ["http://:3128", "socks5://proxy.test:1080", "http://proxy.test:x"])
def test_a_wrong_proxy_setting_is_named(settings, proxy):
    settings.HRAMBA_FETCH_PROXY = proxy
    with pytest.raises(FetchFailed, match="HRAMBA_FETCH_PROXY"):
        fetch("http://site.test/")
