import gzip
import json
import ssl

import httpx
import pytest
import trustme
from django.core.management import CommandError, call_command

from tests import needs
from tests.installations import wait_for
from tests.sites import Site

PAGE = "<title>Čebelarstvo</title><p>Kranjska sivka.</p>"
SECRETS = {"Cookie": "sid=skrivnost", "Authorization": "Bearer skrivnost"}


@pytest.fixture
def secure_site(installation):
    authority, context, server = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Site()
    authority.issue_cert("izbrana.localhost", "druga.localhost").configure_cert(context)
    accept = server._server.get_request

    def get_request():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address

    server._server.get_request, server.authority = get_request, installation.folder / "authority.pem"
    authority.cert_pem.write_to_path(server.authority)
    installation.env["SSL_CERT_FILE"] = str(server.authority)
    yield server
    server.stop()


def events(process):
    return [json.loads(line) for line in process.log.read_text().splitlines() if line.startswith("{")]


def start_proxy(installation, *arguments):
    installation.env["HRAMBA_MITMDUMP"] = str(needs.tool("mitmproxy/bin/mitmdump"))
    installation.add_user("knjiznicarka", "librarian")
    process = installation.start("proxy", "izbrana.localhost", "--json", *arguments)
    wait_for(lambda: events(process) or process.poll() is not None, what="the proxy")
    return process, events(process)[0]


def browser(started, authority):
    trusted = ssl.create_default_context(cafile=authority)
    return httpx.Client(proxy=f"http://{started['listening']}", verify=trusted, trust_env=False, timeout=60)


def test_chosen_hosts_pages_are_passed_on_and_archived_privately_without_secrets(installation, site, secure_site):
    packed = gzip.compress(PAGE.encode())
    for server in (site, secure_site):
        server.add("/", packed, headers={"Set-Cookie": "sid=skrivnost", "Content-Encoding": "gzip"})
    process, started = start_proxy(installation, "--bind", "0")
    assert (started["listening"].startswith("127.0.0.1:"), started["password"]) == (True, "")
    chosen = [f"http://www.izbrana.localhost:{site.port}/", f"https://izbrana.localhost:{secure_site.port}/"]

    with browser(started, started["certificate"]) as client:
        for url in [*chosen, f"http://druga.localhost:{site.port}/", f"{chosen[0]}?password=skrivnost"]:
            reply = client.get(url, headers=SECRETS)
            assert (reply.text, reply.headers["Set-Cookie"]) == (PAGE, "sid=skrivnost")
        assert client.post(chosen[0], data={"geslo": "skrivnost"}).text == PAGE
    with browser(started, secure_site.authority) as client:
        assert client.get(f"https://druga.localhost:{secure_site.port}/").text == PAGE
    assert secure_site.requests[0].headers["Cookie"] == "sid=skrivnost"
    assert site.requests[-1].body == b"geslo=skrivnost"

    process.terminate()
    assert process.wait(120) == 0
    held = installation.python(
        "from ingest.archive.models import Capture\n"
        "from ingest.collect.fetch.recorded_servers import recorded_server\n"
        "for c in Capture.objects.order_by('url'):\n"
        "    server = recorded_server(c)\n"
        "    print(c.url, c.owner.username, c.document.title, server.address, len(server.certificates))"
    )
    assert held.splitlines() == [f"{url} knjiznicarka Čebelarstvo 127.0.0.1 {n}" for n, url in enumerate(chosen)]
    files = list((installation.home / "archive").rglob("*.warc.gz"))
    assert files and not any(b"skrivnost" in gzip.decompress(path.read_bytes()) for path in files)
    assert installation.json("search", "sivka")["total"] == 0


def test_the_proxy_obeys_the_guard_and_wants_a_password_beyond_the_default_address(installation, site):
    del installation.env["HRAMBA_FETCH_ALLOW"]
    _process, started = start_proxy(installation, "--bind", "127.0.0.2:0")
    url = site.add("/", PAGE)
    assert httpx.get(url, proxy=f"http://{started['listening']}", trust_env=False, timeout=60).status_code == 407
    known = f"http://hramba:{started['password']}@{started['listening']}"
    refused = httpx.get(url, proxy=known, trust_env=False, timeout=60)
    assert (refused.status_code, "not a public address" in refused.text) == (403, True)
    with pytest.raises(httpx.ProxyError, match="403"):
        httpx.get(url.replace("http", "https"), proxy=known, trust_env=False, timeout=60)
    assert site.requests == []


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_the_proxy_goes_through_the_archives_outbound_proxy(installation, site, scheme):
    installation.env["HRAMBA_FETCH_PROXY"] = f"{scheme}ime:geslo@127.0.0.1:{site.port}"
    site.add(url := f"http://izbrana.localhost:{site.port}/", PAGE)
    process, started = start_proxy(installation, "--bind", "0")
    assert httpx.get(url, proxy=f"http://{started['listening']}", trust_env=False, timeout=60).text == PAGE
    assert site.requests[0].headers["Proxy-Authorization"] == "Basic aW1lOmdlc2xv"
    process.terminate()
    assert process.wait(120) == 0
    [stored] = [gzip.decompress(path.read_bytes()) for path in (installation.home / "archive").rglob("*.warc.gz")]
    assert (url.encode() in stored, b"WARC-IP-Address" in stored) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the hosts"),
        (["a.example", "--user", "reader"], "librarian’s user name"),
        (["a.example", "--bind", "99999"], "not a place to listen"),
        (["a.example"], "pipx install mitmproxy"),
    ],
)
def test_the_command_says_what_it_lacks(librarian, reader, settings, tmp_path, arguments, message):
    settings.HRAMBA_MITMDUMP = str(tmp_path / "absent")
    with pytest.raises(CommandError, match=message):
        call_command("proxy", *arguments)
