"""The embedded engine: each index is a folder in the home."""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import tantivy

from search.engines.interface import IndexEntry, IndexLost, IndexReader, SearchEngine
from search.engines.tantivy_errors import translated_errors
from search.engines.tantivy_queries import QueryCompiler, new_schema
from search.engines.tantivy_reader import TantivyReader, group_numbers
from search.engines.tantivy_vectors import write_vectors

WRITER_BYTES = 64_000_000
SEGMENT_PARTS = ("term", "idx", "pos", "store", "fast", "fieldnorm")


class TantivyEngine(SearchEngine):
    address = "tantivy"
    format = 2

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def create(self, name: str) -> None:
        (self.folder / name).mkdir(parents=True)
        with translated_errors():
            tantivy.Index(new_schema(), str(self.folder / name))

    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        entries = list(entries)
        embeddings = {entry.stored.document: entry.embedding for entry in entries if entry.embedding}
        with translated_errors():
            index, fields = _open(self.folder / name), _fields(_meta(self.folder / name))
            documents = [_document(entry, fields) for entry in entries]
            writer = index.writer(WRITER_BYTES, 1)
            try:
                if replacing:
                    writer.delete_documents_by_query(
                        tantivy.Query.term_set_query(index.schema, "document", list(replacing))
                    )
                for document in documents:
                    writer.add_document(document)
                write_vectors(self.folder / name, replacing, embeddings)  # Under the writer's lock.
                writer.commit()
            finally:
                writer.wait_merging_threads()  # It also gives up the index's lock, for the next process.

    def reader(self, name: str) -> IndexReader:
        folder = self.folder / name
        with translated_errors():
            return TantivyReader(*_searcher(folder, _meta(folder)), folder)

    def verify(self, name: str) -> None:
        folder = self.folder / name
        with translated_errors():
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


def _document(entry: IndexEntry, fields: frozenset[str]) -> tantivy.Document:
    document = tantivy.Document()
    for name, stream in entry.streams.items():
        if name in fields:
            document.add_text(name, stream)
    for name, values in entry.all_keywords.items():
        for value in values if name in fields else ():
            document.add_text(name, value)
    for name, numbers in (entry.stored.numbers() | group_numbers(entry.stored)).items():
        for number in numbers if name in fields else ():
            document.add_integer(name, number)
    document.add_bytes("stored", entry.stored.pack())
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


def _fields(meta: bytes) -> frozenset[str]:
    return frozenset(field["name"] for field in json.loads(meta)["schema"])


@lru_cache(maxsize=1)
def _compiler(folder: Path, fields: frozenset[str]) -> QueryCompiler:
    return QueryCompiler(_open(folder).schema, fields)


@lru_cache(maxsize=1)
def _searcher(folder: Path, meta: bytes) -> tuple[tantivy.Searcher, QueryCompiler]:
    """Return a searcher, cached by `meta`. Every commit changes that, so other processes' writes are seen at once."""
    return _open(folder).searcher(), _compiler(folder, _fields(meta))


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
