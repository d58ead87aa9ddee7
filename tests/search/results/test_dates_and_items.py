"""Dates of publication, the items of outside collections, and pasted addresses."""

import pytest

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.archive.collections import ensure_collection
from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.jobs.outbox import announce, drain
from perma.links.capture_links import cite_capture
from search.query.builder import narrowed
from search.studies.corpus import Corpus
from search.studies.trends import trends_of
from tests.search.pages import counts, found, names, page


def dated(name, date, time="2021"):
    return page(name, "Zima.", head=f'<meta name="DC.date" content="{date}">', time=time)


def test_a_page_is_found_counted_and_sorted_by_when_it_was_published(archive, engine):
    archive.add_records(dated("a", "2018-05-03"), dated("b", "2019-12-25"), dated("c", "2016-01-02", time="2018"))
    archive.add_records(page("undated", "Zima.", time="2022"))
    table = {
        "published:2018": "a",
        "published:2018..2019": "a b",
        "published:2018-2019": "a b",
        "published:2018-06..": "b",
        "published:..2018-05": "a c",
        "published:3. 5. 2018..25. 12. 2019": "a b",
        "zima -published:2018": "b c undated",
        "from:2018 to:2018": "c",
    }
    assert found(archive, table) == table
    results = archive.search("zima", sort="published")
    assert [hit.published for hit in results.hits] == ["2019-12-25", "2018-05-03", "2016-01-02", ""]
    assert counts(results, "published") == {"2016": 1, "2018": 1, "2019": 1}
    assert [archive.search(narrowed("zima", value.term)).total for value in results.facets["published"]] == [1, 1, 1]
    [trend] = trends_of(Corpus(Policy.load()), "", ["zima"], "month", "published").trends
    assert [(point.period, archive.search(point.query).total) for point in trend.points] == [
        ("2016-01", 1),
        ("2018-05", 1),
        ("2019-12", 1),
    ]
    for typed in ("published:lani", "published:2019..2018", "published:..", "published:31.2.2019"):
        with pytest.raises(Refusal):
            archive.search(typed)


def test_a_hit_names_both_its_dates(archive, client):
    archive.add_records(dated("a", "2018-05-03"))
    text = " ".join(client.get("/search", {"q": "zima"}).text.split())
    assert 'Published <time datetime="2018-05-03"' in text and 'Captured <time datetime="2021-01-01' in text


def test_library_items_are_hits_in_the_portal_and_elsewhere_when_named(archive, engine, client):
    archive.add_records(page("bees", "Čebele letajo."), page("book", "Čebele in vino."))
    book = Document.objects.get(url__endswith="book")
    book.captures.all().delete()
    book.outside_collection = ensure_collection("Knjige", outside=True)
    book.save()
    announce([book.id])
    drain("index")
    table = {"čebele": "bees", "čebele type:item": "book", "čebele collection:knjige": "book", "type:item to:2030": ""}
    assert found(archive, table) == table
    [item] = client.get("/api/v1/search", {"q": "vino type:item"}).json()["hits"]
    assert (item["type"], item["timestamp"], item["captures"]) == ("item", None, 0)
    screen = client.get("/search", {"q": "čebele"})
    assert counts(screen.context["results"], "type") == {"html": 1, "item": 1}
    assert sum(counts(screen.context["results"], "year").values()) == 1
    assert 'href="https://primer.example/book"' in screen.text and "library item" in screen.text
    add_rule("collection", "knjige", "hide")
    assert names(archive.search("čebele", items=True)) == ["bees"]


def test_an_address_is_found_as_it_was_pasted(archive, client):
    archive.add_records(page("a?id=1", "Zima."), page("b_(x)", "Zima."), page("", "Domov."))
    table = {
        "https://primer.example/a?id=1&utm_source=x&fbclid=Iw": "a?id=1",
        "(https://primer.example/a?utm_medium=y&id=1).": "a?id=1",
        "<https://primer.example/a?id=1>,": "a?id=1",
        "[primer.example/a?id=1]": "a?id=1",
        "(https://primer.example/b_(x))": "b_(x)",
        "https://primer.example/a?id=2": "",
    }
    assert found(archive, table) == table
    assert client.get("/search", {"q": "(https://primer.example/a?id=1&gclid=z)."}).url.endswith("example/a?id=1")
    screen = client.get("/search", {"q": "primer.example."})
    assert (names(screen.context["results"])[0], screen.context["results"].total) == ("", 3)
    assert 'href="/sites/primer.example"' in screen.text


def test_the_code_of_a_link_opens_the_link(archive, client):
    archive.add_records(page("a", "Zima."))
    code = cite_capture(Document.objects.get().captures.get()).code
    for typed in (code, f"{code.lower().replace('-', ' ')}.", f"https://arhiv.example/p/{code}"):
        assert client.get("/search", {"q": typed}).url == f"/p/{code}"
    assert client.get("/search", {"q": "zima"}).status_code == 200
