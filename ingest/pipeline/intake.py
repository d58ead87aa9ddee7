"""The ingest of archive files: the one way in for crawls, snapshots and harvests alike."""

import gc
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from filelock import Timeout

from ingest.access.viewers import recovered_account
from ingest.archive import ledger, storage
from ingest.archive.collections import DEFAULT_COLLECTION, DEFAULT_UNPUBLISHED, ensure_collection, existing_collection
from ingest.archive.deposits import deposit, file_lock, file_state
from ingest.archive.ledger import EntryKind
from ingest.archive.memberships import sync_file
from ingest.archive.models import ArchiveFile, Capture, Collection, Volume
from ingest.archive.volumes import check_readable, is_archive, members_of, open_volume
from ingest.bulk import batched
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs import outbox, process_pool
from ingest.jobs.outbox import INDEX
from ingest.pipeline.batches import BatchDestination, CaptureBatch, in_batches, is_enough_ahead
from ingest.pipeline.capture_parser import CrawlInfo, ParsedCapture, parse_captures
from ingest.pipeline.ownership import set_owner
from ingest.pipeline.revisits import resolve_revisits
from ingest.progress import Report
from ingest.system_errors import explanation
from ingest.text.analysis import require_analyser
from ingest.warc.reader import MultiRecordGzip, RecordFault
from ingest.warc.streams import DamagedData

INDEX_AFTER = 999
MAX_FAULTS_OF_A_FILE = 1000
MAX_WORKERS = 256


@dataclass(frozen=True, slots=True)
class IngestOptions:
    collection: str = ""
    """Empty for the default collection. A file that the archive has then stays where it is."""
    in_place: bool = False
    unpublished: bool = False
    owner: int | None = None
    """The id of the user to whom the new captures are private."""
    interactive: bool = False
    """Somebody is waiting, so it is indexed before bulk work."""
    workers: int = 0
    """Processes that analyse pages; 0 for one on each core."""
    existing: bool = False
    """The collection existed when the ingest was queued. If it has been removed since, it is not made again."""

    def target(self) -> Collection:
        """Get or create the collection that a new file joins."""
        if self.existing:
            return existing_collection(self.collection)
        default = DEFAULT_UNPUBLISHED if self.unpublished else DEFAULT_COLLECTION
        return ensure_collection(self.collection or default, published=not self.unpublished)


@dataclass(slots=True)
class IngestResult:
    """The numbers of new files, captures and documents, and the errors."""

    files: int = 0
    captures: int = 0
    documents: int = 0
    errors: list[dict[str, Any]] = field(default_factory=list)
    """Each has `file`, `offset` and `message`."""
    unindexed: str = ""
    """Why the pages cannot be searched yet. They are stored, and the index will catch up."""
    file_ids: list[int] = field(default_factory=list)
    """All the files that were read, new or not."""

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "file_ids"}

    def fail(self, path: Path, cause: str | Exception, offset: int = 0) -> None:
        if isinstance(cause, OSError):
            cause = _("It cannot be read: %(cause)s.") % {"cause": cause.strerror}
        self.errors.append({"file": storage.readable_name(path), "offset": offset, "message": str(cause)})


@contextmanager
def _raised_gc_threshold() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(process_pool.GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@_raised_gc_threshold()
def ingest_paths(
    paths: Iterable[Path | str], options: IngestOptions, report: Report = lambda done, total: None
) -> IngestResult:
    """Ingest files and folders. A bad file or record goes into `errors`; the rest is searchable on return."""
    require_analyser()
    run = _IngestRun(options, report)
    files = archive_files(paths, run.result)
    run.total = sum(size for _path, size in files)
    for path, size in files:
        run.ingest_file(path, size)
    run.finish()
    return run.result


def archive_files(paths: Iterable[Path | str], result: IngestResult) -> list[tuple[Path, int]]:
    """List the named files, and the archive files in the named folders, each with its size."""
    found: dict[Path, int] = {}
    for given in (Path(path).expanduser().absolute() for path in paths):
        inside = list(_archives_in(given, result)) if given.is_dir() else [given]
        if not inside:
            result.fail(given, _("The folder holds no WARC, ARC or WACZ file."))
        for path in inside:
            try:
                found[path] = path.stat().st_size
            except OSError as error:
                result.fail(path, error)
    return list(found.items())


def _archives_in(folder: Path, result: IngestResult) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=lambda error: result.fail(Path(error.filename), error)):
        folders.sort()
        # Dotfiles are unfinished copies, or macOS's attribute files.
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.is_file() and is_archive(path))


class _IngestRun:
    def __init__(self, options: IngestOptions, report: Report) -> None:
        if not 0 <= options.workers <= MAX_WORKERS:
            raise Refusal(_("The number of workers is from 1 to %(limit)d.") % {"limit": MAX_WORKERS})
        self.options, self.report, self.result = options, report, IngestResult()
        self.workers = options.workers or (1 if options.interactive else process_pool.cores())
        self.done = self.total = 0

    def ingest_file(self, path: Path, size: int) -> None:
        try:
            check_readable(path)
            sha256 = storage.sha256_of(path)
        except (DamagedData, OSError) as error:
            self.result.fail(path, error)
        else:
            with file_lock(sha256):
                self._ingest_locked(path.resolve(), path, sha256)
        self.done += size
        self.report(self.done, self.total)

    def finish(self) -> None:
        interactive = self.options.interactive
        for file_ids in batched(self.result.file_ids):
            arrived = Capture.objects.filter(volume__file__in=file_ids)
            self.result.documents += resolve_revisits(arrived, interactive=interactive, workers=self.workers)
        try:
            outbox.drain(INDEX, interactive=interactive)
            self.result.unindexed = ""
        except Unavailable as outage:
            self.result.unindexed = str(outage)

    def _ingest_locked(self, path: Path, shown: Path, sha256: str) -> None:
        ledger.catch_up()
        is_new = not ArchiveFile.objects.filter(sha256=sha256).exists()
        joining = [self.options.target()] if self.options.collection or not file_state(sha256) else []
        owner = User.objects.get(id=self.options.owner).username if self.options.owner else None
        try:
            file = deposit(path, sha256, joining, in_place=self.options.in_place, owner=owner)
        except (Refusal, OSError) as error:
            if explanation(error):
                raise
            self.result.fail(shown, error)
            return
        self.result.files += is_new
        self.result.file_ids.append(file.id)
        state = file_state(sha256) or {}
        self.collections = list(dict.fromkeys([*joining, *file.collections.order_by("id")]))
        self.owner_id = self.options.owner or (recovered_account(state["owner"]).pk if state["owner"] else None)
        if not file.complete:
            file.faults = []
            for member, start in members_of(storage.path_of(file)):
                self._read_member(file, member, start)
            file.faults.sort(key=lambda fault: (fault["member"], fault["offset"]))
            file.complete = True
            file.save(update_fields=["faults", "complete"])
        if ledger.unsettled(EntryKind.FILE).filter(key=sha256).exists():
            if not is_new:
                sync_file(file)
                if self.owner_id and state["owner"]:  # An older database may have the file from when it was public.
                    opened = Capture.objects.filter(volume__file=file, owner=None, copies=None)
                    set_owner(set(opened.values_list("id", flat=True)).difference(state["public"]), self.owner_id)
            set_owner(state["public"], None)
            ledger.settle(EntryKind.FILE, sha256)
        for fault in file.faults:
            where = f"{fault['member']}: " if fault["member"] else ""
            self.result.fail(shown, f"{where}{fault['message']}", fault["offset"])

    def _read_member(self, file: ArchiveFile, member: str, start: int | None) -> None:
        unpack_from: list[int | None] = [None]
        for offset in unpack_from:
            volume, _made = file.volumes.get_or_create(member=member, start=start, unpacked_from=offset)
            destination = BatchDestination(volume, self.collections, self.owner_id, self.options.interactive)
            waiting: deque[CaptureBatch] = deque()
            try:
                for captures in in_batches(self._captures(volume, unpack_from)):
                    waiting.append(CaptureBatch(captures, destination, self.workers))
                    while is_enough_ahead(waiting):
                        self._store(waiting.popleft())
            except DamagedData as damage:
                self._add_faults(volume, [RecordFault(offset or 0, str(damage))])
            while waiting:
                self._store(waiting.popleft())

    def _captures(self, volume: Volume, unpack_from: list[int | None]) -> Iterator[ParsedCapture]:
        try:
            with open_volume(volume, sized=True) as extent:
                for found in parse_captures(extent):
                    if isinstance(found, RecordFault):
                        self._add_faults(volume, [found])
                    elif isinstance(found, CrawlInfo) and not volume.crawl:
                        volume.crawl = found.fields
                        volume.save(update_fields=["crawl"])
                    elif isinstance(found, ParsedCapture):
                        self.report(self.done + volume.file.size * found.offset // extent.size, self.total)
                        yield found
        except MultiRecordGzip as whole:
            if volume.unpacked_from is None:
                unpack_from.append(whole.offset)
            else:
                message = _("The file is gzipped as a whole more than once.")
                self._add_faults(volume, [RecordFault(whole.offset, message)])

    def _store(self, batch: CaptureBatch) -> None:
        stored = batch.store()
        self.result.captures += stored.captures
        self.result.documents += stored.documents
        self._add_faults(batch.destination.volume, stored.faults)
        if not (self.result.unindexed or self.options.interactive) and outbox.pending(INDEX)[INDEX_AFTER:].exists():
            try:
                with suppress(Timeout):
                    outbox.drain_batch(INDEX, seconds=0)
            except Unavailable as outage:
                self.result.unindexed = str(outage)

    def _add_faults(self, volume: Volume, faults: list[RecordFault]) -> None:
        room = MAX_FAULTS_OF_A_FILE - len(volume.file.faults)
        volume.file.faults += [{"member": volume.member, **asdict(fault)} for fault in faults[:room]]
