"""Grouping, counting, order and exports, on every engine."""

import csv
import io
import json
from dataclasses import replace

import pytest
from django.core.management import call_command
from msgspec import structs

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.jobs.outbox import announce, drain
from search.engines import current_engine, server_reader, tantivy_reader
from search.indexing.entries import entries_of
from search.indexing.word_forms import NewWordForms
from search.models import Index
from search.query.builder import narrowed
from search.results import ranking, scopes
from search.results.searcher import all_hits
from tests.search.pages import counts, names, page


def test_a_page_captured_200_times_is_one_hit_with_its_versions(archive, engine):
    times = [f"{2010 + number // 20}{1 + number % 10:02}{1 + number % 20:02}" for number in range(200)]
    urls = ["http://primer.example/a", "https://www.primer.example/a"]
    archive.add_records(*(page(urls[at >= 100], f"Zima {at // 50}.", time=time) for at, time in enumerate(times)))
    results = archive.search("zima")
    [hit] = results.hits
    assert (results.total, results.exact, hit.history.captures, hit.history.versions) == (1, True, 200, 4)
    assert (hit.url, hit.timestamp, hit.history.first.year, hit.history.last.year) == (
        urls[1],
        "20191020000000",
        2010,
        2019,
    )
    assert counts(results, "year") == {str(year): 1 for year in range(2010, 2020)}
    cut = archive.search("zima from:2011-11 to:2013-02")
    assert (cut.hits[0].timestamp, counts(cut, "year")) == ("20130212000000", {"2012": 1, "2013": 1})
    assert archive.search("zima", sort="oldest").hits[0].timestamp == "20100101000000"


def test_every_facet_counts_what_its_link_finds(archive, engine):
    both = page("https://a.example/1", "Zima.", time="2019")
    archive.add_records(both, page("https://a.example/1", "Zima spet.", time="2020"), collection="Prva")
    archive.add_records(both, page("https://sub.a.example/", "Zima.", time="2020"), collection="Druga")
    archive.add_records(page("https://www.a.example/2", "Zima.", time="20201231233000"), page("b", "Poletje."))
    results = archive.search("zima")
    assert results.total == 3
    assert counts(results, "site") == {"a.example": 2, "sub.a.example": 1}
    assert counts(results, "year") == {"2019": 1, "2020": 3}
    assert counts(results, "collection") == {"druga": 2, "main": 1, "prva": 1}
    assert (counts(results, "language"), counts(results, "type")) == ({"sl": 3}, {"html": 3})
    for value in (value for values in results.facets.values() for value in values):
        assert archive.search(narrowed("zima", value.term)).total == value.count


def test_sorting_by_date_looks_only_at_the_period_and_placeholders_come_last(archive, engine):
    times = [("a", "2015"), ("a", "2022"), ("b", "2018"), ("c", "1969"), ("parked", "2021")]
    archive.add_records(*(page(name, "Zima." * (1 + 3 * (name == "parked")), time=time) for name, time in times))
    assert names(archive.search("zima"))[0] == "parked"
    parked = Document.objects.filter(url__endswith="parked")
    parked.update(placeholder=True)
    announce(parked.values_list("id", flat=True))
    drain("index")
    assert names(archive.search("zima")) == ["a", "b", "c", "parked"]
    assert names(archive.search("zima", sort="newest")) == ["a", "b", "c", "parked"]
    assert names(archive.search("zima to:2020", sort="newest")) == ["b", "a", "c"]
    assert names(archive.search("zima from:2016", sort="oldest")) == ["b", "a", "parked"]


@pytest.mark.parametrize("exact", [True, False])
def test_paging_and_exports_give_every_page_once_in_one_order(archive, engine, monkeypatch, exact):
    monkeypatch.setattr(server_reader, "BATCH", 25)
    monkeypatch.setattr(server_reader, "WINDOW", 30)
    monkeypatch.setattr(tantivy_reader, "FIRST_WINDOW", 1)
    monkeypatch.setattr(ranking, "READ_AT_ONCE", 1)
    if not exact:
        monkeypatch.setattr(server_reader.ServerReader, "exact_up_to", 35)
        monkeypatch.setattr(tantivy_reader.TantivyReader, "exact_up_to", 35)
    archive.add_records(
        *(page(str(at % 40), f"{'Zima ' * (1 + at % 3)} {at}.", time=str(2000 + at % 7)) for at in range(70))
    )
    for query, sort in [("zima to:2019", "newest"), ("zima", "relevance"), ("zima", "newest"), ("zima", "oldest")]:
        screens = [archive.search(query, limit=9, offset=offset, sort=sort) for offset in range(0, 54, 9)]
        exported = [hit.url for hit in all_hits(query, Policy.load(), sort=sort)]
        assert [url for screen in screens for url in screen.urls] == exported
        assert len(set(exported)) == len(exported) == 40
    assert screens[0].exact is exact
    assert screens[0].total == counts(screens[0], "site")["primer.example"] == pytest.approx(40, abs=0 if exact else 8)
    timeline = scopes.timeline_of("zima from:2005", Policy.load(), by_month=True)
    assert timeline == scopes.ScopeTimeline({"2005-01": 10, "2006-01": 10}, True)


def test_an_export_is_whole_although_pages_come_in_meanwhile(archive, engine, monkeypatch):
    monkeypatch.setattr(server_reader, "BATCH", 5)
    monkeypatch.setattr("search.results.searcher.BATCH", 5)
    archive.add_records(*(page(str(at), f"{'Zima ' * (1 + at % 4)} {at}.") for at in range(20)))
    before = archive.search("zima", limit=20).urls
    hits = all_hits("zima", Policy.load())
    # They make the word rarer, which raises every score.
    archive.add_records(page("new", "Zima."), *(page(f"other{at}", "Poletje.") for at in range(20)))
    assert [hit.url for hit in hits] == before


def test_a_page_captured_3000_times_is_indexed(archive, engine):
    archive.add_records(page("a", "Zima."))
    index = Index.objects.get()
    [entry] = entries_of([Document.objects.get().id], NewWordForms(index))
    [(seconds, capture)] = entry.stored.captures
    captures = [*((seconds - 86_400 * day, f"{day:032}") for day in range(2_999, 0, -1)), (seconds, capture)]
    current_engine().write(index.name, [], [replace(entry, stored=structs.replace(entry.stored, captures=captures))])
    results = archive.search("zima")
    assert (names(results), len(results.facets["year"]) > 8) == (["a"], True)


def test_past_the_exact_limit_a_rare_site_is_still_counted_exactly(archive, engine, monkeypatch):
    for reader in (server_reader.ServerReader, tantivy_reader.TantivyReader):
        monkeypatch.setattr(reader, "exact_up_to", 40)
    monkeypatch.setattr("search.results.counts.SAMPLE", 20)
    # The large site's pages have two versions each, and the rare site's have one, and rank last.
    large = [page(str(at // 2), f"Zima, zima {at}.", time="2020") for at in range(120)]
    rare = [page(f"https://redko.example/{at}", f"Zima {'in sneg ' * 30}.", time="2011") for at in range(7)]
    archive.add_records(*large, *rare)
    results = archive.search("zima")
    assert (results.exact, results.total) == (False, pytest.approx(67, abs=7))
    assert counts(results, "site") == {"primer.example": 60, "redko.example": 7}
    assert counts(results, "year") == {"2020": 60, "2011": 7}


def test_a_sample_is_the_same_each_time_and_reads_few_other_pages(archive, engine, monkeypatch):
    archive.add_records(*(page(str(at), f"Zima {at}.") for at in range(100)))
    read, all_pages = [], scopes.all_pages
    monkeypatch.setattr(scopes, "all_pages", lambda *call: [read.append(page) or page for page in all_pages(*call)])
    sample = scopes.documents_in("zima", Policy.load(), 10, sample=True)
    assert (len(set(sample)), len(read) < 40) == (10, True)
    assert set(sample) < set(scopes.documents_in("zima", Policy.load(), 20, sample=True))


def run(*arguments):
    output = io.StringIO()
    call_command("search", *arguments, stdout=output)
    return output.getvalue()


def test_the_command_writes_json_text_and_exports(archive):
    archive.add_records(page("a", "@zima je tu", title="=1+1"), page("b", "Dolga in mrzla zima.", title="Dolga"))
    answer = json.loads(run("zime", "--json", "--limit", "1"))
    assert (answer["total"], len(answer["hits"])) == (2, 1)
    assert {"url", "timestamp", "title", "snippet", "score"} <= set(answer["hits"][0])
    assert answer["facets"]["site"][0]["count"] == 2
    rows = list(csv.DictReader(io.StringIO(run("zime", "--format", "csv"))))
    assert [row["url"] for row in rows] == archive.search("zime").urls
    assert (rows[0]["title"], rows[0]["snippet"]) == ("'=1+1", "'@zima je tu")
    assert [json.loads(line)["title"] for line in run("zime", "--format", "jsonl").splitlines()] == ["=1+1", "Dolga"]
    assert "Did you mean: mrzla" in run("mrzal")


def test_an_empty_archive_finds_nothing_but_still_refuses_bad_queries(archive):
    assert archive.search("zima").as_json()["total"] == 0
    for options in ({"limit": -1}, {"limit": 10**6}, {"offset": 10**9}, {"sort": "size"}):
        with pytest.raises(Refusal):
            archive.search("zima", **options)
    with pytest.raises(Refusal):
        all_hits("from:never", Policy.load())


def test_more_hits_need_no_more_queries(archive, django_assert_max_num_queries):
    archive.add_records(*(page(str(number), "Zima.") for number in range(40)))
    with django_assert_max_num_queries(12):
        assert len(archive.search("zima", limit=40).hits) == 40


def test_a_facet_of_an_address_typed_without_its_scheme_keeps_the_page(archive):
    archive.add_records(page("a", "Zima."), page("b", "Zima."))
    [language] = archive.search("primer.example/a").facets["language"]
    assert names(archive.search(narrowed("primer.example/a", language.term))) == ["a"]
