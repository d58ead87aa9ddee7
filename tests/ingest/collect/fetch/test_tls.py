import select
import socket
import socketserver
import threading
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_network

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from ingest.collect.fetch import issuers
from ingest.collect.fetch.client import fetch
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from tests.ingest.collect.fetch.authorities import HOST, issue, presenting, trusted_root
from tests.ingest.collect.fetch.servers import raw_server, reply


@pytest.fixture
def root(settings, monkeypatch, tmp_path):
    settings.HRAMBA_FETCH, settings.HRAMBA_FETCH_ALLOW = "on", [ip_network("127.0.0.1/32")]
    return trusted_root(monkeypatch, tmp_path)


@pytest.fixture
def store():
    """An authority's web server. `store.at(path, answer)` puts an answer there, and gives its URL."""
    answers = {}
    with raw_server(lambda head: answers.get(head.split()[1], reply(status="404 No"))) as server:
        server.at = lambda path, answer: answers.update({path: answer}) or server.url + path
        yield server


@pytest.fixture
def serve(tmp_path):
    def start(*chain):
        context = presenting(tmp_path, *chain)
        server = servers.enter_context(raw_server(reply(b"safe"), tls=context))
        server.url, server.context = f"https://{HOST}:{server.port}/", context
        return server

    with ExitStack() as servers:
        yield start


def refusal_of(server):
    with pytest.raises(FetchFailed) as failure:
        fetch(server.url)
    assert (failure.value.cause, any(server.requests)) == (FailureCause.CERTIFICATE, False)
    return str(failure.value)


def test_a_whole_chain_is_kept_as_sent_and_nothing_is_fetched(root, store, serve):
    middle = issue("Middle", root)
    own = issue(HOST, middle, issuer_at=[store.at("/m", reply(middle.der))])
    answer = fetch(serve(own, middle).url).answer
    assert (answer.certificates, answer.fetched_issuers, answer.address) == ((own.der, middle.der), (), "127.0.0.1")
    assert store.connections == 0


@pytest.mark.parametrize("form", ["DER", "PEM", "PKCS #7", "redirect", "second address"])
def test_an_omitted_intermediate_is_fetched_once(root, store, serve, form):
    middle = issue("Middle", root)
    bundle = pkcs7.serialize_certificates([root.certificate, middle.certificate], Encoding.DER)
    url = store.at("/m", reply({"PEM": middle.pem, "PKCS #7": bundle}.get(form, middle.der)))
    urls = {
        "redirect": [store.at("/moved", reply(status="301 Moved", Location=url))],
        "second address": ["ldap:///cn=Middle", f"{store.url}/gone", url],
    }
    server = serve(own := issue(HOST, middle, issuer_at=urls.get(form, [url])))
    first = fetch(server.url)
    assert (first.body, first.answer.certificates, first.answer.fetched_issuers) == (b"safe", (own.der,), (middle.der,))
    before = (store.connections, server.connections + 1)
    assert fetch(server.url).answer.fetched_issuers == (middle.der,)
    assert (store.connections, server.connections) == before


def test_two_omitted_intermediates_or_the_upper_one_are_fetched(root, store, serve):
    upper = issue("Upper", root)
    lower = issue("Lower", upper, issuer_at=[store.at("/u", reply(upper.der))])
    own = issue(HOST, lower, issuer_at=[store.at("/l", reply(lower.der))])
    assert fetch(serve(own).url).answer.fetched_issuers == (lower.der, upper.der)
    assert fetch(serve(own, issue("Stray", root), lower).url).answer.fetched_issuers == (upper.der,)


def test_a_server_that_changes_its_chain_is_judged_anew(root, store, serve, tmp_path):
    old, new = issue("Middle", root), issue("Middle", root)
    server = serve(own := issue(HOST, old, issuer_at=[store.at("/old", reply(old.der))]))
    assert fetch(server.url).answer.fetched_issuers == (old.der,)
    for chain, fetched in (
        ([own, old], ()),
        ([issue(HOST, new, issuer_at=[store.at("/new", reply(new.der))])], (new.der,)),
    ):
        presenting(tmp_path, *chain)
        server.context.load_cert_chain(tmp_path / "server.pem")
        assert fetch(server.url).answer.fetched_issuers == fetched


@pytest.mark.parametrize("omitted", [False, True])
@pytest.mark.parametrize(
    ("own", "middle", "words"),
    [
        ({"name": "other.localhost"}, {}, "Hostname mismatch"),
        ({"days": -1}, {}, "expired"),
        ({}, {"days": -1}, "expired"),
        ({}, {"authority": False}, "invalid CA"),
    ],
)
def test_a_fetched_issuer_excuses_no_other_fault(root, store, serve, own, middle, words, omitted):
    middle = issue("Middle", root, **middle)
    own = issue(**{"name": HOST, **own}, by=middle, issuer_at=[store.at("/m", reply(middle.der))])
    assert words in refusal_of(serve(own) if omitted else serve(own, middle))


def test_a_chain_must_end_in_a_root_of_this_machine(root, store, serve):
    assert "self-signed" in refusal_of(serve(issue(HOST)))
    # The last one is a root to OpenSSL, which compares names without case.
    for stranger in (issue("Stranger"), issue("Root"), issue("Stranger", issuer_name="STRANGER")):
        at = [store.at("/s", reply(stranger.der))]
        refusal_of(serve(issue(HOST, stranger, issuer_at=at)))
        middle = issue("Middle", stranger, issuer_at=at)
        refusal_of(serve(issue(HOST, middle, issuer_at=[store.at("/m", reply(middle.der))])))


def test_a_real_intermediate_that_did_not_sign_the_certificate_is_of_no_use(root, store, serve):
    real, namesake = issue("Middle", root), issue("Middle")
    refusal_of(serve(issue(HOST, namesake, issuer_at=[store.at("/m", reply(real.der))])))


def test_the_issuer_is_fetched_through_the_guard_and_within_limits(root, store, serve):
    middle = issue("Middle", root)
    with raw_server(reply(middle.der), "127.0.0.2") as closed:
        secure = serve(issue(HOST, root))
        for urls in (
            [],
            [closed.url],
            [store.at("/away", reply(status="302 Found", Location=closed.url))],
            [secure.url, store.at("/secure", reply(status="302 Found", Location=secure.url))],
            [store.at("/loop", reply(status="302 Found", Location="/loop"))],
            [store.at("/junk", reply(b"<html>"))],
            [store.at("/large", reply(middle.pem + b"\n" * 70_000))],
            ["http://["],
        ):
            assert "issuer certificate" in refusal_of(serve(issue(HOST, middle, issuer_at=urls)))
    assert (closed.connections, secure.connections) == (0, 0)
    before = store.connections
    refusal_of(serve(issue(HOST, middle, issuer_at=[f"{store.url}/{number}" for number in range(20)])))
    assert store.connections - before == issuers.MAX_DOWNLOADS


@contextmanager
def outbound_proxy(tunnel_port, plain_answer):
    """A proxy whose every tunnel leads to one port of ours, and that answers plain requests itself."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            server.asked.append(line := self.request.recv(65536).decode().split(" HTTP")[0])
            if not line.startswith("CONNECT"):
                return self.request.sendall(plain_answer)
            with suppress(OSError), socket.create_connection(("127.0.0.1", tunnel_port)) as far:
                self.request.sendall(b"HTTP/1.0 200 Connection established\r\n\r\n")
                other = {self.request: far, far: self.request}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)
            return None

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.asked = True, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_behind_an_outbound_proxy_the_certificate_is_known_but_not_the_address(root, store, serve, settings):
    middle = issue("Middle", root)
    server = serve(own := issue(HOST, middle, issuer_at=[f"{store.url}/m"]))
    with outbound_proxy(server.port, reply(middle.der)) as proxy:
        settings.HRAMBA_FETCH_PROXY = f"127.0.0.1:{proxy.server_address[1]}"
        answer = fetch(server.url).answer
        assert fetch(store.url).answer.address == ""
    assert (answer.address, answer.certificates, answer.fetched_issuers) == ("", (own.der,), (middle.der,))
    assert (f"GET {store.url}/m" in proxy.asked, store.connections) == (True, 0)
