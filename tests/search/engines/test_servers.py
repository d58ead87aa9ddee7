"""What only a search server can do wrong."""

import hashlib
import re
import subprocess
import threading
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from msgspec import structs

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.exceptions import Unavailable
from search.engines import current_engine
from search.engines.clauses import EVERYTHING
from search.engines.elasticsearch import EntriesRejected
from search.engines.interface import IndexEntry
from search.engines.server_clients import ServerError
from search.engines.server_connection import ServerConnection
from search.engines.stored_fields import StoredFields
from search.indexing.entries import entries_of
from search.indexing.health import check_index
from search.indexing.reindex import reindex
from search.indexing.word_forms import NewWordForms
from search.models import Index
from search.results.searcher import all_hits
from tests import needs
from tests.installations import free_port
from tests.search.pages import names, page

SERVER_SCRIPT = Path(__file__).resolve().parents[3] / ".ci" / "search-server"


def index_url(server):
    return f"{server.removeprefix('opensearch+')}-{Index.objects.get().name}"


def test_shards_and_replicas_follow_the_settings(archive, settings, server):
    settings.HRAMBA_SEARCH_SHARDS, settings.HRAMBA_SEARCH_REPLICAS = 3, 1
    archive.add_records(*(page(str(number), "Zima. " * (9 - number) + "Sneg. " * number) for number in range(9)))
    [described] = httpx.get(f"{index_url(server)}/_settings", timeout=60).json().values()
    assert [described["settings"]["index"][f"number_of_{what}"] for what in ("shards", "replicas")] == ["3", "1"]
    assert names(archive.search("zima")) == list("012345678")


def test_an_index_that_the_operator_made_beforehand_is_no_obstacle(archive, server):
    made = server.removeprefix("opensearch+")
    httpx.put(made, timeout=60).raise_for_status()
    archive.add_records(page("a", "Zima."))
    assert names(archive.search("zima")) == ["a"]
    httpx.delete(made, timeout=60)


def test_a_busy_server_is_waited_for(archive, server):
    archive.add_records(page("a", "Zima."))
    url = index_url(server)

    def block(blocked):
        # As on a full disk, every write is then answered with 429.
        httpx.put(f"{url}/_settings", json={"index.blocks.read_only_allow_delete": blocked}).raise_for_status()

    engine, name = current_engine(), Index.objects.get().name
    [entry] = entries_of([Document.objects.get().id], NewWordForms(Index.objects.get()))
    block(True)
    assert httpx.put(f"{url}/_doc/x", json={}).status_code == 429
    (timer := threading.Timer(1, block, [False])).start()
    engine.write(name, [], [replace(entry, stored=structs.replace(entry.stored, entry="second"))])
    timer.join()
    assert engine.reader(name).count(EVERYTHING) == 2


def test_one_rejected_entry_is_named_and_the_rest_goes_in(server):
    engine = current_engine()
    engine.create("one")
    stored = [StoredFields(name, name, name, "", "", "", "", [], [], False, [(1, "")]) for name in ("odd", "good")]
    with pytest.raises(EntriesRejected, match="1 entries, such as odd"):
        engine.write("one", [], [IndexEntry(stored[0], {}, {"owner": ["x" * 40_000]}), IndexEntry(stored[1], {}, {})])
    assert engine.reader("one").count(EVERYTHING) == 1


def test_no_write_forces_a_refresh(archive, server, monkeypatch):
    paths, request = [], ServerConnection.request
    monkeypatch.setattr(
        ServerConnection, "request", lambda *call, **how: paths.append(call[2]) or request(*call, **how)
    )
    archive.add_records(page("a", "Zima."))
    assert names(archive.search("zima")) == ["a"]
    assert {found for path in paths for found in re.findall("refresh[^&]*", path)} == {"refresh=wait_for"}


def test_an_export_fails_when_its_index_goes_midway(archive, server, monkeypatch):
    monkeypatch.setattr("search.engines.server_reader.BATCH", 2)
    monkeypatch.setattr("search.results.searcher.BATCH", 1)
    archive.add_records(*(page(str(number), "Zima.") for number in range(5)))
    hits = all_hits("zima", Policy.load())
    reindex()
    with pytest.raises(Unavailable, match="Start again"):
        list(hits)


@pytest.mark.parametrize(
    "reason",
    [
        "no permissions for [indices:data/write/bulk] and User [name=hramba, backend_roles=[]]",
        "action [indices:data/write/bulk] is unauthorized for user [hramba] with effective roles [own]",
    ],
)
def test_a_missing_permission_is_named_and_not_blamed_on_the_password(reason):
    rejected = ServerError(403, {"error": {"type": "security_exception", "reason": reason}})
    message = str(ServerConnection("http://127.0.0.1:9/arhiv").refusal(rejected))
    assert message.endswith("its account lacks the permission indices:data/write/bulk.")


@pytest.mark.parametrize("scheme", ["http", "opensearch+http"])
def test_a_server_that_is_down_is_named_without_its_password(db, settings, scheme):
    settings.HRAMBA_SEARCH_URL = f"{scheme}://hramba:skrivnost@127.0.0.1:{free_port()}/arhiv"
    check = check_index()
    assert (check.ok, "nothing answers" in check.detail, "skrivnost" in check.detail) == (False, True, False)


@pytest.mark.parametrize(
    "url", ["localhost:9200", "solr://x/a", "http://127.0.0.1:x/a", "http://127.0.0.1/A B", "http://["]
)
def test_a_wrong_address_says_how_it_should_look(settings, url):
    settings.HRAMBA_SEARCH_URL = url
    with pytest.raises(Unavailable, match="must look like"):
        current_engine()


@pytest.mark.cluster
def test_opensearch_under_a_plain_address_is_told_its_prefix(db, settings):
    settings.HRAMBA_SEARCH_URL = f"{needs.service('opensearch').removeprefix('opensearch+')}/arhiv"
    assert "opensearch+" in check_index().detail


@pytest.fixture
def guarded_server(tmp_path):
    """An Elasticsearch of its own, with a password and a certificate that nobody trusts."""
    needs.tool("elasticsearch")
    folder, port = tmp_path / "config", str(free_port())
    folder.mkdir()
    certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=test -addext"
    openssl = [needs.program("openssl"), *certificate.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
    salt = bytes(32)
    digest = hashlib.pbkdf2_hmac("sha512", b"p@ss/word", salt, 1000, 32)
    (folder / "users").write_bytes(b"hramba:{PBKDF2}1000$%s$%s\n" % (b64encode(salt), b64encode(digest)))
    (folder / "users_roles").write_text("own:hramba\n")
    (folder / "roles.yml").write_text("own:\n  indices: [{names: [arhiv, 'arhiv-*'], privileges: [all]}]\n")
    (folder / "elasticsearch.yml").write_text(
        "xpack.security.enabled: true\nxpack.security.http.ssl: {enabled: true, key: key.pem, certificate: ca.pem}\n"
    )
    try:
        subprocess.run([SERVER_SCRIPT, "elasticsearch", port, "start", folder], check=True)
        yield f"127.0.0.1:{port}", str(folder / "ca.pem")
    finally:
        subprocess.run([SERVER_SCRIPT, "elasticsearch", port, "stop"], check=True)


@pytest.mark.cluster
def test_a_private_authority_a_password_and_an_api_key(archive, settings, guarded_server):
    host, ca = guarded_server
    for scheme in ("opensearch+https", "https"):
        settings.HRAMBA_SEARCH_URL, settings.HRAMBA_SEARCH_CA = f"{scheme}://hramba:wrong@{host}/arhiv", ""
        assert "HRAMBA_SEARCH_CA" in check_index().detail
        settings.HRAMBA_SEARCH_CA = ca
        assert "refused the password" in check_index().detail
        settings.HRAMBA_SEARCH_URL = f"{scheme}://hramba:p%40ss%2Fword@{host}/arhiv"
        assert check_index().ok
    archive.add_records(page("a", "Zima."))
    reindex()
    assert (names(archive.search("zime")), check_index().ok) == (["a"], True)
    with current_engine().reader(Index.objects.get().name).frozen() as reader:
        assert reader.count(EVERYTHING) == 1
    # This build of the server cannot issue keys, so all that can be shown is that it is given one.
    settings.HRAMBA_SEARCH_API_KEY = b64encode(b"unknown:key").decode()
    with pytest.raises(Unavailable, match="refused the password") as refused:
        archive.search("zime")
    assert "missing authentication" not in refused.value.__cause__.detail
