"""The OAI-PMH headers and the RDF store follow each change of access, and read only what it covers."""

import threading
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from ingest.access import Policy
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.collections import ensure_collection, existing_collection, publish
from ingest.archive.models import Capture, Document, Resource, Rule
from ingest.archive.record_changes import announce_records
from ingest.describe.graph.consumer import queue_graphs
from ingest.describe.graph.models import GraphUpdate
from ingest.describe.records import resource_scans
from ingest.describe.records.described_resources import described_resources
from ingest.describe.records.models import OaiHeader, Site
from ingest.describe.records.oai_headers import harvested_resources
from ingest.describe.records.policy_changes import announce_policy_changes
from ingest.describe.records.resource_locks import while_locked
from ingest.describe.records.sites import site_at
from ingest.jobs.outbox import drain, pending
from ingest.metadata.statements import Element, Source, Statement, to_json
from ingest.warc.urls import resource_id, url_key
from tests import warcs
from tests.rdf_store import SyncedStore
from tests.row_counts import rows_read
from tests.rule_mix import rule_mix

TODAY = datetime(2024, 6, 10, 12, tzinfo=UTC)
HOSTS = ("a.example", "www2.a.example", "sub.a.example", "b.example")


@pytest.fixture
def store(archive, monkeypatch):
    monkeypatch.setattr(resource_scans, "BATCH", 2)
    yield (store := SyncedStore(archive))
    store.loader.close()


@pytest.fixture
def pass_days(monkeypatch):
    now = [TODAY]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda days: now.append(now.pop() + timedelta(days))


def add_pages(archive, hosts, count, time="20240601", collection="novice"):
    urls = [f"https://{host}/{number % 2}/{number}" for host in hosts for number in range(count)]
    archive.add_records(
        *(warcs.response(url, f"<title>{url}</title>", time=time) for url in urls), collection=collection
    )


def add_item(url, day):
    resource = Resource.objects.create(id=resource_id(url), url=url, key=url_key(url))
    outside = {"outside_collection": ensure_collection("knjige", outside=True), "outside_date": day}
    Document.objects.create(id=resource.id + "0" * 12, resource=resource, url=url, key=resource.key, **outside)
    announce_records([resource.id])


def follow(store):
    announce_policy_changes()
    for name in ("listings", "rdf"):
        while pending(name).exists():
            drain(name)
    while store.loader.step():
        pass


def assert_follows(store):
    """Nothing closed shows once the store would answer, and in the end both hold just what the policy opens."""
    public, query = Policy.load(), "SELECT ?id { ?page a hramba:Page ; hramba:id ?id }"
    readable = set(public.resources(readable=True).values_list("id", flat=True))
    for _ in range(100):
        if not store.loader.is_current():
            store.loader.catch_up()
        else:
            break
    assert set(store.ask(query)) <= readable
    follow(store)
    assert set(store.ask(query)) == readable
    listed = set(harvested_resources(public).values_list("id", flat=True))
    assert set(OaiHeader.objects.filter(deleted=False).values_list("id", flat=True)) == listed
    return len(readable)


def test_rules_of_every_kind_are_followed_as_they_come_and_go(archive, store):
    add_pages(archive, HOSTS, 3)
    add_item("https://b.example/knjiga", TODAY)
    site_at("a.example")
    store.catch_up()
    sizes = set()
    for rule in rule_mix(list(Capture.objects.order_by("url").values_list("id", "url")), 8):
        rule.save()
        sizes.add(assert_follows(store))
    for rule in Rule.objects.order_by("id"):
        rule.delete()
        sizes.add(assert_follows(store))
    assert len(sizes) > 2 and 13 in sizes


def test_a_collection_is_followed_when_it_is_withdrawn_or_ruled(archive, store):
    add_pages(archive, HOSTS[:1], 5)
    add_pages(archive, HOSTS[3:], 1, collection="druga")
    add_item("https://b.example/knjiga", TODAY)
    store.catch_up()
    publish(existing_collection("novice"), False)
    assert assert_follows(store) == 2
    add_rule("collection", "knjige", "hide")
    assert assert_follows(store) == 1
    publish(existing_collection("novice"))
    assert assert_follows(store) == 6


def test_an_embargo_that_moves_or_ends_announces_only_what_it_opens(archive, store, pass_days):
    add_pages(archive, ["stara.example"], 3, time="20200101")
    add_pages(archive, ["a.example"], 3, time="20240605")
    add_pages(archive, ["b.example"], 1, time="20240606")
    add_pages(archive, ["c.example"], 1, time="20240605", collection="druga")
    add_item("https://knjiga.example/", datetime(2024, 6, 5, tzinfo=UTC))
    add_rule("collection", "novice", "embargo", age_days=5)
    add_rule("domain", "knjiga.example", "embargo", age_days=5)
    add_rule("domain", "stara.example", "embargo", until=date(2024, 6, 13))
    store.catch_up()
    for readable, announced in ((5, 4), (6, 1), (9, 3)):
        pass_days(1)
        assert store.loader.is_current()
        announce_policy_changes()
        assert len(set(pending("rdf").values_list("document_id"))) == announced
        assert assert_follows(store) == readable


def test_a_rule_that_is_lifted_and_put_back_unseen_leaves_nothing_open(archive, store):
    capture = archive.add("https://a.example/", "<title>Med</title>")
    rule = add_rule("domain", "a.example", "hide")
    assert store.select() == []
    remove_rule(rule)
    queue_graphs([capture.document_id])
    store.loader.step()
    add_rule("domain", "a.example", "hide")
    assert assert_follows(store) == 0


def test_a_change_reads_no_more_in_a_larger_archive(transactional_db, archive, store, pass_days, monkeypatch):
    monkeypatch.setattr(resource_scans, "BATCH", 500)
    add_pages(archive, ["a.example"], 3, time="20240606")
    add_pages(archive, ["b.example"], 3, collection="druga")
    site_at("a.example")
    capture = Capture.objects.first()
    rules = [
        ("domain", "a.example", "hide"),
        ("prefix", "https://a.example/0/", "record_only"),
        ("url", "https://z0.example/", "hide"),
        ("capture", capture.id, "hide"),
        ("collection", "druga", "hide"),
    ]

    def cost(change):
        change()
        return rows_read(lambda: follow(store))

    def costs():
        store.catch_up()
        found = [cost(lambda: None)]
        for rule in rules:
            found += [cost(lambda rule=rule: add_rule(*rule)), cost(lambda: remove_rule(Rule.objects.get()))]
        embargoes = ("novice", "stare")
        cost(lambda: [add_rule("collection", name, "embargo", age_days=4) for name in embargoes])
        found.append(cost(lambda: pass_days(1)))
        cost(lambda: (Rule.objects.all().delete(), pass_days(-1)))
        return found

    add_pages(archive, ["z0.example"], 1, time="20200101", collection="stare")
    small = costs()
    add_pages(archive, [f"z{number}.example" for number in range(3)], 25, time="20200102", collection="stare")
    for number in range(1, 3):
        site_at(f"z{number}.example")
    large = costs()
    assert all(after <= 1.5 * before + 50 for before, after in zip(small, large, strict=True)), f"{small} {large}"


def test_of_two_workers_with_one_page_the_later_state_stays(transactional_db, archive):
    capture = archive.add("https://a.example/", "<title>Med</title>")
    archive.catch_up()

    def other_worker():
        queue_graphs([capture.document_id])
        connection.close()

    def close_meanwhile(_locked):
        thread.start()
        thread.join(0.3)
        Rule.objects.create(scope="domain", target="a.example", effect="hide")

    thread = threading.Thread(target=other_worker)
    while_locked([capture.document.resource], close_meanwhile)
    thread.join()
    assert GraphUpdate.objects.get().name == ""


def test_a_sites_draft_is_made_again_only_for_a_rule_that_reaches_it(archive):
    archive.add("https://a.example/", "<title>Med</title>")
    archive.add("https://a.example/o-nas", "<title>O nas</title>")
    key = site_at("a.example").pk
    archive.catch_up()
    Site.objects.update(draft=to_json([Statement(Element.TITLE, "Shranjeno", Source.PAGES)]))
    add_rule("domain", "b.example", "hide")
    assert described_resources([key], Policy.load())[0].title == "Shranjeno"
    add_rule("url", "https://a.example/", "hide")
    assert described_resources([key], Policy.load())[0].title == "a.example"
