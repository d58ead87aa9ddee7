import json

import pytest
from django.core.management import call_command

from ingest.archive.access import viewer_for
from ingest.archive.deposits import notes
from ingest.archive.models import ArchiveFile, Capture, Collection, Document
from ingest.archive.payloads import open_payload
from ingest.archive.recovery import recover_deposits
from tests import warcs

SHARED, WRONG = (
    warcs.response("https://x.si/", "<p>skupna stran</p>"),
    warcs.response("https://y.si/", "<p>napačna stran</p>"),
)


@pytest.fixture
def remove(capsys):
    def run(*arguments):
        call_command("remove", *arguments, "--json")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def two_files(archive, tmp_path):
    archive.ingest(warcs.write(tmp_path / "wrong.warc.gz", SHARED, WRONG), collection="wrong")
    revisit = warcs.revisit("https://y.si/", "<p>napačna stran</p>", time="2021")
    archive.ingest(warcs.write(tmp_path / "right.warc", SHARED, revisit), collection="right")


def test_without_yes_it_only_lists_what_it_touches(two_files, remove):
    listed = remove("wrong.warc.gz")
    assert (listed["captures"], listed["revisits"], listed["removed"]) == (1, 1, False)
    assert Capture.objects.count() == 3


@pytest.mark.parametrize("named", [["wrong.warc.gz"], ["--collection", "Wrong"]])
def test_what_another_file_holds_stays(archive, two_files, remove, home, named):
    assert remove(*named, "--yes")["removed"]
    assert archive.search("stran").urls == ["https://x.si/"] and Document.objects.count() == 1
    kept = Capture.objects.get(url="https://x.si/")
    assert open_payload(kept).read(100) == b"<p>skupna stran</p>"
    assert [collection.name for collection in kept.collections.all()] == ["right"]
    assert (
        [note["name"] for note in notes()]
        == [path.name[17:] for path in home.glob("archive/files/*/*")]
        == ["right.warc"]
    )


def test_a_file_left_in_place_is_never_deleted(archive, tmp_path, remove):
    archive.ingest(path := warcs.write(tmp_path / "theirs.warc", WRONG), in_place=True)
    remove(str(path), "--yes")
    assert path.exists() and not ArchiveFile.objects.exists()


def test_a_lost_database_is_filled_again_and_nothing_closed_comes_out(archive, reader, django_user_model):
    ids = {
        archive.add("https://x.si/1", "<p>stran</p>").id,
        archive.add("https://x.si/2", "<p>stran</p>", collection="Zaprta zbirka", unpublished=True).id,
        archive.add("https://x.si/3", "<p>stran</p>", owner=reader).id,
    }
    for model in (Capture, Document, ArchiveFile, Collection, django_user_model):
        model.objects.all().delete()
    assert recover_deposits(lambda done, total: None).captures == 3
    assert {capture.id for capture in Capture.objects.all()} == ids
    assert archive.search("stran").urls == ["https://x.si/1"]
    django_user_model.objects.update(is_active=True)
    assert archive.search("stran", viewer_for(django_user_model.objects.get(username="reader"))).total == 2
