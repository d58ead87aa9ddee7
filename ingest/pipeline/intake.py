"""The one door into the archive, for crawls, snapshots and harvests alike."""

import gc
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from filelock import Timeout

from ingest.archive import storage
from ingest.archive.collections import DEFAULT_COLLECTION, collection_named
from ingest.archive.deposits import deposit, file_lock
from ingest.archive.models import ArchiveFile, Capture, Volume
from ingest.archive.volumes import check_readable, is_archive, members_of, opened
from ingest.bulk import batched
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs import outbox, process_pool
from ingest.jobs.outbox import INDEX
from ingest.pipeline.batches import BatchDestination, CaptureBatch, in_batches, is_enough_ahead
from ingest.pipeline.capture_parser import CrawlInfo, ParsedCapture, parse_captures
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
    collection: str = DEFAULT_COLLECTION
    in_place: bool = False
    unpublished: bool = False
    owner: int | None = None
    """The id of the user to whom the new captures are private."""
    interactive: bool = False
    """Somebody is waiting, so it is indexed before bulk work."""
    workers: int = 0
    """Processes that analyse pages; 0 for one on each core."""


@dataclass(slots=True)
class IngestResult:
    """The counts are of what is new."""

    files: int = 0
    captures: int = 0
    documents: int = 0
    errors: list[dict[str, Any]] = field(default_factory=list)
    """Each has `file`, `offset` and `message`."""
    unindexed: str = ""
    """Why the pages cannot be searched yet. They are stored, and the index will catch up."""
    file_ids: list[int] = field(default_factory=list)
    """Of all the files that were read, new or not."""

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "file_ids"}

    def fail(self, path: Path, message: str, offset: int = 0) -> None:
        self.errors.append({"file": storage.readable_name(path), "offset": offset, "message": message})


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(process_pool.OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@_collecting_seldom()
def ingest_paths(
    paths: Iterable[Path | str], intake: IngestOptions, report: Report = lambda done, total: None
) -> IngestResult:
    """Ingest files and folders. A bad file or record goes into `errors`; the rest is searchable on return."""
    require_analyser()
    run = _IngestRun(intake, report)
    files = archive_files(paths, run.outcome)
    run.total = sum(size for _path, size in files)
    for path, size in files:
        run.take(path, size)
    run.finish()
    return run.outcome


def archive_files(paths: Iterable[Path | str], outcome: IngestResult) -> list[tuple[Path, int]]:
    """The files that were named and the archive files in the folders, each with its size."""
    found: dict[Path, int] = {}
    for given in (Path(path).expanduser().absolute() for path in paths):
        inside = list(_archives_in(given, outcome)) if given.is_dir() else [given]
        if not inside:
            outcome.fail(given, _("The folder holds no WARC, ARC or WACZ file."))
        for path in inside:
            try:
                found[path] = path.stat().st_size
            except OSError as error:
                outcome.fail(path, _cannot_read(error))
    return list(found.items())


def _archives_in(folder: Path, outcome: IngestResult) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        outcome.fail(Path(error.filename), _cannot_read(error))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders.sort()
        # Names with a dot before them are drafts of copies, or the attributes that macOS leaves beside a file.
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.is_file() and is_archive(path))


def _cannot_read(error: OSError) -> str:
    return _("It cannot be read: %(cause)s.") % {"cause": error.strerror}


class _IngestRun:
    def __init__(self, intake: IngestOptions, report: Report) -> None:
        if not 0 <= intake.workers <= MAX_WORKERS:
            raise Refusal(_("The number of workers is from 1 to %(limit)d.") % {"limit": MAX_WORKERS})
        self.intake, self.report, self.outcome = intake, report, IngestResult()
        self.workers = intake.workers or (1 if intake.interactive else process_pool.cores())
        self.done = self.total = 0

    def take(self, path: Path, size: int) -> None:
        try:
            check_readable(path)
            sha256 = storage.sha256_of(path)
        except (DamagedData, OSError) as error:
            self.outcome.fail(path, _cannot_read(error) if isinstance(error, OSError) else str(error))
        else:
            self.collection = collection_named(self.intake.collection, published=not self.intake.unpublished)
            with file_lock(sha256):
                self._take_locked(path.resolve(), path, sha256)
        self.done += size
        self.report(self.done, self.total)

    def finish(self) -> None:
        interactive = self.intake.interactive
        for file_ids in batched(self.outcome.file_ids):
            arrived = Capture.objects.filter(volume__file__in=file_ids)
            self.outcome.documents += resolve_revisits(arrived, interactive=interactive, workers=self.workers)
        try:
            outbox.drain(INDEX, interactive=interactive)
            self.outcome.unindexed = ""
        except Unavailable as outage:
            self.outcome.unindexed = str(outage)

    def _take_locked(self, path: Path, shown: Path, sha256: str) -> None:
        is_new = not ArchiveFile.objects.filter(sha256=sha256).exists()
        try:
            file = deposit(path, sha256, self.collection, in_place=self.intake.in_place, owner_id=self.intake.owner)
        except (Refusal, OSError) as error:
            if explanation(error):
                raise
            self.outcome.fail(shown, _cannot_read(error) if isinstance(error, OSError) else str(error))
            return
        self.outcome.files += is_new
        self.outcome.file_ids.append(file.id)
        if not file.complete:
            file.faults = []
            for member, start in members_of(storage.path_of(file)):
                self._read_member(file, member, start)
            file.faults.sort(key=lambda fault: (fault["member"], fault["offset"]))
            file.complete = True
            file.save(update_fields=["faults", "complete"])
        for fault in file.faults:
            where = f"{fault['member']}: " if fault["member"] else ""
            self.outcome.fail(shown, f"{where}{fault['message']}", fault["offset"])

    def _read_member(self, file: ArchiveFile, member: str, start: int | None) -> None:
        unpack_from: list[int | None] = [None]
        for offset in unpack_from:
            volume, _made = file.volumes.get_or_create(member=member, start=start, unpacked_from=offset)
            waiting: deque[CaptureBatch] = deque()
            try:
                for entries in in_batches(self._entries(volume, unpack_from)):
                    destination = BatchDestination(volume, self.collection, self.intake.owner, self.intake.interactive)
                    waiting.append(CaptureBatch(entries, destination, self.workers))
                    while is_enough_ahead(waiting):
                        self._store(waiting.popleft())
            except DamagedData as damage:
                self._note(volume, [RecordFault(offset or 0, str(damage))])
            while waiting:
                self._store(waiting.popleft())

    def _entries(self, volume: Volume, unpack_from: list[int | None]) -> Iterator[ParsedCapture]:
        try:
            with opened(volume, sized=True) as extent:
                for found in parse_captures(extent):
                    if isinstance(found, RecordFault):
                        self._note(volume, [found])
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
                self._note(volume, [RecordFault(whole.offset, _("The file is gzipped as a whole more than once."))])

    def _store(self, batch: CaptureBatch) -> None:
        stored = batch.store()
        self.outcome.captures += stored.captures
        self.outcome.documents += stored.documents
        self._note(batch.destination.volume, stored.faults)
        if not (self.outcome.unindexed or self.intake.interactive) and outbox.pending(INDEX)[INDEX_AFTER:].exists():
            try:
                with suppress(Timeout):
                    outbox.drain_batch(INDEX, seconds=0)
            except Unavailable as outage:
                self.outcome.unindexed = str(outage)

    def _note(self, volume: Volume, faults: list[RecordFault]) -> None:
        room = MAX_FAULTS_OF_A_FILE - len(volume.file.faults)
        volume.file.faults += [{"member": volume.member, **asdict(fault)} for fault in faults[:room]]
