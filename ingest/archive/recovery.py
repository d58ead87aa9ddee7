"""Takes in again the deposited files that the database lacks, or whose ingest was cut off."""

from collections.abc import Callable

from django.contrib.auth.models import User

from ingest.archive import storage
from ingest.archive.deposits import notes
from ingest.archive.intake import Intake, Outcome, ingest_paths
from ingest.archive.models import ArchiveFile, Collection


def recover_deposits(report: Callable[[int, int], None]) -> Outcome:
    complete = set(ArchiveFile.objects.filter(complete=True).values_list("sha256", flat=True))
    missing = [note for note in notes() if note["sha256"] not in complete]
    total = Outcome()
    for done, note in enumerate(missing):
        report(done, len(missing))
        # An account that the database lacks too is made shut, so that its captures stay private.
        shut = {"is_active": False, "password": "!"}
        owner = User.objects.get_or_create(username=note["owner"], defaults=shut)[0].pk if note["owner"] else None
        for name, described in note["collections"].items():
            Collection.objects.get_or_create(name=name, defaults=described)
            outcome = ingest_paths([storage.home() / note["path"]], Intake(name, in_place=True, owner=owner))
            ArchiveFile.objects.filter(id__in=outcome.file_ids).update(name=note["name"])
            total.files += outcome.files
            total.captures += outcome.captures
            total.documents += outcome.documents
            total.errors += outcome.errors
    return total
