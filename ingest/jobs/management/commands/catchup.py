"""Do the waiting background work now, without a server: subjects, classes, queued jobs."""

from typing import Any

from ingest.commands import HrambaCommand
from ingest.jobs.catch_up import catch_up


class Command(HrambaCommand):
    def handle(self, *, json: bool, **options: Any) -> None:
        with self.progress("Catching up") as report:
            done = catch_up(report)
        if json:
            self.write_json(done)
        else:
            self.stdout.write("Jobs run: {jobs:,}. Changes followed: {changes:,}.".format(**done))
