import shutil

import pytest
from pyoxigraph import Store

from ingest.access.rules import add_rule, remove_rule
from ingest.archive.documents import delete_orphans
from ingest.archive.models import Document
from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.graph import graph_store, sparql
from ingest.describe.graph.loader import GraphLoader
from ingest.describe.graph.models import GraphUpdate, LastLoad
from ingest.describe.graph.protocol import SparqlRequest, folder
from ingest.describe.graph.sparql import answer
from ingest.describe.records.models import Review
from ingest.describe.records.record_values import mark_decided
from ingest.describe.records.sites import site_at
from ingest.exceptions import Refusal
from ingest.jobs.outbox import announce, drain
from ingest.metadata.statements import Element, Source, Statement, to_json
from ingest.pipeline.ownership import set_owner
from tests.ingest.describe.extraction.sample_templates import URL, statement, template
from tests.rdf_store import SyncedStore


@pytest.fixture
def store(archive):
    yield (store := SyncedStore(archive))
    store.loader.close()


def approve(resource, title):
    elements = {"title": to_json([Statement(Element.TITLE, title, Source.LIBRARIAN)])}
    Review.objects.create(resource=resource, state="approved", elements=elements)
    mark_decided([resource.id])


def test_a_page_has_one_graph_with_its_newest_record_markup_and_template(archive, store):
    saved_templates.save_templates([template(statement("schema:color", "//i"))])
    archive.add(URL, "<title>Novo</title><i>rdeča</i><meta property=og:type content=a>", time="2021")
    archive.add(URL, "<title>Staro</title><i>modra</i>", time="2019")
    assert store.select() == ["Novo"]
    assert store.select("SELECT ?g { GRAPH ?g { ?g schema:color 'rdeča' ; og:type 'a' } }") == [URL]
    assert store.select(f"SELECT ?c FROM <{URL}> {{ ?p schema:color ?c }}") == ["rdeča"]


def test_approved_values_replace_drafted_ones_and_no_page_can_approve_itself(archive, store):
    saved_templates.save_templates([template(statement("dc:title", "//h1"))])
    capture = archive.add(URL, '<h1>Osnutek</h1><meta property="urn:hramba:state" content="approved">')
    approved = "SELECT ?t { ?p hramba:state 'approved' ; dc:title ?t } ORDER BY ?t"
    assert (store.select(), store.select(approved)) == (["Osnutek"], [])
    approve(capture.document.resource, "Potrjeno")
    assert not store.loader.is_current()
    assert store.select() == store.select(approved) == ["Potrjeno"]
    approve(site_at("dnevnik.example").resource, "Spletišče")
    assert store.select(approved) == ["Potrjeno", "Spletišče"]
    add_rule("domain", "dnevnik.example", "hide")
    assert store.select("SELECT * { ?s ?p ?o }") == []


@pytest.mark.parametrize("effect", ["block", "record_only"])
def test_a_rule_takes_a_page_out_and_lifting_it_brings_the_page_back(archive, store, effect):
    archive.add(URL, "<title>Staro</title>", time="2019")
    newer = archive.add(URL, "<title>Novo</title>", time="2021")
    assert store.select() == ["Novo"]
    rule = add_rule("capture", newer.id, effect, reason="Zahteva")
    assert not store.loader.is_current()
    assert store.select() == ["Staro"]
    remove_rule(rule)
    assert store.select() == ["Novo"]


def test_private_and_removed_pages_are_absent(archive, store, reader):
    first, second = archive.add(URL, "<title>Ena</title>"), archive.add(f"{URL}2", "<title>Dve</title>")
    archive.add(f"{URL}3", "<title>Zasebno</title>", owner=reader)
    archive.add(f"{URL}4", "<title>Skrito</title>", collection="skrito", unpublished=True)
    assert store.select() == ["Dve", "Ena"]
    set_owner([first.id], reader.pk)
    assert not store.loader.is_current()
    assert store.select() == ["Dve"]
    second.delete()
    delete_orphans([second.document_id])
    assert store.select("SELECT * { GRAPH ?g {} }") == []


@pytest.mark.parametrize("harm", [shutil.rmtree, lambda path: (path / "graphs-v2" / "CURRENT").write_text("x")])
def test_a_lost_or_damaged_store_fills_itself_again(archive, store, harm):
    archive.add(URL, "<title>Med</title>")
    assert store.select() == ["Med"]
    store.loader.close()
    harm(folder())
    store.loader = GraphLoader()
    assert store.select() == ["Med"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { SERVICE <@> { ?s ?p ?o } }", "SERVICE is refused"),
        ("ASK { sErViCe silent <@> {} }", "SERVICE is refused"),
        ("PREFIX : <@> ASK { SERVICE:x {} }", "SERVICE is refused"),
        ("ASK { \\u0053ERVICE <@> {} }", "SERVICE is refused"),
        ("ASK { VALUES ?u { <@> } FILTER EXISTS { SERVICE ?u {} } }", "SERVICE is refused"),
        ("ASK { FILTER(1<2)SERVICE#>\n<@> {} }", "not valid SPARQL"),
        ("ASK { OPTIONAL { ?s ?p 1SERVICE<@> {} } }", "not valid SPARQL"),
        ("PREFIX a: <urn:a> # select\nload <@>", "LOAD is refused"),
        ("INSERT DATA { <urn:a> <urn:b> 1 }", "INSERT is refused"),
        ("SELECT * FROM <@> { ?s ?p ?o }", "nothing is fetched"),
        ("PREFIX r: <@> SELECT * FROM NAMED r:x { ?s ?p ?o }", "nothing is fetched"),
        ("BASE <@> SELECT*FROM<x>{}", "nothing is fetched"),
        ("SELECT * {", "not valid SPARQL"),
        pytest.param("ASK " + "{" * 500, "at most 50 deep", id="deep"),
        pytest.param("ASK { FILTER(" + "!" * 19_000 + "true) }", "at most 4000 terms", id="long"),
    ],
)
def test_a_query_can_neither_write_nor_fetch(site, query, message):
    with pytest.raises(Refusal, match=message):
        answer(Store(), SparqlRequest(query.replace("@", site.add("/"))))
    assert site.requests == []


def test_refused_words_are_harmless_where_they_are_no_keywords():
    query = (
        """# SERVICE <x>\nSELECT ?service ?from { VALUES (?service ?from) { (schema:Service "LOAD FROM <a:b>") } }"""
    )
    assert (
        answer(Store(), SparqlRequest(query, "text/csv")).body.splitlines()[1]
        == b"http://schema.org/Service,LOAD FROM <a:b>"
    )


def test_csv_keeps_formulas_text_and_numbers_numbers():
    assert (
        answer(Store(), SparqlRequest("SELECT ?a ?b { VALUES (?a ?b) { ('=1' -2) } }", "text/csv")).body
        == b"a,b\r\n'=1,-2\r\n"
    )


def test_an_answer_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sparql, "MAX_ANSWER", 1000)
    with pytest.raises(Refusal, match="larger than"):
        answer(Store(), SparqlRequest("SELECT * { VALUES ?a { 1 2 3 4 5 } VALUES ?b { 1 2 3 4 5 } }"))


def test_a_pages_own_graph_is_free_of_what_other_pages_say_of_it(archive, store):
    approve(archive.add(URL, "<title>Osnutek</title>").document.resource, "Potrjeno")
    archive.add("https://tuja.example/", f'<p about="{URL}" property="http://purl.org/dc/elements/1.1/title">Tuje</p>')
    pattern = "?p hramba:state 'approved' ; dc:title ?t"
    assert store.select(f"SELECT ?t {{ {pattern} }} ORDER BY ?t") == ["Potrjeno", "Tuje"]
    assert store.select(f"SELECT ?t {{ GRAPH ?p {{ {pattern} }} }}") == ["Potrjeno"]


def test_pages_keep_their_things_apart_when_loaded_in_bulk_and_renewed(archive, store, monkeypatch):
    monkeypatch.setattr(graph_store, "MIN_FILE_QUADS", 1)
    page = '<script type="application/ld+json">{"@id": "_:a", "name": "%s _:a", "offers": {"price": %d}}</script>'
    archive.add(URL, page % ("Med", 1), time="2019")
    archive.add(f"{URL}2", page % ("Sir", 2))
    query = "SELECT ?n ?p { ?thing schema:name ?n ; schema:offers/schema:price ?p } ORDER BY ?n"
    assert store.select(query) == ["Med _:a", "1", "Sir _:a", "2"]
    archive.add(URL, page % ("Med", 3), time="2021")
    assert store.select(query) == ["Med _:a", "3", "Sir _:a", "2"]


def test_a_page_that_moves_to_another_scheme_leaves_no_graph_behind(archive, store):
    archive.add("http://a.example/", "<title>Staro</title>", time="2019")
    assert store.select("SELECT * { GRAPH ?g {} }") == ["http://a.example/"]
    archive.add("https://www.a.example/", "<title>Novo</title>", time="2021")
    assert store.select("SELECT * { GRAPH ?g {} }") == ["https://www.a.example/"]


def test_a_graph_that_waits_for_the_store_is_dropped_with_its_page(archive, store):
    capture = archive.add(URL, "<title>Med</title>")
    archive.catch_up()
    assert GraphUpdate.objects.get().name == URL and store.loader.store is None
    capture.delete()
    delete_orphans([capture.document_id])
    archive.catch_up()
    assert GraphUpdate.objects.get().size == 0
    assert store.select() == []


def test_a_store_that_is_newer_than_a_restored_database_is_made_anew(archive, store):
    archive.add(URL, "<title>Med</title>")
    assert store.select() == ["Med"]
    backed_up = LastLoad.objects.get()
    later = archive.add(f"{URL}2", "<title>Sir</title>")
    assert store.select() == ["Med", "Sir"]
    later.delete()
    Document.objects.filter(id=later.document_id).delete()
    backed_up.save()
    assert not store.loader.is_current()
    assert store.select() == ["Med"]


def test_a_damaged_page_does_not_hold_up_the_others(archive, store):
    damaged = archive.add(URL, "<title>Med</title><meta property=og:type content=a>")
    other = archive.add(f"{URL}2", "<title>Sir</title>")
    assert store.select() == ["Med", "Sir"]
    assert StoredExtraction.objects.filter(document=damaged.document).update(triples=b"x")
    announce([damaged.document_id, other.document_id], interactive=True, to=["rdf"])
    assert store.select() == ["Sir"]


def test_graphs_are_gathered_while_more_are_coming_unless_one_is_urgent(archive, store):
    assert not store.loader.is_due()
    first = archive.add(URL, "<title>Med</title>")
    archive.catch_up()
    assert store.loader.is_due()
    announce([archive.add(f"{URL}2", "<title>Sir</title>").document_id], to=["rdf"])
    assert not store.loader.is_due()
    approve(first.document.resource, "Potrjeno")
    drain("rdf", interactive=True)
    assert store.loader.is_due()
