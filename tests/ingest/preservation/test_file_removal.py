import json

import pytest
from django.core.management import call_command

from ingest.archive.models import ArchiveFile, Capture, Document, LedgerState
from ingest.archive.payloads import open_payload
from perma.links.capture_links import cite_capture
from perma.models import Link
from tests import warcs
from tests.links import snap as snap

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
        [row.state["name"] for row in LedgerState.objects.filter(kind="file", state__isnull=False)]
        == [path.name[17:] for path in home.glob("archive/files/*/*")]
        == ["right.warc"]
    )


def test_a_file_left_in_place_is_never_deleted(archive, tmp_path, remove):
    archive.ingest(path := warcs.write(tmp_path / "theirs.warc", WRONG), in_place=True)
    remove(str(path), "--yes")
    assert path.exists() and not ArchiveFile.objects.exists()


def test_a_visitors_citation_is_withdrawn_and_does_not_prevent_the_removal(archive, remove, client):
    link = cite_capture(archive.add("https://x.si/", "<p>pomota</p>"))
    assert remove("crawl-1.warc.gz")["withdrawn"] == [link.code] and Link.objects.get().state == Link.State.DONE
    done = remove("crawl-1.warc.gz", "--yes")
    assert (done["removed"], done["links"], Capture.objects.count()) == (True, [link.code], 0)
    notice = client.get(f"/p/{link.code}")
    assert notice.status_code == 410 and "has removed what this link showed" in notice.text


def test_an_authors_snapshot_is_never_removed_by_the_way(snap, remove):
    link = snap()
    with pytest.raises(SystemExit):
        remove("--collection", "Snapshots", "--yes")
    assert Link.objects.get().state == Link.State.DONE and Capture.objects.filter(id=link.capture_id).exists()
