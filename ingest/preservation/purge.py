"""The last step of a purge: replacing files with copies that lack the purged records."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.utils.translation import gettext as _

from ingest.access.viewers import recovered_account
from ingest.archive import deposits, ledger, storage
from ingest.archive.audit_log import log
from ingest.archive.ledger import EntryKind
from ingest.archive.models import ArchiveFile
from ingest.bulk import batched
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.jobs.outbox import drain_index
from ingest.jobs.runner import RunningJob
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.pipeline.ownership import record_public
from ingest.preservation.file_removal import Removal, remove
from ingest.preservation.purge_orders import PurgeOrder, replace_with_tombstones, unfinished_orders
from ingest.preservation.warc_rewriter import write_without


def purge_job(job: RunningJob) -> list[dict[str, Any]]:
    return finish_purges()


def finish_purges() -> list[dict[str, Any]]:
    """Carry out the unfinished orders. Return each replaced file's name, and its checksums before and after."""
    with lock("purge"):
        orders = unfinished_orders()
        by_file: dict[str, list[PurgeOrder]] = {}
        for order in orders.values():
            replace_with_tombstones(order)
            for sha256 in order["files"]:
                by_file.setdefault(sha256, []).append(order)
        # A file that the ledger has as removed was replaced before, and recovery takes it out of an older database.
        files = [file for batch in batched(by_file) for file in ArchiveFile.objects.filter(sha256__in=batch)]
        replaced = [_replace(file, by_file[file.sha256]) for file in files if deposits.file_state(file.sha256)]
        for key in orders:
            ledger.settle(EntryKind.PURGE, key)
    if replaced:
        drain_index(interactive=True)
    return replaced


def _replace(file: ArchiveFile, orders: list[PurgeOrder]) -> dict[str, Any]:
    """Ingest the replacement first, so that every other capture has a second copy, and then remove the file."""
    places = {place for order in orders for place in order["files"][file.sha256]}
    replacement = _deposit_without(file, places) if storage.path_of(file).is_file() else None
    removal = Removal([file])
    if removal.captures().exists():
        message = _("%(name)s was not replaced, because other captures would be lost. Run “hramba verify”.")
        raise Refusal(message % {"name": file.name})
    checksums = {"file": file.name, "sha256_before": file.sha256, "sha256_after": replacement and replacement.sha256}
    log("file purged", by=orders[-1]["by"], reason=orders[-1]["reason"], **checksums)
    remove(removal, by=orders[-1]["by"])
    return checksums


def _deposit_without(file: ArchiveFile, places: set[str]) -> ArchiveFile | None:
    state = deposits.file_state(file.sha256) or {}
    owner = recovered_account(state["owner"]).pk if state["owner"] else None
    (scratch := storage.home() / "cache").mkdir(exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        if (path := write_without(file, places, Path(folder))) is None:
            return None
        for collection in file.collections.all():
            ingest_paths([path], IngestOptions(collection.name, owner=owner, interactive=True))
        sha256 = storage.sha256_of(path)
    if state["public"]:
        record_public(sha256, state["public"])
    return ArchiveFile.objects.filter(sha256=sha256).first()
