"""Nothing is published by the way through an upload, a watched folder or a move."""

import os
import time
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.archive.collections import describe, ensure_collection, publish
from ingest.archive.models import ArchiveFile, Collection, LogEntry
from ingest.jobs.runner import run_now
from ingest.preservation.file_removal import Removal, remove
from portal.accounts.api_keys import make_key
from portal.operations import uploads
from portal.operations.models import WatchedFolder
from tests import warcs
from tests.browsers import Tab, browser

RECORD = warcs.response("https://x.si/", "<p>Lipa cveti.</p>")


def public():
    return Policy.load().captures().count()


def upload(tab, content=RECORD, **typed):
    return tab.send(form="upload", file=SimpleUploadedFile("a.warc", content), **typed)


def file_tab(user):
    return Tab(browser(user), f"/operations/files/{ArchiveFile.objects.earliest('id').sha256}", "collections")


@pytest.fixture
def tab(archive, librarian):
    describe(ensure_collection("zaprta", published=False), title="Zapuščina")
    return Tab(browser(librarian), "/operations/intake", "file")


@pytest.mark.parametrize("title", ["zaprta", "ZAPUSCINA "])
def test_an_existing_name_or_title_makes_no_twin(tab, title):
    upload(tab, collection="+public", new_collection=title)
    assert tab.response.status_code == 400 and "already such a collection: Zapuščina (unpublished)" in tab.text
    assert Collection.objects.count() == 1


def test_an_upload_joins_the_chosen_collection(tab, archive):
    upload(tab, collection="zaprta:unpublished")
    archive.catch_up()
    assert (ArchiveFile.objects.get().collections.get().name, public()) == ("zaprta", 0)
    assert "Collection: Zapuščina (unpublished)." in Tab(tab.client, tab.address).text


def test_a_collection_that_was_published_meanwhile_is_refused(tab):
    publish(Collection.objects.get())
    assert "has changed since" in upload(tab, collection="zaprta:unpublished").text


@pytest.mark.parametrize("by_api", [False, True])
def test_a_known_file_is_copied_and_stays_where_it_is(tab, archive, client, librarian, tmp_path, by_api):
    (path := tmp_path / "a.warc").write_bytes(RECORD)
    archive.ingest(path, collection="zaprta", in_place=True)
    if by_api:
        key = {"Authorization": f"ApiKey {make_key(librarian)}"}
        client.post("/api/v1/files", {"file": SimpleUploadedFile("a.warc", RECORD)}, headers=key)
    else:
        upload(tab, collection="+known")
    archive.catch_up()
    assert ArchiveFile.objects.get().path.startswith("archive/") and public() == 0


def test_a_refused_or_failed_upload_leaves_nothing(tab, home, monkeypatch):
    assert "no file with this content" in upload(tab, collection="+known").text
    monkeypatch.setattr(uploads, "enqueue", lambda *args, **options: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        upload(tab, collection="zaprta:unpublished")
    assert not list(home.glob("incoming/*"))


def test_a_watched_folder_follows_its_own_collection_and_no_other(tab, archive, tmp_path):
    def drop(name):
        path = warcs.write(tmp_path / "drop" / f"{name}.warc", warcs.response(f"https://x.si/{name}"))
        os.utime(path, (time.time() - 100,) * 2)
        run_now("watch")
        archive.catch_up()

    (tmp_path / "drop" / "inner").mkdir(parents=True)
    tab.field = "path"
    tab.send(form="folder", path=tmp_path / "drop", collection="zaprta:unpublished")
    tab.send(form="folder", path=tmp_path / "drop" / "inner", collection="+public", new_collection="b")
    assert "is already watched" in tab.text and WatchedFolder.objects.count() == 1
    describe(Collection.objects.get(), title="Drugače")
    drop("a")
    assert ArchiveFile.objects.get().collections.get().name == "zaprta"
    remove(Removal.of_collection(Collection.objects.get()))
    drop("b")
    assert not Collection.objects.exists()
    ensure_collection("zaprta")
    drop("c")
    assert not ArchiveFile.objects.exists()
    assert "Its collection has been removed" in Tab(tab.client, "/operations/intake").text


def test_a_mistaken_publication_is_undone_and_the_rest_is_named(archive, librarian):
    archive.add_records(RECORD, warcs.response("https://x.si/b"))
    archive.add_records(RECORD, collection="Druga")
    assert "at least one collection" in file_tab(librarian).send(collections=None).text
    tab = file_tab(librarian).send(collections=None, new_collection="Zaprta")
    assert public() == 1 and "1 of its captures is public in “Druga”" in tab.text
    entry = LogEntry.objects.get(action="file moved")
    assert (entry.by, entry.details["before"], entry.details["after"]) == ("librarian", "main", "zaprta")


def test_a_move_says_first_how_much_it_publishes(archive, librarian):
    ensure_collection("main")
    archive.add_records(RECORD, collection="zaprta", unpublished=True)
    tab = file_tab(librarian).send(collections="main")
    assert public() == 0 and "publishes up to 1 capture" in tab.text
    tab.send(seal=tab.page.xpath("//button[@name='seal']/@value")[0])
    assert public() == 1


def test_a_tab_left_open_does_not_publish_again(archive, librarian):
    archive.add_records(RECORD)
    stale = file_tab(librarian)
    file_tab(librarian).send(collections=None, new_collection="Zaprta")
    stale.send()
    assert public() == 0


def test_the_command_moves_and_publishes_only_when_told(archive):
    archive.add_records(RECORD)
    call_command("move", "crawl-1.warc.gz", "zaprta", "--unpublished", stdout=(said := StringIO()))
    assert public() == 0 and "zaprta (unpublished)" in said.getvalue()
    with pytest.raises(CommandError, match="may publish: 1"):
        call_command("move", "crawl-1.warc.gz", "main")
    call_command("move", "crawl-1.warc.gz", "main", "--yes")
    assert public() == 1


def test_leaving_a_hidden_collection_counts_as_publishing(archive):
    archive.add_records(RECORD)
    archive.ingest(archive.folder, collection="druga")
    add_rule("collection", "druga", "hide")
    with pytest.raises(CommandError, match="may publish: 1"):
        call_command("move", "crawl-1.warc.gz", "main")


def test_a_snapshot_is_not_moved(archive):
    archive.add_records(RECORD, collection="Snapshots")
    with pytest.raises(CommandError, match="snapshot's file is not moved"):
        call_command("move", "crawl-1.warc.gz", "zaprta", "--unpublished")
