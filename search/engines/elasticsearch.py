"""The engine for a cluster: Elasticsearch, or OpenSearch. The address names an alias of the live index."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from django.conf import settings
from django.utils.translation import gettext as _

from ingest.bulk import batched
from ingest.exceptions import Refusal, Unavailable
from search.engines.clauses import Clause, any_term
from search.engines.interface import COLUMNS, IndexEntry, IndexLost, IndexReader, Matches, SearchEngine, Sort
from search.engines.server_clients import ServerAddress, ServerError, client_for
from search.engines.server_queries import Body, index_body, query_of

PAGE = 10_000
BULK_BYTES = 4_000_000
READ_SECONDS, WRITE_SECONDS = 20, 120
BACK_OFF_SECONDS = (0.1, 0.2, 0.5, 1, 2, 4, 8, 16)
BUSY = 429
ORDERS = {Sort.RELEVANCE: {"_score": "desc"}, Sort.NEWEST: {"span": "desc"}, Sort.OLDEST: {"first": "asc"}}


class EntriesRejected(Exception):
    """The server rejected part of a batch. The outbox sets the documents aside, and retries each."""


class ServerEngine(SearchEngine):
    def __init__(self, url: str) -> None:
        self.server = ServerAddress.at(url, settings.HRAMBA_SEARCH_API_KEY, settings.HRAMBA_SEARCH_CA)
        self.client = client_for(self.server, os.getpid())
        self.address = f"{self.server.origin}/{self.server.index}"

    def ping(self) -> None:
        self.request("GET", f"/{self.server.index}-*/_count?terminate_after=1")

    def create(self, name: str) -> None:
        self.request("PUT", self._path(name), index_body(), writing=True)

    def write(self, name: str, replacing: Sequence[str], entries: Iterable[IndexEntry]) -> None:
        # This also finds a deleted index, which a bulk request would make again without its mapping.
        self.request("POST", f"{self._path(name)}/_refresh", writing=True)
        actions = {entry.id: _lines({"index": {"_id": entry.id}}, _source(entry)) for entry in entries}
        old = ServerReader(self, self._path(name)).hits(any_term("document", replacing), Sort.NEWEST, None)
        actions |= {hit["_id"]: _lines({"delete": {"_id": hit["_id"]}}) for hit in old if hit["_id"] not in actions}
        failures = [failure for chunk in _chunks(actions.values()) for failure in self._bulk(name, chunk)]
        self.request("POST", f"{self._path(name)}/_refresh", writing=True)
        if failures:
            raise EntriesRejected(f"{self.address} rejected {len(failures)} entries, such as {failures[0]}")

    def reader(self, name: str) -> IndexReader:
        return ServerReader(self, self._path(name))

    def verify(self, name: str) -> None:
        """Run a search, which fails if a shard is broken. The server checks its own files."""
        self.request("POST", f"{self._path(name)}/_search?allow_partial_search_results=false", {"size": 1})

    def keep_only(self, name: str, former: Iterable[str]) -> None:
        alias = self.server.index
        actions = [
            {"remove": {"index": f"{alias}-*", "alias": alias}},
            {"add": {"index": f"{alias}-{name}", "alias": alias}},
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

    def request(self, method: str, path: str, body: Body | bytes | None = None, *, writing: bool = False) -> Any:
        """Send a request. If the server is busy, a write retries with back-off and a read fails at once."""
        pauses = iter(BACK_OFF_SECONDS if writing else ())
        while True:
            try:
                return self.client.request(method, path, body, WRITE_SECONDS if writing else READ_SECONDS)
            except ServerError as rejected:
                if rejected.status != BUSY or (pause := next(pauses, None)) is None:
                    raise self._refusal(rejected) from rejected
                time.sleep(pause)

    def _bulk(self, name: str, actions: list[bytes]) -> list[str]:
        """Send a bulk request, retry the actions that met a busy server, and return the rejections."""
        failures = []
        for pause in (*BACK_OFF_SECONDS, 0):
            response = self.request("POST", f"{self._path(name)}/_bulk", b"".join(actions), writing=True)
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
        raise self._refusal(ServerError(retries[0][1]["status"], retries[0][1]["error"]))

    def _path(self, name: str) -> str:
        return f"/{self.server.index}-{name}"

    def _refusal(self, rejected: ServerError) -> Refusal:
        if "index_not_found_exception" in rejected.detail:
            return IndexLost(self.address)
        if "too_many_clauses" in rejected.detail or "too_many_nested_clauses" in rejected.detail:
            return Refusal(_("The query is too much for the search server. Use fewer words."))
        if rejected.status in (401, 403) and "cluster_block" not in rejected.detail:
            cause = _("it refused the password in HRAMBA_SEARCH_URL or the key in HRAMBA_SEARCH_API_KEY")
        elif "CERTIFICATE_VERIFY_FAILED" in rejected.detail:
            cause = _("its certificate is not trusted; name its authority’s file in HRAMBA_SEARCH_CA")
        elif "refused" in rejected.detail and not rejected.status:
            cause = _("nothing answers there")
        else:
            cause = rejected.detail[:300]
        return Unavailable(
            _("Search is unavailable, because the server at %(address)s cannot be used: %(cause)s.")
            % {"address": self.server.origin, "cause": cause}
        )


class ServerReader(IndexReader):
    exact_up_to = PAGE

    def __init__(self, engine: ServerEngine, path: str) -> None:
        self.engine, self.path, self.answered = engine, path, False

    def count(self, clause: Clause) -> int:
        response = self._search({"query": query_of(clause), "size": 0, "track_total_hits": True})
        return int(response["hits"]["total"]["value"])

    def matches(self, clause: Clause, sort: Sort, limit: int) -> Matches:
        hits = list(self.hits(clause, sort, limit))
        scores = np.array([hit["sort"][0] if sort is Sort.RELEVANCE else 0 for hit in hits], np.float64)
        columns = {name: np.array([hit["fields"][name][0] for hit in hits], np.int64) for name in COLUMNS}
        return Matches([hit["_id"] for hit in hits], scores, columns)

    def hits(self, clause: Clause, sort: Sort, limit: int | None) -> Iterator[Body]:
        """Yield the matching hits, paging with `search_after` past the server's window of 10,000."""
        order = [ORDERS[sort], {"entry": "asc"}]
        body = {"query": query_of(clause), "sort": order, "docvalue_fields": COLUMNS, "track_total_hits": False}
        done = 0
        while size := PAGE if limit is None else min(PAGE, limit - done):
            hits = self._search(body | {"size": size})["hits"]["hits"]
            yield from hits
            if len(hits) < size:
                return
            done, body["search_after"] = done + size, hits[-1]["sort"]

    def stored(self, references: Sequence[Any]) -> list[str | None]:
        found: dict[str, str] = {}
        for part in batched(references, PAGE):
            body = {"query": {"ids": {"values": part}}, "stored_fields": ["stored"], "size": PAGE}
            found |= {hit["_id"]: hit["fields"]["stored"][0] for hit in self._search(body)["hits"]["hits"]}
        return [found.get(reference) for reference in references]

    def aggregate(self, clause: Clause, aggregations: dict[str, Any]) -> dict[str, Any]:
        return dict(self._search({"query": query_of(clause), "size": 0, "aggs": aggregations})["aggregations"])

    def _search(self, body: Body) -> Any:
        # Term statistics of all shards, and the same replicas each time, keep the order of hits steady.
        options = "search_type=dfs_query_then_fetch&preference=hramba&allow_partial_search_results=false"
        try:
            response = self.engine.request("POST", f"{self.path}/_search?{options}", body)
        except IndexLost:
            if not self.answered:
                raise
            # A rebuild has replaced the index during a long export, which goes on in the new one.
            self.path, self.answered = f"/{self.engine.server.index}", False
            return self._search(body)
        self.answered = True
        return response


def _source(entry: IndexEntry) -> Body:
    return {**entry.streams, **entry.keywords, **entry.numbers, "stored": entry.stored}


def _lines(*values: Body) -> bytes:
    return b"".join(msgspec.json.encode(value) + b"\n" for value in values)


def _chunks(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    size = 0
    for action in actions:
        if chunk and size + len(action) > BULK_BYTES:
            yield chunk
            chunk, size = [], 0
        chunk.append(action)
        size += len(action)
    if chunk:
        yield chunk
