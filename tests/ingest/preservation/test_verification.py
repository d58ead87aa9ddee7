import gzip
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.archive.models import ArchiveFile, Capture
from ingest.archive.storage import path_of
from ingest.jobs.runner import run_now
from ingest.preservation import fixity
from ingest.preservation.fixity import FixityState, fixity_of
from ingest.preservation.models import Verification
from ingest.preservation.verification import affected_captures, verify_files
from tests import warcs

RECORDS = [
    warcs.response(f"https://x.si/{name}", f"Stran {name}", type="a/b", headers={"Server": name}) for name in "abc"
]


def verify():
    return list(verify_files(ArchiveFile.objects.all(), lambda done, total: None))


def flip(file, at):
    content = bytearray((path := path_of(file)).read_bytes())
    content[at] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)


def states():
    return [fixity_of(capture).state for capture in Capture.objects.order_by("url")]


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_a_flipped_byte_anywhere_is_found_and_never_blamed_on_another_record(archive, name):
    archive.ingest(warcs.write(archive.folder / name, *RECORDS))
    file, capture = ArchiveFile.objects.get(), Capture.objects.get(url="https://x.si/b")
    for at in range(capture.offset, capture.offset + capture.length, 7):
        flip(file, at)
        [found] = verify()
        assert not found.sound and found.found_sha256 != file.sha256
        assert {finding["offset"] for finding in found.damage} <= {capture.offset, None}, at
        assert capture in affected_captures(found)
        flip(file, at)
    assert verify()[0].sound


@pytest.mark.parametrize("text", [b"Stran b", b"Server: b", b"x.si/b"])
def test_a_changed_payload_header_or_address_marks_its_capture(archive, client, text):
    source = warcs.write(archive.folder / "crawl.warc", *RECORDS)
    archive.ingest(source)
    archive.add_records(warcs.revisit("https://x.si/d", "Stran b", time="2021"))
    assert set(states()) == {FixityState.UNCHECKED}
    flip(ArchiveFile.objects.get(name="crawl.warc"), source.read_bytes().index(text) + 1)
    assert {capture.url[-1] for capture in affected_captures(verify()[0])} == {"b", "d"}
    assert states() == [FixityState.SOUND, FixityState.DAMAGED, FixityState.SOUND, FixityState.DAMAGED]
    assert [client.get(f"/web/2020id_/https://x.si/{name}").status_code for name in "abd"] == [200, 503, 503]
    assert not fixity.check().ok

    archive.ingest(source)
    verify()
    assert set(states()) == {FixityState.SOUND} and fixity.check().ok
    assert [check.sound for check in Verification.objects.filter(name="crawl.warc").order_by("at")] == [False, True]


def test_a_missing_file_is_named(archive):
    archive.add_records(*RECORDS)
    path_of(ArchiveFile.objects.get()).unlink()
    assert "cannot be read" in verify()[0].damage[0]["message"]
    assert set(states()) == {FixityState.DAMAGED}


def test_a_digest_that_was_wrong_when_deposited_is_a_doubt_and_no_damage(archive):
    archive.ingest(
        warcs.write(archive.folder / "a.warc", RECORDS[0].replace(b"Stran", b"Strah"), b"junk\r\n", RECORDS[1])
    )
    [found] = verify()
    assert found.sound and [doubt["offset"] for doubt in found.doubts] == [0]
    flip(found.file, found.file.size - 6)
    assert states() == [FixityState.SOUND] * 2 and verify() and states() == [FixityState.SOUND, FixityState.DAMAGED]


def test_packages_and_files_gzipped_as_a_whole_are_checked_too(archive, home):
    archive.folder.mkdir()
    (archive.folder / "whole.warc.gz").write_bytes(gzip.compress(b"".join(RECORDS[:2])))
    with zipfile.ZipFile(archive.folder / "a.wacz", "w") as package:
        package.writestr("archive/a.warc", RECORDS[2])
    archive.ingest(archive.folder)
    for copy in (home / "cache" / "unpacked").iterdir():
        copy.write_bytes(b"spoilt")
    assert [(check.sound, check.records) for check in verify()] == [(True, 1), (True, 2)]
    file = ArchiveFile.objects.get(name="a.wacz")
    flip(file, path_of(file).read_bytes().index(b"Stran"))
    assert verify()[0].damage[0]["member"] == "archive/a.warc"


def test_the_schedule_checks_each_file_when_it_is_due(archive, settings):
    archive.add_records(*RECORDS)
    assert run_now("verify").result["checked"] == 0
    ArchiveFile.objects.update(added_at=timezone.now() - timedelta(days=2))
    assert [run_now("verify").result["checked"] for _run in range(2)] == [1, 0]
    Verification.objects.update(at=timezone.now() - timedelta(days=settings.HRAMBA_VERIFY_DAYS + 1))
    assert run_now("verify").result == {"checked": 1, "damaged": 0}
