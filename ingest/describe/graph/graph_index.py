"""An index of the store's graphs by resource, needed because the database forgets a removed page."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple


class GraphEntry(NamedTuple):
    resource_id: str
    graph: str
    origin: str
    """A page's document id, or when a site's record last changed."""
    is_site: bool = False


class GraphIndex:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.executescript(
            "CREATE TABLE IF NOT EXISTS entries (resource_id PRIMARY KEY, graph, origin, is_site);"
            "CREATE INDEX IF NOT EXISTS by_origin ON entries (is_site, origin);"
        )

    def of_resource(self, resource_id: str) -> list[GraphEntry]:
        return self._select("resource_id = ?", resource_id)

    def of_document(self, document_id: str) -> list[GraphEntry]:
        return self._select("is_site = 0 AND origin = ?", document_id)

    def sites(self) -> list[GraphEntry]:
        return self._select("is_site = 1")

    def pages(self, batch: int) -> Iterator[list[GraphEntry]]:
        last = ""
        while entries := self._select("+is_site = 0 AND resource_id > ? ORDER BY resource_id LIMIT ?", last, batch):
            yield entries
            last = entries[-1].resource_id

    def put(self, entries: Iterable[GraphEntry]) -> None:
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", entries)

    def drop(self, entries: Iterable[GraphEntry]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM entries WHERE resource_id = ?", [entry[:1] for entry in entries])

    def close(self) -> None:
        self._db.close()

    def _select(self, condition: str, *values: object) -> list[GraphEntry]:
        return [GraphEntry(*row) for row in self._db.execute(f"SELECT * FROM entries WHERE {condition}", values)]
