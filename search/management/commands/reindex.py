"""Build the search index anew from the database, and swap it in.

Search goes on meanwhile. Run it with another HRAMBA_SEARCH_URL to move the archive to that engine.
"""

from typing import Any

from ingest.commands import HrambaCommand


class Command(HrambaCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        from search.engines import current_engine
        from search.indexing.reindex import reindex

        with self.progress("Indexing") as report:
            documents = reindex(report)
        engine = current_engine().address
        if options["json"]:
            self.write_json({"documents": documents, "engine": engine})
        else:
            self.stdout.write(f"Indexed {documents:,} {'document' if documents == 1 else 'documents'} on {engine}.")
