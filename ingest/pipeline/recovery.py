"""Teaches a lost or older database what the notes in `archive/` say."""

from datetime import datetime

from ingest.access.rules import recover_rules
from ingest.access.viewers import recovered_account
from ingest.archive import storage
from ingest.archive.collections import recover_collection, recover_withdrawals
from ingest.archive.deposits import noted_checksums, noted_since, read_note
from ingest.archive.models import ArchiveFile
from ingest.bulk import batched
from ingest.pipeline.intake import IngestOptions, IngestResult, ingest_paths
from ingest.pipeline.ownership import set_owner
from ingest.progress import Report


def recover_access() -> None:
    """Close again what was closed."""
    recover_withdrawals()
    recover_rules()


def reopen_files_that_joined_collections(since: datetime | None) -> None:
    """Those whose notes, written `since`, name more collections than the database. Their rules must cover the file."""
    for part in batched(noted_since(since)):
        noted = {note["sha256"]: note["collections"].keys() for note in part}
        files = ArchiveFile.objects.filter(sha256__in=noted).only("sha256").prefetch_related("collections")
        joined = [file.id for file in files if noted[file.sha256] - {one.name for one in file.collections.all()}]
        ArchiveFile.objects.filter(id__in=joined).update(complete=False)


def recover_deposits(report: Report) -> IngestResult:
    """Take in again the files that the database lacks, or whose ingest was cut off."""
    complete = ArchiveFile.objects.filter(complete=True).values_list("sha256", flat=True)
    missing = list(filter(None, map(read_note, sorted(noted_checksums().difference(complete.iterator())))))
    # Where a collection has no note of its own and its files' notes disagree, the closed one is believed.
    for name, described in sorted(
        (pair for note in missing for pair in note["collections"].items()), key=lambda pair: pair[1]["published"]
    ):
        recover_collection(name, described)
    total = IngestResult()
    for done, note in enumerate(missing):
        report(done, len(missing))
        owner = recovered_account(note["owner"]).pk if note["owner"] else None
        for name in note["collections"]:
            outcome = ingest_paths([storage.home() / note["path"]], IngestOptions(name, in_place=True, owner=owner))
            ArchiveFile.objects.filter(id__in=outcome.file_ids).update(name=note["name"])
            total.files += outcome.files
            total.captures += outcome.captures
            total.documents += outcome.documents
            total.errors += outcome.errors
        set_owner(note.get("public", []), None)
    return total
