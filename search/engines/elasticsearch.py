"""The engine for a cluster: Elasticsearch, or OpenSearch. The address names an alias of the live index."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context

import msgspec

from ingest.exceptions import Unavailable
from search.engines.clauses import any_term
from search.engines.interface import IndexEntry, IndexLost, SearchEngine
from search.engines.server_clients import ServerError
from search.engines.server_connection import BACK_OFF_SECONDS, BUSY, ServerConnection
from search.engines.server_queries import Body, index_body, vector_field, vector_mapping, vector_values
from search.engines.server_reader import ServerReader

BULK_BYTES = 5_000_000
BULKS_AT_ONCE = 4


class EntriesRejected(Exception):
    """The server rejected part of a batch. The outbox sets the documents aside, and retries each."""


class ServerEngine(SearchEngine):
    format = 2

    def __init__(self, url: str) -> None:
        self.connection = ServerConnection(url)
        self.address, self.alias = self.connection.address, self.connection.server.index
        self.request = self.connection.request
        self.finds_nearest = not self.connection.server.opensearch

    def ping(self) -> None:
        self.request("GET", f"/{self.alias}-*/_count?terminate_after=1")

    def create(self, name: str) -> None:
        self.request("PUT", self._path(name), index_body(), writing=True)

    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        # This also finds a deleted index, which a bulk request would make again without its mapping.
        [described] = self.request("GET", f"{self._path(name)}/_mapping", writing=True).values()
        fields = described["mappings"]["properties"].keys()
        entries = list(entries)
        embeddings = {vector_field(entry.embedding): entry.embedding for entry in entries if entry.embedding}
        if self.finds_nearest and (new := embeddings.keys() - fields):
            mapping = {"properties": {field: vector_mapping(embeddings[field]) for field in new}}
            self.request("PUT", f"{self._path(name)}/_mapping", mapping, writing=True)
            fields |= new
        actions = {
            entry.stored.entry: _lines(
                {"index": {"_id": entry.stored.entry}},
                {field: value for field, value in _source(entry).items() if field in fields},
            )
            for entry in entries
        }
        # Every earlier write waited until it could be searched, so this finds all its entries.
        old = list(self.reader(name).entry_ids(any_term("document", replacing))) if replacing else []
        actions |= {entry: _lines({"delete": {"_id": entry}}) for entry in old if entry not in actions}
        # Side by side, so that all wait for the same one of the server's own refreshes.
        with ThreadPoolExecutor(BULKS_AT_ONCE) as threads:
            sent = [threads.submit(copy_context().run, self._bulk, name, part) for part in _parts(actions.values())]
        if failures := [failure for bulk in sent for failure in bulk.result()]:
            raise EntriesRejected(f"{self.address} rejected {len(failures)} entries, such as {failures[0]}")

    def reader(self, name: str) -> ServerReader:
        return ServerReader(self.connection, self._path(name))

    def verify(self, name: str) -> None:
        """Run a search, which fails if a shard is broken. The server checks its own files."""
        self.request("POST", f"{self._path(name)}/_search?allow_partial_search_results=false", {"size": 1})

    def keep_only(self, name: str, former: Iterable[str]) -> None:
        actions = [
            {"remove": {"index": f"{self.alias}-*", "alias": self.alias}},
            {"add": {"index": f"{self.alias}-{name}", "alias": self.alias}},
        ]
        try:
            self.request("POST", "/_aliases", {"actions": actions}, writing=True)
        except Unavailable as refusal:
            # An operator may have made an index of that name. Search works without the alias.
            if "invalid_alias_name" not in str(refusal):
                raise
        for old in former:
            self.drop(old)

    def drop(self, name: str) -> None:
        with suppress(IndexLost):
            self.request("DELETE", self._path(name), writing=True)

    def _bulk(self, name: str, actions: list[bytes]) -> list[str]:
        """Send a bulk request, retry the actions that met a busy server, and return the rejections."""
        failures = []
        path = f"{self._path(name)}/_bulk?refresh=wait_for&filter_path=items.*._id,items.*.status,items.*.error"
        for pause in (*BACK_OFF_SECONDS, 0):
            response = self.request("POST", path, b"".join(actions), writing=True)
            items = [next(iter(item.values())) for item in response["items"]]
            errors = [(action, item) for action, item in zip(actions, items, strict=True) if "error" in item]
            failures += [f"{item['_id']}: {item['error']}" for _action, item in errors if item["status"] == 400]
            retries = [(action, item) for action, item in errors if item["status"] != 400]
            if not retries:
                return failures
            if any(item["status"] != BUSY for _action, item in retries):
                break
            actions = [action for action, _item in retries]
            time.sleep(pause)
        raise self.connection.refusal(ServerError(retries[0][1]["status"], retries[0][1]["error"]))

    def _path(self, name: str) -> str:
        return f"/{self.alias}-{name}"


def _source(entry: IndexEntry) -> Body:
    own = {"placeholder": int(entry.stored.placeholder), "stored": entry.stored.pack().decode()}
    vector = {vector_field(entry.embedding): vector_values(entry.embedding)} if entry.embedding else {}
    return {**entry.streams, **entry.all_keywords, **entry.stored.numbers(), **own, **vector}


def _lines(*values: Body) -> bytes:
    return b"".join(msgspec.json.encode(value) + b"\n" for value in values)


def _parts(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for action in actions:
        if part and size + len(action) > BULK_BYTES:
            yield part
            part, size = [], 0
        part.append(action)
        size += len(action)
    if part:
        yield part
