import threading

import pytest
import rdflib

from ingest.access.rules import add_rule
from ingest.describe.graph import server
from ingest.describe.graph.loader import GraphLoader
from portal.extraction.sparql_examples import EXAMPLES
from tests.rdf_store import wait_until_loaded

URL = "https://a.example/"
TITLES = "SELECT ?t { ?p dc:title ?t }"
BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


@pytest.fixture
def store(transactional_db, archive):
    archive.add(URL, "<title>Med &lt;b&gt;in&lt;/b&gt; sir</title><h1>Med &lt;b&gt;in&lt;/b&gt; sir</h1>")
    archive.catch_up()
    with server.serving():
        wait_until_loaded()
        yield


def titles(reply):
    return [row["t"]["value"] for row in reply.json()["results"]["bindings"]]


def test_the_protocol_answers_in_the_form_asked_for(store, client):
    replies = [
        client.get("/sparql", {"query": TITLES}),
        client.post("/sparql", {"query": TITLES, "default-graph-uri": URL}, headers={"Accept": "application/json"}),
        client.post("/sparql", TITLES, content_type="application/sparql-query"),
    ]
    assert titles(replies[0]) == titles(replies[1]) == titles(replies[2]) != []
    assert replies[0]["Access-Control-Allow-Origin"] == "*"
    for accept in ("application/sparql-results+xml", "text/csv", "text/tab-separated-values"):
        reply = client.get("/sparql", {"query": TITLES}, headers={"Accept": accept})
        assert reply["Content-Type"].startswith(accept) and "Med" in reply.text
    for accept in ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"):
        reply = client.get("/sparql", {"query": f"DESCRIBE <{URL}>"}, headers={"Accept": accept})
        assert (rdflib.URIRef(URL), rdflib.DC.title, None) in rdflib.Graph().parse(data=reply.text, format=accept)
    assert client.get("/sparql", {"query": TITLES}, headers={"Accept": "image/png"}).status_code == 406


def test_updates_and_remote_graphs_are_refused_by_every_way_in(store, client, site):
    remote = site.add("/graph", "<a:a> <a:b> 1 .", type="text/turtle")
    replies = [
        client.post("/sparql", {"update": f"LOAD <{remote}>"}),
        client.post("/sparql", f"LOAD <{remote}>", content_type="application/sparql-update"),
        client.get("/sparql", {"query": f"ASK {{ SERVICE <{remote}> {{}} }}"}),
        client.get("/sparql", {"query": TITLES, "default-graph-uri": remote}),
        client.get("/sparql", {"query": TITLES, "named-graph-uri": "\0"}),
        client.get("/sparql", {"query": " " * 20_000 + TITLES}),
        client.post("/sparql"),
    ]
    assert {reply.status_code for reply in replies} == {400}
    assert site.requests == []
    assert (
        "SERVICE ni dovoljen"
        in client.get(replies[2].wsgi_request.get_full_path(), headers={"Accept-Language": "sl"}).text
    )


def test_the_page_runs_its_examples_and_keeps_a_faulty_query(store, client):
    for _label, query in EXAMPLES:
        assert client.get("/sparql", {"query": query}, headers=BROWSER).status_code == 200
    shown = client.post("/sparql", {"query": TITLES}, headers=BROWSER).text
    assert "1 row" in shown and "<b>" not in shown
    faulty = client.post("/sparql", {"query": "SELECT ?moje {"}, headers=BROWSER)
    assert (faulty.status_code, "SELECT ?moje {</textarea>" in faulty.text) == (400, True)


def test_it_answers_503_until_a_new_rule_is_applied(store, client, monkeypatch):
    assert titles(client.get("/sparql", {"query": TITLES}))
    released, apply = threading.Event(), GraphLoader.catch_up
    monkeypatch.setattr(GraphLoader, "catch_up", lambda *arguments: released.wait(60) and apply(*arguments))
    with monkeypatch.context() as hurried:
        hurried.setattr(server, "SECONDS_TO_CATCH_UP", 0.2)
        add_rule("domain", "a.example", "block", reason="Zahteva")
        waiting = client.get("/sparql", {"query": TITLES})
    released.set()
    assert (waiting.status_code, "Retry-After" in waiting) == (503, True)
    assert titles(client.get("/sparql", {"query": TITLES})) == []


def test_without_its_process_the_store_is_unavailable_but_the_page_opens(db, client):
    assert client.get("/sparql", {"query": TITLES}).status_code == 503
    assert client.get("/sparql").status_code == 200


def test_a_refused_download_comes_back_with_its_query(db, client):
    sent = {"query": "SELECT ?moje {}", "format": "pdf"}
    reply = client.post("/sparql?download", sent, headers={"Accept": "text/html"})
    assert (reply.status_code, "SELECT ?moje {}</textarea>" in reply.text) == (400, True)
