"""Searching on Elasticsearch or OpenSearch, which group, order and count by themselves."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from ingest.exceptions import Unavailable
from search.engines.clauses import Clause, Range, all_of, any_of, any_term
from search.engines.interface import MAX_VALUES, Count, Embedding, IndexLost, IndexReader, Match, Sort
from search.engines.server_connection import ServerConnection, interrupted
from search.engines.server_queries import Body, filter_of, in_groups, query_of, vector_field, vector_values
from search.engines.stored_fields import unpack

WINDOW = 10_000
"""How deep the server pages by itself. Collapsing takes `search_after` only when sorted by the collapsed field."""
BATCH = 5_000
CANDIDATES = 5
"""For each of the nearest that is wanted, the server's graph search weighs this many."""
KEEP_ALIVE = "10m"
PLACEHOLDERS_LAST = {"placeholder": {"order": "asc", "missing": 0, "unmapped_type": "long"}}
ORDERS: dict[Sort, list[Body]] = {
    Sort.RELEVANCE: [{"_score": "desc"}, {"span": "desc"}],
    Sort.NEWEST: [{"span": "desc"}],
    Sort.OLDEST: [{"first": "asc"}],
    Sort.PUBLISHED: [{"published_on": {"order": "desc", "missing": 0, "unmapped_type": "long"}}, {"span": "desc"}],
}
LEADING_SITES = 60
"""The server picks sites by their entries, so it is asked for more than are shown."""
PAGES = {"pages": {"cardinality": {"field": "page", "precision_threshold": WINDOW}}}
"""Below its threshold, a cardinality is off only where two hashes collide: by about one in 10,000."""


class ServerReader(IndexReader):
    exact_up_to = WINDOW

    def __init__(self, connection: ServerConnection, path: str, point_in_time: str = "") -> None:
        self.connection, self.path, self.point_in_time = connection, path, point_in_time

    def count(self, clause: Clause) -> int:
        return self._aggregate(clause, {})[0]

    def pages(self, clause: Clause, sort: Sort, limit: int, offset: int = 0) -> list[Match]:
        if offset + limit > WINDOW:
            return self._deep_pages(clause, sort, limit, offset)
        grouped = {"collapse": {"field": "page"}, "from": offset, "size": limit, "stored_fields": ["stored"]}
        return [_match(hit, sort) for hit in self._hits(_ordered(clause, sort) | grouped)] if limit else []

    def entries(self, clause: Clause, sort: Sort) -> Iterator[Match]:
        return (_match(hit, sort) for hit in self._walk(_ordered(clause, sort) | {"stored_fields": ["stored"]}))

    def entry_ids(self, clause: Clause) -> Iterator[str]:
        body = {"query": filter_of(clause), "sort": [{"entry": "asc"}], "stored_fields": "_none_"}
        return (hit["sort"][0] for hit in self._walk(body))

    def nearest(self, embedding: Embedding, clause: Clause, limit: int, floor: float) -> list[Match]:
        field = vector_field(embedding)
        if self.connection.server.opensearch:
            return []
        # A server may refuse a field that it does not know, as it does not until the model's first vector.
        [described] = self.connection.request("GET", f"{self.path}/_mapping/field/{field}").values()
        if not described["mappings"]:
            return []
        wanted = {"k": limit, "num_candidates": min(WINDOW, CANDIDATES * limit), "filter": filter_of(clause)}
        knn = {"field": field, "query_vector": vector_values(embedding), **wanted}
        body = {"knn": knn, "size": limit, "stored_fields": ["stored"], "track_total_hits": False}
        hits = self._search(body, "")["hits"]["hits"]
        matches = (Match(unpack(hit["fields"]["stored"][0]), 2 * hit["_score"] - 1) for hit in hits)
        near = (match for match in matches if match.score >= floor)
        return sorted(near, key=lambda match: (-match.score, match.stored.entry))

    def count_each(self, within: Clause, clauses: Sequence[Clause]) -> list[int]:
        counts: list[int] = []
        for group in in_groups(clauses):
            each = {"filters": {"filters": list(map(filter_of, group))}}
            buckets = self._aggregate(all_of([within, any_of(group)]), {"each": each})[1]["each"]["buckets"]
            counts += (bucket["doc_count"] for bucket in buckets)
        return counts

    def pages_matching(self, entries: Sequence[str], clauses: Sequence[Clause]) -> list[set[int]]:
        pages = {"pages": {"terms": {"field": "page", "size": max(1, len(entries))}}}
        each = {"filters": {"filters": list(map(filter_of, clauses))}, "aggs": pages}
        buckets = self._aggregate(any_term("entry", entries), {"each": each})[1]["each"]["buckets"]
        return [{page["key"] for page in bucket["pages"]["buckets"]} for bucket in buckets]

    def count_pages(self, clause: Clause) -> Count:
        # The server counts a bucket for each page, which is exact, and sends none of them.
        aggregations: Body = {
            "each": {"terms": {"field": "page", "size": 2 * WINDOW}},
            "pages": {"stats_bucket": {"buckets_path": "each>_count"}},
        }
        entries, answer = self._aggregate(clause, aggregations, only="aggregations.pages.count")
        return Count(entries, answer["pages"]["count"] if entries else 0)

    def entries_by_value(self, clause: Clause, facets: Sequence[str]) -> dict[str, dict[str, int]]:
        answer = self._aggregate(clause, {name: _terms(name, ()) for name in facets})[1]
        return {name: {bucket["key"]: bucket["doc_count"] for bucket in answer[name]["buckets"]} for name in facets}

    def pages_by_value(self, clause: Clause, values: Mapping[str, Sequence[str]]) -> dict[str, dict[str, Count]]:
        answer = self._aggregate(clause, {name: _terms(name, values[name]) | {"aggs": PAGES} for name in values})[1]
        return {name: {bucket["key"]: _count(bucket) for bucket in answer[name]["buckets"]} for name in values}

    def pages_by_range(self, clause: Clause, ranges: Sequence[Range]) -> list[int]:
        limits = [{"key": str(at), "from": own.first, "to": own.last + 1} for at, own in enumerate(ranges)]
        aggregation = {"range": {"field": ranges[0].field, "ranges": limits, "keyed": True}, "aggs": PAGES}
        buckets = self._aggregate(clause, {"ranges": aggregation})[1]["ranges"]["buckets"]
        return [_count(buckets[str(at)]).pages for at in range(len(ranges))]

    @contextmanager
    def frozen(self) -> Iterator["ServerReader"]:
        if self.point_in_time:
            yield self
            return
        opensearch = self.connection.server.opensearch
        route, name = ("/_search/point_in_time", "pit_id") if opensearch else ("/_pit", "id")
        whole = "&allow_partial_pit_creation=false" if opensearch else ""
        opened = self.connection.request("POST", f"{self.path}{route}?keep_alive={KEEP_ALIVE}{whole}")
        reader = ServerReader(self.connection, self.path, opened[name])
        try:
            yield reader
        except IndexLost:
            raise interrupted() from None
        finally:
            with suppress(Unavailable):  # It ends by itself after `KEEP_ALIVE`.
                point = reader.point_in_time
                self.connection.request("DELETE", route, {name: [point] if opensearch else point})

    def _deep_pages(self, clause: Clause, sort: Sort, limit: int, offset: int) -> list[Match]:
        """Walk the entries' sort values to the stretch, and read the stored fields of that alone."""
        page_at = 1 + len(ORDERS[sort])
        seen: set[int] = set()
        with self.frozen() as reader:
            values = (hit["sort"] for hit in reader._walk(_ordered(clause, sort) | {"stored_fields": "_none_"}))
            firsts = (own for own in values if not (own[page_at] in seen or seen.add(own[page_at])))  # type: ignore[func-returns-value]
            scores = {own[page_at + 1]: _score(own, sort) for own in islice(firsts, offset, offset + limit)}
            stored = {match.stored.entry: match.stored for match in reader.entries(any_term("entry", scores), sort)}
        return [Match(stored[entry], score) for entry, score in scores.items()]

    def _walk(self, body: Body) -> Iterator[Body]:
        """Yield all hits. More than one batch needs a point in time, since any write changes the scores."""
        body = body | {"size": BATCH}
        hits = self._hits(body)
        if len(hits) == BATCH and not self.point_in_time:
            with self.frozen() as reader:
                yield from reader._walk(body)
            return
        yield from hits
        while len(hits) == BATCH:
            hits = self._hits(body | {"search_after": hits[-1]["sort"]})
            yield from hits

    def _hits(self, body: Body) -> list[Body]:
        # With the term statistics of all shards, an entry's score does not depend on its shard.
        options = "&search_type=dfs_query_then_fetch" if {"_score": "desc"} in body["sort"] else ""
        return list(self._search(body | {"track_total_hits": False}, options)["hits"]["hits"])

    def _aggregate(self, clause: Clause, aggregations: Body, only: str = "") -> tuple[int, Body]:
        body = {"query": filter_of(clause), "size": 0, "track_total_hits": True, "aggs": aggregations}
        response = self._search(body, f"&filter_path=hits.total,pit_id,{only}" if only else "")
        return response["hits"]["total"]["value"], response.get("aggregations", {})

    def _search(self, body: Body, options: str) -> Any:
        route = f"/_search?allow_partial_search_results=false{options}"
        if not self.point_in_time:
            # The same replicas each time keep the order of hits steady. A point in time refuses the option.
            return self.connection.request("POST", f"{self.path}{route}&preference=hramba", body)
        point = {"pit": {"id": self.point_in_time, "keep_alive": KEEP_ALIVE}}
        response = self.connection.request("POST", route, body | point)
        self.point_in_time = response.get("pit_id", self.point_in_time)
        return response


def _ordered(clause: Clause, sort: Sort) -> Body:
    query = query_of(clause) if sort is Sort.RELEVANCE else filter_of(clause)
    return {"query": query, "sort": [PLACEHOLDERS_LAST, *ORDERS[sort], {"page": "asc"}, {"entry": "asc"}]}


def _terms(facet: str, values: Sequence[str]) -> Body:
    size = len(values) or (LEADING_SITES if facet == "site" else MAX_VALUES)
    # A shard reports only its own commonest values, so a count is whole only if each reports many.
    terms = {"field": facet, "size": size, "shard_size": 10 * size if facet == "site" and not values else size}
    return {"terms": terms | ({"include": list(values)} if values else {})}


def _count(bucket: Body) -> Count:
    return Count(bucket["doc_count"], min(bucket["doc_count"], bucket["pages"]["value"]))


def _match(hit: Body, sort: Sort) -> Match:
    return Match(unpack(hit["fields"]["stored"][0]), _score(hit["sort"], sort))


def _score(sort_values: list[Any], sort: Sort) -> float:
    return float(sort_values[1]) if sort is Sort.RELEVANCE else 0.0
