"""Recovery: the long work that the ledger asks for and the database has not seen done.

It finishes what a crash cut off, and brings a lost or older database up to date.
"""

from typing import Any

from django.utils.translation import gettext as _

from ingest.archive import deposits, ledger, storage
from ingest.archive.ledger import EntryKind
from ingest.archive.memberships import sync_file
from ingest.archive.models import ArchiveFile
from ingest.jobs.locks import lock
from ingest.jobs.outbox import drain_index
from ingest.jobs.runner import RunningJob
from ingest.pipeline.intake import IngestOptions, IngestResult, ingest_paths
from ingest.preservation.file_removal import finish_removals
from ingest.preservation.leftovers import clear_leftovers
from ingest.preservation.purge_orders import replace_with_tombstones, unfinished_orders
from ingest.progress import Report


def recover_job(job: RunningJob) -> dict[str, Any]:
    return recover(job.report).as_json()


def recover(report: Report = lambda done, total: None) -> IngestResult:
    """Drop purged captures, take in missing files, and then remove what was removed.

    Files come in before others go, so that a capture which both hold is never gone in between.
    """
    ledger.catch_up()
    for order in unfinished_orders().values():
        replace_with_tombstones(order)
    waiting = ledger.unsettled(EntryKind.FILE).filter(state__isnull=False).values_list("key", flat=True)
    interrupted = ArchiveFile.objects.filter(complete=False).values_list("sha256", flat=True)
    checksums, total = list(dict.fromkeys([*waiting, *interrupted])), IngestResult()
    for done, sha256 in enumerate(checksums):
        report(done, len(checksums))
        with lock("removal"):
            _recover_file(sha256, total)
    finish_removals()
    clear_leftovers()
    drain_index(interactive=True)
    return total


def _recover_file(sha256: str, total: IngestResult) -> None:
    if (state := deposits.file_state(sha256)) is None:
        return
    path = storage.home() / state["path"]
    if path.is_file() and storage.sha256_of(path) == sha256:
        result = ingest_paths([path], IngestOptions(in_place=True))
        total.files += result.files
        total.captures += result.captures
        total.documents += result.documents
        total.errors += result.errors
        return
    # Other bytes at that path must not be taken for a new, public file. What the database has must still move.
    total.fail(path, _("The file is missing or damaged. Ingest a sound copy of it."))
    if ArchiveFile.objects.filter(sha256=sha256).exists():
        with deposits.file_lock(sha256):
            sync_file(deposits.apply_file_state(sha256))
