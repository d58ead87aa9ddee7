"""Take WARC, ARC and WACZ files into the archive."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Q

from ingest.access.exposure import StillPublic, still_public
from ingest.archive.models import Capture, CaptureCopy, Volume
from ingest.archive.storage import sha256_of
from ingest.commands import HrambaCommand
from ingest.jobs.runner import enqueue, run_now
from ingest.jobs.scheduler import warn_of_waiting_work
from ingest.pipeline.intake import IngestOptions, IngestResult, archive_files


def _still_public(paths: list[Path]) -> StillPublic:
    """Find what is public of these files' captures. A file is known by its checksum, since it may have come before."""
    checksums = []
    for path, _size in archive_files(paths, IngestResult()):
        with suppress(OSError):  # The ingest has reported it.
            checksums += [sha256_of(path)] if path.is_file() else []
    volumes = Volume.objects.filter(file__sha256__in=checksums)
    copied = CaptureCopy.objects.filter(volume__in=volumes).values("capture")
    return still_public(Capture.objects.filter(Q(volume__in=volumes) | Q(id__in=copied)))


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder of them")
        parser.add_argument(
            "--collection", default="", metavar="NAME", help="its name or title (default for new files: main)"
        )
        parser.add_argument("--in-place", action="store_true", help="leave the files where they are, and copy nothing")
        parser.add_argument("--unpublished", action="store_true", help="keep a new collection from the public")
        parser.add_argument("--workers", type=int, default=0, metavar="N", help="processes (default: one a core)")
        parser.add_argument("--queue", action="store_true", help="hand each file to the workers, and return at once")

    def handle(self, *, paths: list[Path], json: bool, queue: bool, **options: Any) -> None:
        ingest_options = IngestOptions(
            options["collection"], options["in_place"], options["unpublished"], workers=options["workers"]
        )
        if queue:
            result = self._queue(paths, ingest_options)
        else:
            with self.progress("Ingesting") as report:
                absolute = [str(path.absolute()) for path in paths]
                result = run_now("ingest", report=report, paths=absolute, intake=asdict(ingest_options)).result or {}
        for error in result["errors"]:
            self.warn(f"{error['file']}, offset {error['offset']}: {error['message']}")
        if result["unindexed"]:
            self.warn(f"The pages are stored, but cannot be searched yet. {result['unindexed']}")
        if ingest_options.unpublished:
            exposed = _still_public(paths)
            result["still_public"] = asdict(exposed)
            if exposed.captures:
                self.warn(exposed.notice)
        if json:
            self.write_json(result)
        elif queue:
            self.stdout.write(f"Files queued: {len(result['jobs']):,}. A running worker or server takes them.")
        else:
            summary = "New files: {files:,}, captures: {captures:,}, documents: {documents:,}."
            self.stdout.write(summary.format(**result))
        if not queue:
            warn_of_waiting_work(self.warn)
        self.exit_if_failed(result["errors"] or result["unindexed"])

    def _queue(self, paths: list[Path], ingest_options: IngestOptions) -> dict[str, Any]:
        result = IngestResult()
        if ingest_options.collection:
            ingest_options = replace(ingest_options, collection=ingest_options.target().name, existing=True)
        files = archive_files(paths, result)
        jobs = [enqueue("ingest", paths=[str(path)], intake=asdict(ingest_options)) for path, _size in files]
        return result.as_json() | {"jobs": [str(job.id) for job in jobs]}
