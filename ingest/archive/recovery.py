"""Takes in again the deposited files that the database lacks, or whose ingest was cut off."""

from ingest.archive import storage
from ingest.archive.access.viewers import recovered_account
from ingest.archive.deposits import notes
from ingest.archive.intake import Intake, Outcome, ingest_paths
from ingest.archive.models import ArchiveFile, Collection
from ingest.progress import Report


def recover_deposits(report: Report) -> Outcome:
    complete = set(ArchiveFile.objects.filter(complete=True).values_list("sha256", flat=True))
    missing = [note for note in notes() if note["sha256"] not in complete]
    total = Outcome()
    for done, note in enumerate(missing):
        report(done, len(missing))
        owner = recovered_account(note["owner"]).pk if note["owner"] else None
        for name, described in note["collections"].items():
            Collection.objects.get_or_create(name=name, defaults=described)
            outcome = ingest_paths([storage.home() / note["path"]], Intake(name, in_place=True, owner=owner))
            ArchiveFile.objects.filter(id__in=outcome.file_ids).update(name=note["name"])
            total.files += outcome.files
            total.captures += outcome.captures
            total.documents += outcome.documents
            total.errors += outcome.errors
    return total
