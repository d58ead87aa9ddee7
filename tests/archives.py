"""An archive in the test's own process and database."""

from dataclasses import dataclass

from django.utils import timezone

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Capture
from ingest.jobs import outbox, runner
from ingest.jobs.models import Job
from ingest.jobs.registry import consumers
from ingest.pipeline.intake import IngestOptions, ingest_paths
from tests import warcs


@dataclass
class Searched:
    results: object

    @property
    def urls(self):
        return [hit.url for hit in self.results.hits]

    def __getattr__(self, name):
        return getattr(self.results, name)


class Archive:
    def __init__(self, folder):
        self.folder, self.files = folder, 0

    def add(self, url, body="", *, collection="", owner=None, unpublished=False, **response):
        """Ingest one response, and give its capture. `response` takes `time`, `type`, `status` and `headers`."""
        record = warcs.response(url, body, **response)
        outcome = self.add_records(record, collection=collection, owner=owner, unpublished=unpublished)
        assert not outcome.errors
        record_id = record.split(b"WARC-Record-ID: ")[1].split()[0].decode()
        return Capture.objects.get(record_id=record_id)

    def add_records(self, *records, **intake):
        """Ingest records from `tests.warcs` as one file: much quicker than `add` for each."""
        self.files += 1
        return self.ingest([warcs.write(self.folder / f"crawl-{self.files}.warc.gz", *records)], **intake)

    def ingest(self, paths, *, owner=None, workers=1, **intake):
        paths = paths if isinstance(paths, list | tuple) else [paths]
        return ingest_paths(paths, IngestOptions(owner=getattr(owner, "pk", owner), workers=workers, **intake))

    def catch_up(self):
        """Do what workers and the scheduler would: every waiting job and every follower, until none is left."""
        names = [consumer.name for consumer in consumers().values() if consumer.function]
        Job.objects.filter(state=Job.State.WAITING).update(due_at=timezone.now())
        while True:
            if job := runner.claim("interactive") or runner.claim("bulk"):
                if fault := runner.run(job):
                    raise fault
            elif not sum(outbox.drain_batch(name) for name in names):
                return

    def search(self, query, viewer=PUBLIC, **options):
        from search.results.searcher import search

        return Searched(search(query, Policy.load(viewer), **options))
