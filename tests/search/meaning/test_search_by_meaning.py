"""Search by meaning, with the real model."""

import csv
import io

import httpx
import pytest
from django.core.management import call_command

from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule
from ingest.exceptions import Refusal
from ingest.jobs.catch_up import catch_up
from ingest.pipeline.enrichment.progress import step_progress
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from search.meaning import web_process
from search.meaning.health import check_meaning
from search.meaning.models import PageVector
from search.results import nearest_pages
from search.studies.similar_pages import Measure, document_at, similar_to_document, similar_to_text
from tests import warcs
from tests.installations import wait_for
from tests.search.pages import counts, names, page

BEES = "Čebelarji spomladi pregledajo panje, poleti točijo med, jeseni pa čebele nahranijo za zimo."
PASSPORT = "Vlogo za nov potni list oddate na upravni enoti, s seboj pa prinesite fotografijo in stari dokument."
COUNCIL = "Občinski svet je na včerajšnji seji obravnaval proračun za prihodnje leto in sprejel več sklepov. " * 3
WOLVES = "Volkovi so ponoči napadli čredo ovac na pašniku in pokončali deset živali."
ENGLISH_BEES = "Beekeepers inspect their hives in spring, harvest the honey in summer, and feed the bees for winter."
PAGES = (
    page("bees", BEES, title="Čebelarstvo", time="2018"),
    page("passport", PASSPORT, title="Potni list"),
    page("council", f"{COUNCIL}</p><p>{WOLVES}", title="Novice iz občine"),
)


def finish():
    catch_up(lambda done, total: None)


def best(archive, query, *viewer, **options):
    return archive.search(query, *viewer, match="best", **options)


@pytest.fixture
def filled(archive, model):
    archive.add_records(*PAGES)
    finish()
    return archive


def test_an_english_query_finds_a_slovene_page_and_says_how(engine, filled, client):
    if engine == "opensearch":
        assert names(best(filled, "beekeeping")) == [] and "only rerank" in check_meaning().detail
        return
    results = best(filled, "beekeeping")
    [hit] = results.hits
    assert (names(results), hit.by_meaning, hit.snippet.text) == (["bees"], True, BEES)
    assert (results.total, results.with_all_words, counts(results, "year")) == (1, 0, {"2018": 1})
    assert "found by meaning" in client.get("/search?q=beekeeping").text
    exported = client.get("/search/export.csv?q=beekeeping").getvalue().decode("utf-8-sig")
    assert [row["by_meaning"] for row in csv.DictReader(io.StringIO(exported))] == ["True"]
    assert best(filled, "wolves attacked a flock of sheep").hits[0].snippet.text == WOLVES
    assert not best(filled, "čebelarstvo").hits[0].by_meaning
    assert filled.search("beekeeping").total == 0
    for nothing in ("xqzv wkjf", "asdfgh", "blorptang", "symphony orchestra", '"beekeeping"', "+beekeeping"):
        assert names(best(filled, nothing)) == [], nothing
    for binding in ("-panj", "site:drugje.example", "from:2019", "lang:en", "+potni"):
        assert "bees" not in names(best(filled, f"beekeeping {binding}")), binding
    assert check_meaning().ok


def test_of_pages_with_the_same_words_the_one_that_means_the_query_comes_first(engine, archive, model, settings):
    archive.add_records(
        page("a", "Jaguar, jaguar! Novi avtomobil ima močnejši motor in usnjene sedeže."),
        page("b", "Jaguar je velika divja mačka, ki lovi plen v tropskem pragozdu Južne Amerike."),
    )
    finish()
    assert names(best(archive, "jaguar wild animal")) == ["b", "a"]
    settings.HRAMBA_EMBEDDING_MODEL = ""
    assert names(best(archive, "jaguar wild animal")) == ["a", "b"]


@pytest.mark.parametrize("engine", ["tantivy", pytest.param("elasticsearch", marks=pytest.mark.cluster)], indirect=True)
def test_closed_pages_are_not_found_by_meaning_and_crowd_out_no_open_one(engine, archive, model, reader, monkeypatch):
    monkeypatch.setattr(nearest_pages, "NEAREST", 1)
    closed = [page(f"https://blocked.si/{number}", "Beekeeping.", title="Beekeeping") for number in range(90)]
    archive.add_records(*PAGES, *closed, page("record", ENGLISH_BEES, title="Zapis"))
    archive.add_records(page("private", "Beekeeping, with bees."), owner=reader)
    finish()
    add_rule("domain", "blocked.si", "block", reason="Court order.")
    add_rule("url", "https://primer.example/record", "record_only")
    results = best(archive, "beekeeping")
    assert (names(results), results.total) == (["bees"], 1)
    assert "private" in names(best(archive, "keeping honeybees", viewer_for(reader)))
    assert "record" not in names(best(archive, "čebelarji pregledajo panje"))


def test_a_purge_leaves_no_vector(filled, home):
    vector = bytes(PageVector.objects.get(document__url__endswith="bees").vector)
    [file] = home.glob("index/*/*.vectors")
    assert vector in file.read_bytes()
    order_purge(plan_purge(captures_named(["https://primer.example/bees"])), "Odredba")
    finish_purges()
    finish()
    assert PageVector.objects.count() == 2 and vector not in file.read_bytes()
    assert (names(best(filled, "beekeeping")), names(best(filled, "passport"))) == ([], ["passport"])


def test_pages_from_before_the_model_or_while_it_was_off_or_broken_get_their_vectors(archive, model, settings):
    def percent():
        return next(progress.percent for progress in step_progress() if progress.step.name == "vectors")

    for named, record in zip(("", "/no/such/model", ""), PAGES, strict=True):
        settings.HRAMBA_EMBEDDING_MODEL = named
        before = PageVector.objects.count()
        archive.add_records(record)
        finish()
        assert PageVector.objects.count() == before and check_meaning().ok == (not named)
        assert names(best(archive, "panji")) == ["bees"]
        settings.HRAMBA_EMBEDDING_MODEL = model
        assert percent() < 100 and names(best(archive, "panji")) == ["bees"]
        finish()
        assert (PageVector.objects.count(), percent()) == (before + 1, 100)
    assert names(best(archive, "beekeeping")) == ["bees"]


def test_a_web_process_never_loads_the_model(filled, monkeypatch):
    monkeypatch.setattr(web_process, "_may_load", False)
    assert (names(best(filled, "keeping bees")), names(best(filled, "potni list"))) == ([], ["passport"])


def test_similar_pages_and_library_items_cross_languages(filled, settings, tmp_path, client):
    filled.add_records(page("english", ENGLISH_BEES, title="Beekeeping"))
    (tmp_path / "items.jsonl").write_text(
        '{"url": "https://dlib.example/1", "title": "Beekeeping", "text": "How to keep bees and harvest honey."}\n'
        '{"url": "https://dlib.example/2", "title": "Organ music", "text": "Preludes and fugues of the baroque."}\n'
    )
    call_command("outside", str(tmp_path / "items.jsonl"), "--collection", "dLib", stdout=io.StringIO())
    finish()
    policy = Policy.load()
    bees = document_at("primer.example/bees", policy)
    for found in (similar_to_document(bees, policy, 5, Measure.MEANING), similar_to_text(BEES, policy, 5, None)):
        assert [hit.url for hit in found.hits if hit.document != bees.id] == ["https://primer.example/english"]
        assert [item.url for item in found.library] == ["https://dlib.example/1"]
    assert "Beekeeping" in client.get(f"/documents/{bees.id}/similar").text
    assert client.get(f"/api/v1/documents/{bees.id}/similar").json() == {"hits": [], "library": [], "measure": "tfidf"}
    settings.HRAMBA_EMBEDDING_MODEL = ""
    assert client.get(f"/documents/{bees.id}/similar").status_code == 200
    with pytest.raises(Refusal, match="no embedding model"):
        similar_to_document(bees, policy, 5, Measure.MEANING)


def test_the_server_shares_one_model_and_outlives_it(installation, model, tmp_path):
    import psutil

    def holders():
        family = psutil.Process(installation.server.pid).children(recursive=True)
        return [child for child in family if any("ctranslate2" in part.path for part in child.memory_maps())]

    def found(query):
        hits = httpx.get(f"{installation.local}/api/v1/search", params={"q": query, "match": "best"}, timeout=60)
        return [hit["url"].rpartition("/")[2] for hit in hits.json()["hits"]]

    installation.env["HRAMBA_EMBEDDING_MODEL"] = model
    installation.serve()
    wait_for(lambda: any(path.read_text() for path in installation.home.glob("locks/embedder-*")), what="the model")
    installation.run("ingest", warcs.write(tmp_path / "crawl.warc.gz", *PAGES))
    wait_for(lambda: found("beekeeping") == ["bees"], what="the vectors")
    [embedder] = holders()
    embedder.suspend()
    assert found("potni list") == ["passport"]
    embedder.kill()
    assert found("panji") == ["bees"]
