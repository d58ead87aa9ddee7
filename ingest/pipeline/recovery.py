"""Recovery of a lost or older database from the sidecars in `archive/`."""

from datetime import datetime

from ingest.access.rules import recover_rules
from ingest.access.viewers import recovered_account
from ingest.archive import storage
from ingest.archive.collections import recover_collection, recover_withdrawals
from ingest.archive.deposits import read_sidecar, sidecar_checksums, sidecars_since
from ingest.archive.models import ArchiveFile
from ingest.bulk import batched
from ingest.pipeline.intake import IngestOptions, IngestResult, ingest_paths
from ingest.pipeline.ownership import set_owner
from ingest.progress import Report


def recover_access() -> None:
    """Restore the rules, and unpublish the collections that were unpublished."""
    recover_withdrawals()
    recover_rules()


def mark_outdated_files(since: datetime | None) -> None:
    """Mark a file incomplete if its sidecar, written `since`, names a collection that the database does not.

    The file is then ingested again, so that the collection's rules cover it.
    """
    for batch in batched(sidecars_since(since)):
        names = {sidecar["sha256"]: sidecar["collections"].keys() for sidecar in batch}
        files = ArchiveFile.objects.filter(sha256__in=names).only("sha256").prefetch_related("collections")
        joined = [
            file.id for file in files if names[file.sha256] - {collection.name for collection in file.collections.all()}
        ]
        ArchiveFile.objects.filter(id__in=joined).update(complete=False)


def recover_deposits(report: Report) -> IngestResult:
    """Ingest again the files that the database lacks, or whose ingest was interrupted."""
    complete = ArchiveFile.objects.filter(complete=True).values_list("sha256", flat=True)
    missing = list(filter(None, map(read_sidecar, sorted(sidecar_checksums().difference(complete.iterator())))))
    # If a collection has no sidecar and its files' sidecars disagree, unpublished wins.
    collections = (pair for sidecar in missing for pair in sidecar["collections"].items())
    for name, described in sorted(collections, key=lambda pair: pair[1]["published"]):
        recover_collection(name, described)
    total = IngestResult()
    for done, sidecar in enumerate(missing):
        report(done, len(missing))
        owner = recovered_account(sidecar["owner"]).pk if sidecar["owner"] else None
        for name in sidecar["collections"]:
            result = ingest_paths([storage.home() / sidecar["path"]], IngestOptions(name, in_place=True, owner=owner))
            ArchiveFile.objects.filter(id__in=result.file_ids).update(name=sidecar["name"])
            total.files += result.files
            total.captures += result.captures
            total.documents += result.documents
            total.errors += result.errors
        set_owner(sidecar.get("public", []), None)
    return total
