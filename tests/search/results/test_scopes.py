"""What studies ask of the index, on every engine."""

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.archive.collections import ensure_collection
from ingest.archive.models import Capture, Document
from ingest.jobs.outbox import announce, drain
from search.results.scopes import ScopeSize, ScopeTimeline, candidates, documents_in, size_of, timeline_of
from tests.search.pages import names, page


def named(ids):
    documents = Document.objects.in_bulk(ids)
    return [documents[document_id].url.rpartition("/")[2] for document_id in ids]


def test_a_scope_has_each_readable_page_once(archive, engine):
    archive.add_records(
        page("a", "Zima stara.", time="201901"),
        page("a", "Zima nova.", time="201903"),
        page("a", "Zima nova.", time="202005"),
        page("b", "Zima.", time="201903"),
        page("closed", "Zima.", title="Zima"),
    )
    add_rule("url", "https://primer.example/closed", "record_only")
    policy = Policy.load()
    ids = documents_in("site:primer.example", policy)
    assert named(ids) == ["a", "b"]
    assert ids[0] == Capture.objects.filter(url__endswith="/a").latest("time").document_id
    assert len(documents_in("", policy, 1)) == len(documents_in("", policy, 1, sample=True)) == 1
    assert size_of("zima", policy) == ScopeSize(2, True)
    assert timeline_of("zima", policy) == ScopeTimeline({"2019": 2, "2020": 1}, True)
    assert timeline_of("zima to:2019", policy, by_month=True).pages == {"2019-01": 1, "2019-03": 2}
    assert timeline_of("poletje", policy).pages == {}


def test_candidates_follow_the_weights_and_outside_items_are_no_ordinary_hits(archive, engine):
    archive.add_records(page("bees", "Čebele letajo."), page("wine", "Vino zori."), page("book", "Čebele in vino."))
    book = Document.objects.get(url__endswith="book")
    book.captures.all().delete()
    book.outside_collection = ensure_collection("Knjige", outside=True)
    book.save()
    announce([book.id])
    drain("index")
    policy = Policy.load()
    assert named(candidates({"čebela": 3, "vino": 1}, policy, 5)) == ["bees", "wine"]
    assert named(candidates({"čebela": 1, "vino": 3}, policy, 1)) == ["wine"]
    assert named(candidates({"čebela": 3, "vino": 1}, policy, 5, scope="zoreti")) == ["wine"]
    assert named(candidates({"čebela": 1}, policy, 5, outside=True)) == ["book"]
    assert candidates({}, policy, 5) == []
    assert (names(archive.search("čebela")), archive.search("").total) == (["bees"], 2)
    add_rule("collection", "knjige", "hide")
    assert candidates({"čebela": 1}, Policy.load(), 5, outside=True) == []
