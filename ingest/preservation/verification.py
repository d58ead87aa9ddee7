"""Verification of archive files: it compares checksums, finds the changed records, and keeps the history."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext as _

from ingest.archive import storage
from ingest.archive.deposits import file_lock
from ingest.archive.models import ArchiveFile, Capture
from ingest.archive.volumes import delete_unpacked
from ingest.bulk import batched, insert_rows
from ingest.jobs.runner import RunningJob
from ingest.preservation.fixity import damaged_files, files_due
from ingest.preservation.models import Damage, Verification
from ingest.preservation.record_checks import RecordFinding, VolumeInspection, inspect_volume
from ingest.progress import Report

MAX_FINDINGS = 1000


def verify_job(job: RunningJob, everything: bool = False) -> dict[str, int]:
    files = ArchiveFile.objects.all() if everything else files_due()
    verdicts = [verification.sound for verification in verify_files(files, job.report)]
    return {"checked": len(verdicts), "damaged": verdicts.count(False)}


def reverify_job(job: RunningJob, file_ids: Sequence[int] = ()) -> dict[str, int]:
    verdicts = reverify_mended(file_ids)
    return {"checked": len(verdicts), "damaged": verdicts.count(False)}


def reverify_mended(file_ids: Sequence[int] = ()) -> list[bool]:
    """Check again the damaged files that were replaced since their check, or are named. Return which are sound."""
    ids = []
    for check in damaged_files().select_related("file").defer("damage", "doubts"):
        if check.file and (check.file.id in file_ids or _is_replaced(check.file, check)):
            ids.append(check.file.id)
    files = (ArchiveFile.objects.filter(id__in=batch) for batch in batched(ids))
    return [check.sound for batch in files for check in verify_files(batch, lambda done, total: None)]


def verify_files(files: QuerySet[ArchiveFile], report: Report) -> Iterator[Verification]:
    done, total = 0, files.aggregate(size=Sum("size"))["size"] or 0
    for file_id, sha256, size in list(files.order_by("id").values_list("id", "sha256", "size")):
        report(done, total)
        with file_lock(sha256):
            file = ArchiveFile.objects.filter(id=file_id).first()
            verification = _verify(file) if file else None
        if verification:
            yield verification
        done += size


def affected_captures(verification: Verification) -> QuerySet[Capture]:
    """Return the damaged captures, or all the file's if the damage has no offset, with their revisits."""
    if any(finding["offset"] is None for finding in verification.damage):
        hit = Capture.objects.filter(volume__file=verification.file)
    else:
        hit = Capture.objects.filter(id__in=Damage.objects.filter(file=verification.file).values("capture"))
    return Capture.objects.filter(id__in=hit.values("id").union(Capture.objects.filter(original__in=hit).values("id")))


def _is_replaced(file: ArchiveFile, check: Verification) -> bool:
    # A copy keeps its original's mtime, so only the ctime tells.
    with suppress(OSError):
        return storage.path_of(file).stat().st_ctime > check.at.timestamp()
    return False


def _verify(file: ArchiveFile) -> Verification:
    try:
        checksum = storage.sha256_of(storage.path_of(file))
    except OSError as error:
        message = _("The file cannot be read: %(cause)s.") % {"cause": error.strerror}
        return _store_verification(file, "", VolumeInspection(damage=[RecordFinding("", None, message)]))
    found = _inspect(file)
    if checksum != file.sha256:
        _explain_change(file, found)
    elif found.damage:
        delete_unpacked(file)  # The file is whole, so the fault may be in its unpacked copy.
        found = _inspect(file)
    return _store_verification(file, checksum, found)


def _inspect(file: ArchiveFile) -> VolumeInspection:
    found = VolumeInspection()
    for volume in file.volumes.order_by("id"):
        inspect_volume(volume, found)
    return found


def _explain_change(file: ArchiveFile, found: VolumeInspection) -> None:
    """Count as damage whatever was not wrong with the file already."""
    known = {(fault["member"], fault["offset"]) for fault in file.faults}
    found.damage += [finding for finding in found.unreadable if (finding.member, finding.offset) not in known]
    before = file.verifications.filter(found_sha256=file.sha256).order_by("at").last()
    # Some crawlers get every digest wrong. Without an earlier check, theirs count only where nothing else explains it.
    if (before and len(before.doubts) < MAX_FINDINGS) or not found.damage:
        known |= {(finding["member"], finding["offset"]) for finding in (before.doubts if before else [])}
        found.damage += [finding for finding in found.mismatches if (finding.member, finding.offset) not in known]
        found.mismatches = [finding for finding in found.mismatches if (finding.member, finding.offset) in known]
    if not found.damage:
        message = _("The file's checksum has changed, though no record's content has.")
        found.damage.append(RecordFinding("", None, message))


@transaction.atomic
def _store_verification(file: ArchiveFile, checksum: str, found: VolumeInspection) -> Verification:
    file.verifications.filter(latest=True).update(latest=False)
    Damage.objects.filter(file=file).delete()
    rows = [(finding.capture, file.id) for finding in found.damage if finding.capture]
    insert_rows(Damage, ("capture_id", "file_id"), rows)
    damage = sorted(found.damage, key=lambda finding: (finding.member, finding.offset or 0))
    return file.verifications.create(
        name=file.name,
        sha256=file.sha256,
        found_sha256=checksum,
        sound=not damage,
        records=found.records,
        damage=[asdict(finding) for finding in damage[:MAX_FINDINGS]],
        doubts=[asdict(finding) for finding in found.mismatches[:MAX_FINDINGS]],
    )
