"""What was closed stays closed when the database is lost or older than `archive/`."""

import shutil
from datetime import date

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core import serializers
from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import connection, transaction

from ingest.access import Policy, Role, viewer_for
from ingest.access.rule_entries import rule_as_json
from ingest.access.rules import add_rule, remove_rule
from ingest.archive import ledger, storage
from ingest.archive.collections import describe, existing_collection, publish
from ingest.archive.memberships import set_collections
from ingest.archive.models import ArchiveFile, Capture, Collection, Document, Rule
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from ingest.jobs.runner import run_now
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.preservation.file_removal import Removal, remove
from portal.accounts.api_keys import make_key, revoke, user_for_key
from portal.accounts.models import ApiKey
from portal.accounts.users import change_user
from tests import warcs

URL = "https://x.si/"
MODELS = [User, ApiKey, *apps.get_app_config("archive").get_models()]


pytestmark = pytest.mark.django_db(transaction=True)


def lose_the_database():
    call_command("flush", interactive=False)


def back_up():
    """Return a function that restores the database of this moment."""
    rows = list(serializers.deserialize("python", serializers.serialize("python", every_row())))

    def restore():
        lose_the_database()
        with transaction.atomic():
            for row in rows:
                row.save()
            for statement in connection.ops.sequence_reset_sql(no_style(), MODELS):
                connection.cursor().execute(statement)

    return restore


def every_row():
    return (row for model in MODELS for row in model.objects.all())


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
    assert run_now("recover").result["captures"] == 3
    assert {capture.id for capture in Capture.objects.all()} == ids
    assert archive.search("stran").urls == ["https://x.si/1"]
    assert archive.search("stran", viewer_for(django_user_model.objects.get(username="reader"))).total == 2


def test_a_withdrawn_collection_stays_withdrawn(archive, accident):
    archive.add(URL, collection="volitve")
    happen = accident()
    publish(existing_collection("volitve"), False)
    happen()
    assert (public_after_recovery(), Capture.objects.count()) == ([], 1)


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


def test_a_start_analyses_again_only_what_another_analyser_made(archive):
    archive.add(URL, "<p>Lipa</p>")
    assert run_now("reanalyse").result["documents"] == 0
    Document.objects.filter(id=archive.add(f"{URL}nova", "<p>Breza</p>").document_id).update(analyser="classla")
    assert run_now("reanalyse").result["documents"] == 1


def test_an_older_database_learns_that_a_file_joined_a_closed_collection(archive, tmp_path):
    crawl = warcs.write(tmp_path / "crawl.warc.gz", warcs.response(URL, "<p>stran</p>"))
    ingest_paths([crawl], IngestOptions("prva", workers=1))
    assert public_after_recovery() == [URL]
    happen = back_up()
    ingest_paths([crawl], IngestOptions("zaprta", workers=1))
    add_rule("collection", "zaprta", "block", reason="A test")
    happen()
    assert public_after_recovery() == []


def test_verify_does_not_pass_an_archive_whose_database_was_lost(archive):
    archive.add(URL, "<p>stran</p>")
    lose_the_database()
    with pytest.raises(CommandError, match="knows none of the files"):
        call_command("verify")


def test_a_lost_ledger_is_written_again_from_the_database(archive, home):
    archive.add(URL, collection="volitve")
    archive.add(f"{URL}sodba")
    publish(existing_collection("volitve"), False)
    add_rule("url", f"{URL}sodba", "hide")
    shutil.rmtree(home / "archive" / "ledger")
    ledger.repair()
    lose_the_database()
    assert (public_after_recovery(), Capture.objects.count()) == ([], 2)


def test_a_start_reads_no_file_that_the_database_has(archive, monkeypatch):
    archive.add(URL)
    monkeypatch.setattr(storage, "sha256_of", pytest.fail)
    assert public_after_recovery() == [URL]


def test_what_was_removed_stays_removed(archive, accident):
    for name in ("ostane", "napacna"):
        archive.add(f"{URL}{name}")
    archive.add(f"{URL}zbirka", collection="poskus")
    happen = accident()
    remove(Removal([ArchiveFile.objects.get(name="crawl-2.warc.gz")]))
    remove(Removal.of_collection(existing_collection("poskus")))
    happen()
    assert public_after_recovery() == [f"{URL}ostane"]
    assert (Capture.objects.count(), [collection.name for collection in Collection.objects.all()]) == (1, ["main"])


def test_a_file_that_was_moved_out_of_a_public_collection_stays_out(archive, accident):
    archive.add(URL)
    archive.add(f"{URL}druga", collection="zaprta", unpublished=True)
    happen = accident()
    set_collections(ArchiveFile.objects.get(name="crawl-1.warc.gz"), [existing_collection("zaprta")])
    assert list(Policy.load().captures()) == []
    happen()
    assert (public_after_recovery(), Capture.objects.count()) == ([], 2)


def test_closed_accounts_revoked_keys_and_old_passwords_stay_dead(librarian, reader, accident):
    librarian.set_password("staro geslo")
    librarian.save()
    keys = [make_key(librarian, "stays"), make_key(librarian, "revoked"), make_key(reader)]
    happen = accident()
    revoke(ApiKey.objects.get(name="revoked"))
    change_user(reader, Role.READER, active=False)
    change_user(librarian, Role.READER, active=True)
    librarian.set_password("novo geslo")
    librarian.save()
    happen()
    ledger.catch_up()
    [user, *others] = map(user_for_key, keys)
    assert (user.username, user.is_staff, user.check_password("staro geslo"), others) == (
        "librarian",
        False,
        False,
        [None] * 2,
    )


def test_a_good_copy_mends_a_file_where_it_was(archive):
    archive.add(URL, "<p>stran</p>", collection="zaprta", unpublished=True)
    storage.path_of(ArchiveFile.objects.get()).write_bytes(b"damaged")
    assert not archive.ingest(archive.folder / "crawl-1.warc.gz").errors
    file = ArchiveFile.objects.get()
    assert storage.sha256_of(storage.path_of(file)) == file.sha256
    assert (public_after_recovery(), [collection.name for collection in Collection.objects.all()]) == ([], ["zaprta"])


def test_a_file_that_was_left_in_place_is_copied_when_it_is_ingested_again(archive, tmp_path):
    crawl = warcs.write(tmp_path / "crawl.warc.gz", warcs.response(URL, "<p>stran</p>"))
    archive.ingest(crawl, in_place=True)
    archive.ingest(crawl)
    crawl.unlink()
    lose_the_database()
    assert public_after_recovery() == [URL]


def test_another_file_at_the_place_of_a_lost_one_is_not_published(archive, tmp_path):
    archive.ingest(
        warcs.write(tmp_path / "a.warc", warcs.response(URL)), collection="zaprta", unpublished=True, in_place=True
    )
    warcs.write(tmp_path / "a.warc", warcs.response(f"{URL}novejsa"))
    lose_the_database()
    assert "missing or damaged" in run_now("recover").result["errors"][0]["message"]
    assert public_after_recovery() == []


def test_a_collection_is_found_by_its_new_title_and_no_two_share_one(archive):
    archive.add(URL, collection="osnutek", unpublished=True)
    describe(existing_collection("osnutek"), title="Volitve 2026")
    archive.add(f"{URL}nova", collection="volitve  2026")
    assert (public_after_recovery(), Collection.objects.count()) == ([], 1)
    archive.add(f"{URL}tretja")
    with pytest.raises(Refusal, match="Another collection"):
        describe(existing_collection("main"), title="Osnutek")


def test_unpublished_never_closes_the_default_collection(archive):
    archive.add(URL, unpublished=True)
    with pytest.raises(Refusal, match="already public"):
        archive.add(f"{URL}druga", collection="main", unpublished=True)
    archive.add(f"{URL}javna")
    assert public_after_recovery() == [f"{URL}javna"]


def test_a_file_that_was_removed_and_came_back_private_stays_private(archive, reader):
    archive.add(URL)
    happen = back_up()
    remove(Removal(list(ArchiveFile.objects.all())))
    archive.ingest(archive.folder / "crawl-1.warc.gz", owner=reader)
    happen()
    assert (public_after_recovery(), Capture.objects.get().owner) == ([], reader)


def test_a_queued_ingest_does_not_bring_back_a_collection_that_was_removed_meanwhile(archive, tmp_path):
    crawl = warcs.write(tmp_path / "crawl.warc.gz", warcs.response(URL))
    call_command("ingest", crawl, "--collection", "poskus", "--queue")
    remove(Removal.of_collection(existing_collection("poskus")))
    archive.catch_up()
    assert not Collection.objects.exists() and "no collection “poskus”" in Job.objects.get(kind="ingest").error
