import gzip
import zipfile

import pytest
from django.db import transaction
from warcio.archiveiterator import ArchiveIterator

from ingest.archive.deposits import file_state
from ingest.archive.models import ArchiveFile, Capture, LogEntry, Tombstone
from ingest.archive.payloads import open_payload
from ingest.archive.storage import path_of, sha256_of
from ingest.exceptions import Refusal
from ingest.jobs.runner import run_now
from ingest.pipeline.ownership import open_to_public, set_owner
from ingest.preservation.pdf_copies import store_copy
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from tests import warcs

URL, LIBEL = "https://x.si/clanek", "obrekovanje"
PAGE = warcs.response(URL, f"<p>{LIBEL}")
PAGE_ID = PAGE.split(b"WARC-Record-ID: ")[1].split()[0].decode()
BEFORE, AFTER = warcs.response("https://x.si/", "<p>prej"), warcs.response("https://www2.x.si/clanek", "<p>potem")
RECORDS = [
    BEFORE,
    PAGE,
    warcs.request(URL, body=LIBEL),
    warcs.record("metadata", URL, LIBEL.encode(), fields={"WARC-Concurrent-To": PAGE_ID}),
    warcs.record("conversion", URL, LIBEL.encode(), fields={"WARC-Refers-To": PAGE_ID}),
    warcs.resource(f"urn:text:{URL}", LIBEL, type="text/plain"),
    AFTER,
]


def write(folder, name):
    folder.mkdir(exist_ok=True)
    path = folder / name
    if name == "whole.warc.gz":
        path.write_bytes(gzip.compress(b"".join(RECORDS)))
    elif name == "package.wacz":
        with zipfile.ZipFile(path, "w") as package:
            package.writestr("archive/a.warc.gz", warcs.gzipped(*RECORDS[:-1]))
            package.writestr("archive/b.warc", AFTER, zipfile.ZIP_DEFLATED)
            package.writestr("pages/pages.jsonl", LIBEL)
    else:
        warcs.write(path, *RECORDS)
    return path


def purge(*targets):
    order_purge(plan_purge(captures_named(targets)), "Odredba 12/2026", by="uprava")
    return finish_purges()


def holders_of_libel(home):
    paths = [path for folder in ("archive", "cache") for path in (home / folder).rglob("*") if path.is_file()]
    contents = {
        path: gzip.decompress(data) if (data := path.read_bytes())[:2] == b"\x1f\x8b" else data for path in paths
    }
    return [path.name for path, content in contents.items() if LIBEL.encode() in content]


def others_are_whole():
    return sorted(open_payload(capture).read(99) for capture in Capture.objects.all()) == [b"<p>potem", b"<p>prej"]


@pytest.mark.parametrize("name", ["plain.warc", "records.warc.gz", "whole.warc.gz", "package.wacz"])
def test_the_file_is_replaced_by_one_without_the_records(archive, home, client, name):
    source = write(archive.folder, name)
    archive.ingest(source)
    assert archive.search(LIBEL).urls and holders_of_libel(home)
    purge(URL)

    file = ArchiveFile.objects.get()
    with path_of(file).open("rb") as stream:
        assert [record.content_stream().read() for record in ArchiveIterator(stream)] == [b"<p>prej", b"<p>potem"]
    assert others_are_whole() and not holders_of_libel(home)
    assert (archive.search(LIBEL).urls, archive.search("prej").urls) == ([], ["https://x.si/"])
    logged = LogEntry.objects.get(action="file purged")
    assert (logged.details["sha256_before"], logged.details["sha256_after"]) == (
        sha256_of(source),
        sha256_of(path_of(file)),
    )
    gone = client.get(f"/web/{warcs.TIME}/{URL}")
    assert gone.status_code == 410 and "Odredba 12/2026" in gone.text


def test_every_copy_goes_and_none_comes_back(archive, home):
    source = write(archive.folder, "a.warc")
    archive.ingest(source)
    archive.add_records(PAGE, collection="other")
    store_copy(Capture.objects.get(url=URL), LIBEL.encode(), "Chromium")
    assert len(purge(PAGE_ID)) == 3
    assert not holders_of_libel(home)
    assert "purged" in archive.ingest(source).errors[0]["message"]
    archive.add_records(PAGE, BEFORE)
    assert others_are_whole()


def test_the_plan_names_revisits_and_twins_and_changes_nothing(archive):
    archive.ingest(write(archive.folder, "a.warc"), in_place=True)
    archive.add_records(warcs.revisit(URL, f"<p>{LIBEL}", time="2021"), warcs.response("https://y.si/", f"<p>{LIBEL}"))
    plan = plan_purge(captures_named([f" https://archive.example/web/{warcs.TIME}/{URL} ", ""]))
    assert [capture.url for capture in plan.captures] == [URL, f"urn:text:{URL}"]
    assert ([revisit.time.year for revisit in plan.revisits()], [capture.url for capture in plan.twins()]) == (
        [2021],
        ["https://y.si/"],
    )
    assert [file.name for file in plan.files_outside()] == ["a.warc"]
    assert not Tombstone.objects.exists()


def test_a_private_or_unpublished_file_stays_so(archive, reader):
    archive.ingest(write(archive.folder, "a.warc"), owner=reader, collection="new", unpublished=True)
    purge(URL)
    assert set(Capture.objects.values_list("owner", "collections__published")) == {(reader.id, False)}


def test_a_purge_that_was_cut_off_is_finished_at_the_next_start(archive, home):
    archive.ingest(write(archive.folder, "a.warc"))
    for url in (URL, "https://x.si/"):
        order_purge(plan_purge(captures_named([url])), "Odredba")
    assert holders_of_libel(home)
    assert [len(run_now("purge").result) for _start in range(2)] == [1, 0]
    assert not holders_of_libel(home) and open_payload(Capture.objects.get()).read(99) == b"<p>potem"


def test_an_older_database_brings_nothing_back(archive):
    archive.ingest(write(archive.folder, "a.warc"))
    with transaction.atomic():
        purge(URL)
        transaction.set_rollback(True)
    assert Capture.objects.filter(url=URL).exists()
    run_now("recover")
    assert others_are_whole() and ArchiveFile.objects.count() == 1 and Tombstone.objects.filter(url=URL).exists()


def test_a_purge_is_refused_with_its_cause(archive):
    archive.ingest(write(archive.folder, "a.warc"))
    with pytest.raises(Refusal, match="holds no capture"):
        captures_named([URL, "https://x.si/other"])
    with pytest.raises(Refusal, match="needs a reason"):
        order_purge(plan_purge(captures_named([URL])), " ")
    (path := path_of(ArchiveFile.objects.get())).chmod(0o644)
    path.write_bytes(path.read_bytes().replace(b"prej", b"prek"))
    with pytest.raises(Refusal, match="damaged"):
        plan_purge(captures_named([URL]))
    assert not Tombstone.objects.exists()


def test_each_other_capture_stays_as_private_or_public_as_it_was(archive, reader):
    archive.ingest(write(archive.folder, "a.warc"), owner=reader)
    opened, closed = (Capture.objects.get(url=url).id for url in ("https://x.si/", "https://www2.x.si/clanek"))
    open_to_public([opened])
    purge(URL)
    assert dict(Capture.objects.values_list("id", "owner")) == {opened: None, closed: reader.id}
    state = file_state(ArchiveFile.objects.get().sha256)
    assert (state["owner"], state["public"]) == (reader.username, [opened])


def test_a_capture_made_private_in_a_public_file_stays_private(archive, reader):
    archive.ingest(write(archive.folder, "a.warc"))
    closed = Capture.objects.get(url="https://x.si/").id
    set_owner([closed], reader.id)
    purge(URL)
    assert list(Capture.objects.exclude(owner=None).values_list("id", flat=True)) == [closed]
