"""Hits as CSV and JSON Lines."""

import json
from collections.abc import Iterable, Iterator

from ingest.csv_writer import csv_lines
from search.results.hits import Hit

COLUMNS = (
    "url", "timestamp", "title", "snippet", "score", "site", "language", "type", "captures", "versions",
    "published", "match", "missing", "duplicates", "by_meaning",
)  # fmt: skip


def csv_export(hits: Iterable[Hit]) -> Iterator[str]:
    return csv_lines(COLUMNS, ([_cell(row[name]) for name in COLUMNS] for row in map(Hit.as_json, hits)))


def _cell(value: object) -> object:
    return " ".join(value) if isinstance(value, list) else value


def jsonl_export(hits: Iterable[Hit]) -> Iterator[str]:
    return (json.dumps(hit.as_json(), ensure_ascii=False) + "\n" for hit in hits)
