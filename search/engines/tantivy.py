"""The embedded engine: each index is a folder in the home."""

import errno
import gc
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import tantivy
from django.conf import settings

from search.engines.clauses import Clause
from search.engines.interface import COLUMNS, IndexEntry, IndexLost, IndexReader, Matches, SearchEngine, Sort
from search.engines.tantivy_queries import SCHEMA, query_of

WRITER_BYTES = 64_000_000
SEGMENT_PARTS = ("term", "idx", "pos", "store", "fast", "fieldnorm")
ORDERS = {Sort.NEWEST: ("span", tantivy.Order.Desc), Sort.OLDEST: ("first", tantivy.Order.Asc)}


class TantivyEngine(SearchEngine):
    address = "tantivy"

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def create(self, name: str) -> None:
        (self.folder / name).mkdir(parents=True)
        with _translated_errors():
            tantivy.Index(SCHEMA, str(self.folder / name))

    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        documents = [_document(entry) for entry in entries]
        with _translated_errors():
            writer = _open(self.folder / name).writer(WRITER_BYTES, 1)
            try:
                if replacing:
                    writer.delete_documents_by_query(tantivy.Query.term_set_query(SCHEMA, "document", list(replacing)))
                for document in documents:
                    writer.add_document(document)
                writer.commit()
            finally:
                writer.wait_merging_threads()  # It also gives up the index's lock, for the next process.

    def reader(self, name: str) -> IndexReader:
        folder = self.folder / name
        with _translated_errors():
            return TantivyReader(_searcher(folder, _meta(folder)))

    def verify(self, name: str) -> None:
        folder = self.folder / name
        with _translated_errors():
            segments = [segment["segment_id"] for segment in json.loads(_meta(folder))["segments"]]
        for segment in segments:
            for path in (folder / f"{segment.replace('-', '')}.{part}" for part in SEGMENT_PARTS):
                # A merge may have replaced the segment meanwhile.
                if not _checksum_matches(path) and segment.encode() in _meta(folder):
                    raise IndexLost(path.name)

    def keep_only(self, name: str, former: Iterable[str]) -> None:
        # The folder is this archive's alone, so indexes that a restored database knows nothing of can go too.
        for path in self.folder.iterdir():
            if path.name != name and re.fullmatch(r"[0-9a-f]{12}", path.name):
                self.drop(path.name)

    def drop(self, name: str) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)


class TantivyReader(IndexReader):
    exact_up_to = 100_000

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self.searcher = searcher

    def count(self, clause: Clause) -> int:
        query = tantivy.Query.const_score_query(query_of(clause), 0)
        with _translated_errors():
            return int(self.searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def matches(self, clause: Clause, sort: Sort, limit: int) -> Matches:
        query = query_of(clause)
        field, order = ORDERS.get(sort, (None, tantivy.Order.Desc))
        with _translated_errors(), _gc_paused():
            hits = self.searcher.search(query, limit, order_by_field=field, order=order).hits
            addresses = list(map(itemgetter(1), hits))
            scores = np.zeros(len(hits)) if field else np.fromiter(map(itemgetter(0), hits), np.float64, len(hits))
            del hits
            columns = {
                name: np.fromiter(self.searcher.fast_field_values(name, addresses), np.int64, len(addresses))
                for name in COLUMNS
            }
        return Matches(addresses, scores, columns)

    def stored(self, references: Sequence[Any]) -> list[str | None]:
        # In the order of the store, so that each of its blocks is unpacked once.
        order = sorted(range(len(references)), key=lambda at: (references[at].segment_ord, references[at].doc))
        with _translated_errors():
            found = {at: self.searcher.doc(references[at])["stored"][0].decode() for at in order}
        return [found[at] for at in range(len(references))]

    def aggregate(self, clause: Clause, aggregations: dict[str, Any]) -> dict[str, Any]:
        query = query_of(clause)
        with _translated_errors():
            return self.searcher.aggregate(query, aggregations)


def _document(entry: IndexEntry) -> tantivy.Document:
    document = tantivy.Document()
    for name, stream in entry.streams.items():
        document.add_text(name, stream)
    for name, values in entry.keywords.items():
        for value in values:
            document.add_text(name, value)
    for name, numbers in entry.numbers.items():
        for number in numbers:
            document.add_integer(name, number)
    document.add_bytes("stored", entry.stored.encode())
    return document


def _meta(folder: Path) -> bytes:
    try:
        return (folder / "meta.json").read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise IndexLost(f"index/{folder.name}/meta.json") from None


def _open(folder: Path) -> tantivy.Index:
    _meta(folder)
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index


@lru_cache(maxsize=1)
def _searcher(folder: Path, meta: bytes) -> tantivy.Searcher:
    """Return a searcher, cached by `meta`. Every commit changes that, so other processes' writes are seen at once."""
    return _open(folder).searcher()


def _checksum_matches(path: Path) -> bool:
    """Check a file against its footer: JSON with the checksum, then that JSON's length, and four magic bytes."""
    try:
        with path.open("rb") as file:
            end = file.seek(-8, os.SEEK_END)
            length = int.from_bytes(file.read(4), "little")
            left = file.seek(end - length)
            expected = json.loads(file.read(length))["crc"]
            file.seek(0)
            checksum = 0
            while block := file.read(min(left, 1 << 20)):
                checksum, left = zlib.crc32(block, checksum), left - len(block)
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return bool(checksum == expected)


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the garbage collector, whose repeated runs would double the time of making 100,000 tuples."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _translated_errors() -> Iterator[None]:
    """Turn Tantivy's errors, which are all ValueErrors or panics, into `OSError` or `IndexLost`."""
    try:
        yield
    except BaseException as error:
        if not (isinstance(error, ValueError) or type(error).__name__ == "PanicException"):
            raise
        found = re.search(r"os error ([0-9]+)|code: ([0-9]+)", str(error))
        number = int(found[1] or found[2]) if found else 0
        if number in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM):
            raise OSError(number, os.strerror(number), settings.HRAMBA_HOME / "index") from error
        raise IndexLost(" ".join(str(error).split())[:120]) from error
