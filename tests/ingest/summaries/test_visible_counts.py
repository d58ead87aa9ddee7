"""The summaries are held to a count of the captures that the access policy lists."""

import json
import random
from collections import Counter
from dataclasses import astuple
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.models import Count, Max, Min
from django.db.models.functions import ExtractYear
from django.utils import timezone

from ingest.access import PUBLIC, Policy, Role, Viewer, viewer_for
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.collections import ensure_collection, publish
from ingest.archive.memberships import set_collections
from ingest.archive.models import ArchiveFile, Capture, Collection, Document, Rule
from ingest.pipeline.ownership import set_owner
from ingest.preservation.file_removal import Removal, remove
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import plan_purge
from ingest.summaries import locks, recounts, totals
from ingest.summaries.models import CountedRules, PageShare, Recount, SiteSummary, Tally, Total, WaitingDelta
from ingest.summaries.site_lists import SiteList
from ingest.summaries.visible_counts import PageCount, VisibleCounts
from tests import warcs

HOSTS = ("x.si", "www.x.si", "www2.x.si", "a.x.si", "x.si:8080", "xy.si", "čebela.si")
PATHS = ("", "sport/", "sport/a", "sportal")
ROOM = "192.0.2.0/24"
AMOUNTS = (Count("document__resource", distinct=True), Count("id"), Min("time"), Max("time"))


def assert_exact(*viewers):
    for viewer in viewers or [PUBLIC]:
        counts = VisibleCounts(policy := Policy.load(viewer))
        assert counts.is_complete
        for collection_id in (None, *Collection.objects.filter(outside=False).values_list("id", flat=True)):
            captures = policy.captures().exclude(document=None)
            captures = captures.filter(collections=collection_id) if collection_id else captures
            sites = sorted(captures.values_list("site").annotate(*AMOUNTS), key=lambda row: (-row[1], row[0]))
            listed = SiteList(counts, collection_id=collection_id)
            assert [astuple(row) for row in listed[:]] == sites and len(listed) == len(sites)
            assert [astuple(row) for row in listed[:1]] == sites[:1]
            assert counts.figures(collection_id=collection_id) == (whole := figures_of(captures))
            assert collection_id is None or counts.by_collection().get(collection_id, PageCount()) == whole[0]
        assert counts.figures(site="x.si") == figures_of(policy.captures().exclude(document=None).filter(site="x.si"))
    assert totals.captures_by_type() == Counter(Capture.objects.values_list("media_type", flat=True))
    assert totals.document_count() == Document.objects.count()
    assert totals.site_count() == len(set(Capture.objects.values_list("site", flat=True)))


def figures_of(captures):
    years = dict(captures.values_list(ExtractYear("time")).annotate(AMOUNTS[0]))
    return PageCount(*captures.aggregate(**dict(zip("abcd", AMOUNTS, strict=True))).values()), years


def pages(host, count, time="2020"):
    return [warcs.response(f"https://{host}/{number}", "<p>Stran</p>", time=time) for number in range(count)]


def pass_days(monkeypatch, days):
    later = timezone.now() + timedelta(days)
    monkeypatch.setattr(timezone, "now", lambda: later)


class Story:
    """Random changes of every kind that bears on a count."""

    def __init__(self, archive, owner, seed, monkeypatch):
        self.archive, self.owner, self.chance, self.monkeypatch = archive, owner, random.Random(seed), monkeypatch
        self.collections = [ensure_collection(name) for name in ("prva", "druga", "tretja")]
        self.records = []

    def url(self):
        return f"https://{self.chance.choice(HOSTS)}/{self.chance.choice(PATHS)}"

    def some(self, rows, count=1):
        rows = list(rows.order_by("id"))
        return self.chance.sample(rows, min(count, len(rows)))

    def record(self):
        time = timezone.now() - timedelta(self.chance.choice([1, 9, 11, 400, 800]), self.chance.randrange(9999))
        url, body = self.url(), f"<p>Stran {self.chance.randrange(2)}</p>"
        picture = warcs.response(f"{url}.png", b"PNG", type="image/png", time=time)
        revisit = warcs.revisit(url, body, time=time, status=304, type=None)
        return self.chance.choice([*[warcs.response(url, body, time=time)] * 4, picture, revisit])

    def ingest(self):
        self.records += [self.record() for _ in range(8)]
        name, owner = self.chance.choice(self.collections).name, self.chance.choice([None, None, self.owner])
        self.archive.add_records(*self.records[-10:], collection=name, owner=owner)

    def move(self):
        for file in self.some(ArchiveFile.objects.all()):
            set_collections(file, self.chance.sample(self.collections, self.chance.randint(1, 2)))

    def change_owner(self):
        set_owner([row.id for row in self.some(Capture.objects.all(), 4)], self.chance.choice([None, self.owner.pk]))

    def publish(self):
        publish(self.chance.choice(self.collections), self.chance.random() < 0.5)

    def remove(self):
        remove(Removal(self.some(ArchiveFile.objects.all())))

    def purge(self):
        if captures := self.some(Capture.objects.all(), 2):
            order_purge(plan_purge(captures), "Odredba")

    def add_rule(self):
        targets = [("url", self.url()), ("prefix", self.url()), ("domain", self.chance.choice([*HOSTS[:4], "si"]))]
        targets += [("collection", "druga"), *(("capture", row.id) for row in self.some(Capture.objects.all()))]
        soon = timezone.now().date() + timedelta(2)
        effects = [("hide", {}), ("embargo", {"age_days": 10}), ("embargo", {"until": soon}), ("record_only", {})]
        effects += [("allow", terms) for terms in ({}, {"until": soon}, {"role": "reader"}, {"networks": ROOM})]
        effect, terms = self.chance.choice(effects)
        add_rule(*self.chance.choice(targets), effect, **terms)

    def lift_rule(self):
        for rule in self.some(Rule.objects.all()):
            remove_rule(rule)

    def wait(self):
        pass_days(self.monkeypatch, 2)

    def step(self):
        kinds = [self.ingest, self.move, self.change_owner, self.publish, self.remove, self.purge, self.lift_rule]
        self.chance.choice([*kinds, self.ingest, self.wait, *[self.add_rule] * 6])()


@pytest.mark.parametrize("seed", range(2))
def test_counts_are_exact_after_any_changes(archive, reader, monkeypatch, seed):
    story = Story(archive, reader, seed, monkeypatch)
    for _ in range(3):
        story.ingest()
    for _ in range(8):
        for _ in range(4):
            story.step()
        assert_exact(PUBLIC, viewer_for(reader), Viewer(role=Role.LIBRARIAN, address="192.0.2.7"))

    def rows():
        return [
            sorted(model.objects.values_list(*(field.name for field in model._meta.fields if field.name != "id")))
            for model in (PageShare, Tally, SiteSummary, Total)
        ]

    kept = rows()
    call_command("recount", "--json")
    assert rows() == kept


def test_a_closed_capture_counts_for_those_with_an_exception_to_every_rule(archive, reader):
    archive.add_records(*pages("x.si", 3))
    add_rule("collection", "main", "hide")
    add_rule("domain", "x.si", "allow", networks=ROOM)
    add_rule("url", "https://x.si/0", "hide")
    add_rule("url", "https://x.si/1", "allow", role="reader")
    viewers = (PUBLIC, viewer_for(reader), Viewer(address="192.0.2.7"))
    assert [VisibleCounts(Policy.load(viewer)).figures()[0].pages for viewer in viewers] == [0, 1, 2]


def test_an_embargo_by_age_lets_go_day_by_day(archive, monkeypatch):
    add_rule("collection", ensure_collection("main").name, "embargo", age_days=30)
    archive.add_records(
        *(record for age in (28, 29, 30) for record in pages(f"s{age}.si", 1, timezone.now() - timedelta(age)))
    )
    for open_pages in range(4):
        assert VisibleCounts(Policy.load()).figures()[0].pages == open_pages
        pass_days(monkeypatch, 1)


@pytest.mark.parametrize(
    ("scope", "target", "at_once"), [("prefix", "x.si/1*", 3), ("domain", "x.si", 3), ("collection", "velika", 2)]
)
def test_what_a_large_rule_may_close_is_left_out_until_it_is_counted(archive, monkeypatch, scope, target, at_once):
    monkeypatch.setattr(recounts, "PAGES_IN_A_STEP", 3)
    archive.add_records(*pages("x.si", 20), *pages("y.si", 1), collection="velika")
    archive.add_records(*pages("xy.si", 2))
    rule = add_rule(scope, target, "hide")
    counts = VisibleCounts(Policy.load())
    assert not counts.is_complete and counts.figures()[0].pages == at_once
    assert "x.si" not in [row.site for row in SiteList(counts)[:]] and not counts.figures(site="x.si")[0].pages
    recounts.enqueue_once("recount")
    archive.catch_up()
    assert_exact()
    remove_rule(rule)
    recounts.finish_recounts()
    assert_exact()


def test_a_new_rule_holds_when_the_database_cannot_be_written(archive):
    def full_disk(execute, sql, *others):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            raise OperationalError("database or disk is full")
        return execute(sql, *others)

    archive.add_records(*pages("x.si", 2), *pages("y.si", 1))
    add_rule("domain", "x.si", "hide")
    with connection.execute_wrapper(full_disk):
        assert [row.site for row in SiteList(VisibleCounts(Policy.load()))[:]] == ["y.si"]


def test_the_largest_sites_are_found_behind_larger_closed_ones(archive):
    archive.add_records(
        *(record for at in range(6) for record in pages(f"z{at}.si", 4)), collection="z", unpublished=True
    )
    archive.add_records(*(record for at in range(12) for record in pages(f"s{at:02}.si", 1 + at // 5)))
    sites = SiteList(VisibleCounts(Policy.load()))
    assert [row.site for row in (sites[0], *sites[1:3], sites[-1])] == ["s10.si", "s11.si", "s05.si", "s04.si"]


def test_external_items_count_in_their_collection_only(archive, client, tmp_path):
    def take(*urls):
        items = [{"id": str(at), "url": url, "title": "Knjiga", "text": "O čebelah."} for at, url in enumerate(urls)]
        (path := tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, items)))
        call_command("outside", str(path), "--collection", "dlib", "--json")

    def items():
        return VisibleCounts(Policy.load()).by_collection().get(library.id, PageCount()).pages

    archive.add_records(*pages("x.si", 1))
    take("https://x.si/0", "https://dlib.si/1", "https://dlib.si/1")
    library = Collection.objects.get(name="dlib")
    take("https://x.si/0", "https://dlib.si/1", "https://dlib.si/2")
    assert items() == 3
    add_rule("url", "https://dlib.si/2", "hide")
    assert items() == 2 == len(client.get("/collections/dlib").context["page"])
    assert_exact()
    remove(Removal.of_collection(library))
    assert items() == 0
    assert_exact()


def test_an_archive_is_counted_when_its_database_is_migrated(archive):
    archive.add_records(*pages("x.si", 3), warcs.response("https://y.si/a.png", b"PNG", type="image/png"))
    add_rule("url", "https://x.si/0", "hide")
    for model in (PageShare, Tally, SiteSummary, Total, Recount, CountedRules):
        model.objects.all().delete()
    call_command("migrate", verbosity=0, skip_checks=True)
    assert (totals.document_count(), totals.site_count()) == (3, 2)
    assert_exact()


def test_deltas_that_found_the_sums_taken_are_added_before_a_read(archive, reader, monkeypatch):
    story = Story(archive, reader, 5, monkeypatch)
    story.ingest()
    monkeypatch.setattr(locks, "try_sums", lambda: False)
    for change in (story.ingest, story.move, story.purge, story.change_owner, story.remove):
        change()
    assert WaitingDelta.objects.count() > 5
    assert_exact(PUBLIC, viewer_for(reader))
    assert not Tally.objects.filter(pages=0, captures=0, sites=0).exists()
