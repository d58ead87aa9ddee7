"""Copy the home's SQLite database into the empty PostgreSQL database of HRAMBA_DATABASE_URL."""

from typing import Any

from ingest.archive.models import Capture
from ingest.commands import HrambaCommand
from portal.operations.database_copy import move_to_postgres


class Command(HrambaCommand):
    def handle(self, *, json: bool, **options: Any) -> None:
        move_to_postgres()
        if json:
            self.write_json({"captures": Capture.objects.count()})
        else:
            self.stdout.write(f"Copied. Captures: {Capture.objects.count():,}. The SQLite file is no longer used.")
