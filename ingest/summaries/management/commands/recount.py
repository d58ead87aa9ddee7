"""Count the archive's pages, captures and sites anew.

The counts follow every change by themselves. Run it only after changing the database by hand.
"""

from typing import Any

from ingest.commands import HrambaCommand


class Command(HrambaCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        from ingest.summaries import totals
        from ingest.summaries.recounts import recount_archive

        recount_archive()
        captures, documents = sum(totals.captures_by_type().values()), totals.document_count()
        if options["json"]:
            self.write_json({"captures": captures, "documents": documents})
        else:
            self.stdout.write(f"Counted. Captures: {captures:,}. Documents: {documents:,}.")
