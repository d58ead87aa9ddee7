"""The answers to CDX queries, with pywb's fields, order and spelling."""

import heapq
import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import groupby, islice
from math import ceil
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.fields import begins_with
from ingest.archive.lookup import has_key_of
from ingest.archive.models import SENT, Capture
from ingest.archive.prepared_query import PreparedQuery
from ingest.exceptions import Refusal
from ingest.warc.timestamps import timestamp_of
from ingest.warc.urls import KEY_LENGTH, prefix_key, url_key
from perma.replay.cdx_queries import CdxQuery, Line

LINES_IN_A_BLOCK = 3000
MAX_SCANNED = 200_000
ORDER = ("key", "time", "url", "id")
REVERSE_ORDER = tuple(f"-{name}" for name in ORDER)


class CdxRow(NamedTuple):
    key: str
    key_rest: str
    time: datetime
    url: str
    record_type: str
    media_type: str
    status: int
    digest: str
    length: int
    offset: int
    volume__member: str
    volume__file__name: str


def page_count(query: CdxQuery, policy: Policy) -> dict[str, int]:
    blocks = ceil(_listed(query, policy).queryset.filter(_where(query)).count() / LINES_IN_A_BLOCK)
    return {"pages": ceil(blocks / query.page_size), "pageSize": query.page_size, "blocks": blocks}


def cdx_lines(query: CdxQuery, policy: Policy) -> Iterator[str]:
    """Return the answer's lines. A bad query is refused at once, but rows are read only as the lines are taken."""
    rows = _rows(query, policy)
    if query.filters:
        rows = (row for row in rows if _passes(_line(row), query))
    if digits := query.collapse_time:
        runs = groupby(rows, key=lambda row: (row.key, timestamp_of(row.time)[:digits], row.status))
        rows = (next(run) for _key, run in runs)
    if time := query.closest:
        rows = iter(heapq.nsmallest(query.limit, rows, lambda row: abs(row.time.replace(microsecond=0) - time)))
    return (_formatted(_line(row), query) for row in islice(rows, query.limit))


def _passes(line: Line, query: CdxQuery) -> bool:
    return all(test(line) for test in query.filters)


def _listed(query: CdxQuery, policy: Policy) -> PreparedQuery[Capture]:
    """Return the captures that the viewer may list. Requests that come under the same rules share the compiled SQL."""
    policy = policy.about_url(query.url) if query.match == "exact" else policy.under([_prefix(query)])
    viewer = replace(policy.viewer, address="")  # The restrictions already allow for it.
    return _prepared(Policy(viewer, policy.today, policy.all_restrictions, policy.unpublished))


@lru_cache(maxsize=64)
def _prepared(policy: Policy) -> PreparedQuery[Capture]:
    return PreparedQuery(policy.captures().filter(SENT), CdxRow._fields)


def _where(query: CdxQuery) -> Q:
    where = _keys(query)
    if query.start:
        where &= Q(time__gte=query.start)
    if query.end:
        where &= Q(time__lte=query.end.replace(microsecond=999_999))
    return where


def _keys(query: CdxQuery) -> Q:
    if query.match == "exact":
        return has_key_of(query.url)
    prefix = _prefix(query)
    if query.match == "domain":
        return Q(key__gte=f"{prefix})", key__lt=f"{prefix},\x7f")  # No key has the two characters between.
    return begins_with(prefix)


def _prefix(query: CdxQuery) -> str:
    """Return what all keys begin with in a query for a prefix, a host or a domain."""
    if query.match == "prefix":
        return prefix_key(query.url)[:KEY_LENGTH]
    host = url_key(query.url).partition(")")[0]
    return f"{host})" if query.match == "host" else host


def _rows(query: CdxQuery, policy: Policy) -> Iterator[CdxRow]:
    listed, where = _listed(query, policy), _where(query)
    start, stop = 0, None
    if query.page is not None:
        size = query.page_size * LINES_IN_A_BLOCK
        start, stop = query.page * size, (query.page + 1) * size
        if start and not listed.queryset.filter(where)[start:].exists():
            raise Refusal(_("Page %(page)d is past the last one.") % {"page": query.page})
    elif not query.needs_scan:
        stop = query.limit
    elif query.match != "exact" and listed.queryset.filter(where)[MAX_SCANNED:].exists():
        message = _("More than %(limit)d captures would have to be sifted. Narrow the query, or ask for it by page.")
        raise Refusal(message % {"limit": MAX_SCANNED})
    order = REVERSE_ORDER if query.reverse and not query.closest else ORDER
    return map(CdxRow._make, listed.rows(where, order, start, stop))


def _line(row: CdxRow) -> Line:
    key, key_rest, time, url, record_type, media_type, status, digest, length, offset, member, file_name = row
    line = {"urlkey": key + key_rest, "timestamp": timestamp_of(time), "url": url}
    if record_type == "revisit":
        line["mime"] = "warc/revisit"
    else:
        line.update(mime=media_type or "unk", status=str(status))
    file_name = member.rpartition("/")[2] or file_name
    line.update(digest=digest.removeprefix("sha1:"), length=str(length), offset=str(offset), filename=file_name)
    return line


def _formatted(line: Line, query: CdxQuery) -> str:
    if query.output == "text":
        return " ".join(line.get(name, "-").replace(" ", "%20") for name in query.fields) + "\n"
    chosen = {name: line[name] for name in query.fields if name in line}
    if query.output == "json":
        return json.dumps(chosen) + "\n"
    rest = {name: value for name, value in chosen.items() if name not in ("urlkey", "timestamp")}
    return f"{line['urlkey']} {line['timestamp']} {json.dumps(rest)}\n"
