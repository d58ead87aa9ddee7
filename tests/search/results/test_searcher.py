"""Grouping, counting, order and exports, on every engine."""

import csv
import io
import json

import pytest
from django.core.management import call_command

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.jobs.outbox import announce, drain
from search.engines import elasticsearch, tantivy
from search.query.builder import narrowed
from search.results import scopes
from search.results.searcher import all_hits
from tests.search.pages import counts, names, page


def test_a_page_captured_200_times_is_one_hit_with_its_versions(archive, engine):
    times = [f"{2010 + number // 20}{1 + number % 10:02}{1 + number % 20:02}" for number in range(200)]
    urls = ["http://primer.example/a", "https://www.primer.example/a"]
    archive.add_records(*(page(urls[at >= 100], f"Zima {at // 50}.", time=time) for at, time in enumerate(times)))
    results = archive.search("zima")
    [hit] = results.hits
    assert (results.total, results.exact, hit.captures, hit.versions) == (1, True, 200, 4)
    assert (hit.url, hit.timestamp, hit.first.year, hit.last.year) == (urls[1], "20191020000000", 2010, 2019)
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
    monkeypatch.setattr(elasticsearch, "PAGE", 25)
    if not exact:
        monkeypatch.setattr(elasticsearch.ServerReader, "exact_up_to", 5)
        monkeypatch.setattr(tantivy.TantivyReader, "exact_up_to", 5)
    archive.add_records(
        *(page(str(at % 40), f"{'Zima ' * (1 + at % 3)} {at}.", time=str(2000 + at % 7)) for at in range(70))
    )
    for sort in ("relevance", "newest", "oldest"):
        screens = [archive.search("zima", limit=9, offset=offset, sort=sort) for offset in range(0, 54, 9)]
        exported = [hit.url for hit in all_hits("zima", Policy.load(), sort=sort)]
        assert [url for screen in screens for url in screen.urls] == exported
        assert len(set(exported)) == len(exported) == 40
    assert screens[0].exact is exact
    assert screens[0].total == counts(screens[0], "site")["primer.example"] == pytest.approx(40, abs=1 - exact)
    timeline = scopes.timeline_of("zima from:2005", Policy.load(), by_month=True)
    assert timeline == scopes.ScopeTimeline({"2005-01": 10, "2006-01": 10}, exact)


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
    with django_assert_max_num_queries(11):
        assert len(archive.search("zima", limit=40).hits) == 40


def test_a_facet_of_an_address_typed_without_its_scheme_keeps_the_page(archive):
    archive.add_records(page("a", "Zima."), page("b", "Zima."))
    [language] = archive.search("primer.example/a").facets["language"]
    assert names(archive.search(narrowed("primer.example/a", language.term))) == ["a"]
