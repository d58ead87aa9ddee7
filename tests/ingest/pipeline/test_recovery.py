"""What was closed stays closed when the database is lost or older than `archive/`."""

import os
import shutil
from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule, remove_rule, rule_as_json
from ingest.archive import sidecars
from ingest.archive.collections import existing_collection, publish
from ingest.archive.models import ArchiveFile, Capture, Collection, Document, Resource, Rule
from ingest.jobs.runner import run_now
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.preservation.file_removal import Removal, remove
from tests import warcs

URL = "https://x.si/"


def lose_the_database():
    for model in (Capture, Document, ArchiveFile, Collection, Rule):
        model.objects.all().delete()


def back_up():
    """Return a function that restores the collections and rules of this moment."""
    rows = [*Collection.objects.all(), *Rule.objects.all()]

    def restore():
        Rule.objects.all().delete()
        for row in rows:
            row.save()

    return restore


@pytest.fixture(params=["lost", "older"])
def accident(request):
    """Return a function to call at backup time. It returns another, which causes the accident."""
    return back_up if request.param == "older" else lambda: lose_the_database


def public_after_recovery():
    run_now("recover")
    return sorted(Policy.load().captures(readable=True).values_list("url", flat=True))


def test_a_lost_database_is_filled_again_and_nothing_closed_comes_out(archive, reader, django_user_model):
    ids = {
        archive.add("https://x.si/1", "<p>stran</p>").id,
        archive.add("https://x.si/2", "<p>stran</p>", collection="Zaprta zbirka", unpublished=True).id,
        archive.add("https://x.si/3", "<p>stran</p>", owner=reader).id,
    }
    lose_the_database()
    django_user_model.objects.all().delete()
    assert run_now("recover").result["captures"] == 3
    assert {capture.id for capture in Capture.objects.all()} == ids
    assert archive.search("stran").urls == ["https://x.si/1"]
    django_user_model.objects.update(is_active=True)
    assert archive.search("stran", viewer_for(django_user_model.objects.get(username="reader"))).total == 2


def test_a_withdrawn_collection_stays_withdrawn(archive, accident):
    archive.add(URL, collection="volitve")
    happen = accident()
    publish(existing_collection("volitve"), False)
    happen()
    assert (public_after_recovery(), Capture.objects.count()) == ([], 1)


@pytest.mark.django_db(transaction=True)
def test_a_file_that_arrives_before_recovery_does_not_release_its_collection(archive):
    archive.add(URL, collection="volitve", unpublished=True)
    lose_the_database()
    archive.add(f"{URL}nova", collection="volitve")
    assert public_after_recovery() == []


def test_a_released_collection_comes_back_public_and_as_it_was_described(archive, client, librarian):
    archive.add(URL, collection="volitve", unpublished=True)
    client.force_login(librarian)
    client.post("/collections/volitve/edit", {"published": "yes"})
    described = {"title": "Volitve 2022", "description": "Strani strank.", "language": "en"}
    client.post("/collections/volitve/edit", described)
    lose_the_database()
    assert public_after_recovery() == [URL]
    assert Collection.objects.values(*described).get() == described


def test_a_removed_collection_leaves_its_name_free(archive):
    archive.add(URL, collection="volitve", unpublished=True)
    remove(Removal.of_collection(existing_collection("volitve")))
    archive.add(f"{URL}nova", collection="volitve")
    assert public_after_recovery() == [f"{URL}nova"]


def test_rules_come_back_as_they_last_stood(archive, accident):
    for path in ("sodba", "izjema", "pomota"):
        archive.add(f"{URL}{path}")
    add_rule("prefix", f"{URL}i", "on_site", networks="192.0.2.0/24")
    lifted = [add_rule("url", f"{URL}izjema", "allow"), add_rule("url", f"{URL}pomota", "hide")]
    happen = accident()
    add_rule("url", f"{URL}sodba", "embargo", until=date(2999, 1, 1), reason="Sklep")
    for rule in lifted:
        remove_rule(rule)
    before = [rule_as_json(rule) | {"id": rule.made_at} for rule in Rule.objects.order_by("id")]
    happen()
    assert public_after_recovery() == public_after_recovery() == [f"{URL}pomota"]
    assert [rule_as_json(rule) | {"id": rule.made_at} for rule in Rule.objects.order_by("id")] == before


def test_a_home_without_sidecars_of_collections_and_rules_gets_them(archive, home):
    archive.add(URL, collection="volitve")
    archive.add(f"{URL}sodba")
    publish(existing_collection("volitve"), False)
    add_rule("url", f"{URL}sodba", "hide")
    for folder in ("collections", "rules"):
        shutil.rmtree(home / "archive" / folder)
    run_now("recover")
    lose_the_database()
    assert (public_after_recovery(), Capture.objects.count()) == ([], 2)


def test_the_old_sidecars_of_files_that_the_database_has_are_not_read(archive, monkeypatch):
    archive.add(URL)
    read, reading = [], sidecars.read
    run_now("recover")
    for path in sidecars.folder("deposits").rglob("*.json"):
        os.utime(path, (0, 0))
    monkeypatch.setattr(sidecars, "read", lambda path: read.append(path) or reading(path))
    run_now("recover")
    assert [path.parent.name for path in read] == ["collections"]


def test_a_start_looks_for_stale_documents_only_among_those_changed_since_the_last(archive):
    archive.add(URL, "<p>Lipa</p>")
    run_now("reanalyse")
    Resource.objects.update(changed_at=timezone.now() - timedelta(days=1))
    Document.objects.update(analyser="unseen")
    assert run_now("reanalyse").result["documents"] == 0
    Document.objects.update(analyser="lemmagen")
    Document.objects.filter(id=archive.add(f"{URL}nova", "<p>Breza</p>").document_id).update(analyser="classla")
    assert run_now("reanalyse").result["documents"] == 1


def test_an_older_database_learns_that_a_file_joined_a_closed_collection(archive, tmp_path):
    crawl = warcs.write(tmp_path / "crawl.warc.gz", warcs.response(URL, "<p>stran</p>"))
    ingest_paths([crawl], IngestOptions("prva", workers=1))
    assert public_after_recovery() == [URL]
    ingest_paths([crawl], IngestOptions("zaprta", workers=1))
    add_rule("collection", "zaprta", "block", reason="A test")
    Rule.objects.all().delete()
    Collection.objects.filter(name="zaprta").delete()
    assert public_after_recovery() == []


def test_verify_does_not_pass_an_archive_whose_database_was_lost(archive):
    archive.add(URL, "<p>stran</p>")
    lose_the_database()
    with pytest.raises(CommandError, match="knows none of the files"):
        call_command("verify")
