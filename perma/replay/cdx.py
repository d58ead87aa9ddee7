"""Answers a CDX query with pywb's fields, order and spelling."""

import heapq
import json
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from math import ceil
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.fields import begins_with
from ingest.archive.lookup import captures_of
from ingest.archive.models import SENT, Capture
from ingest.exceptions import Refusal
from ingest.warc.timestamps import timestamp_of
from ingest.warc.urls import KEY_LENGTH, prefix_key, url_key
from perma.replay.cdx_queries import CdxQuery, Line
from perma.replay.shortcut import first_listed

LINES_IN_A_BLOCK = 3000
MAX_SIFTED = 200_000
FEW = 500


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
    blocks = ceil(_captures(query, policy).count() / LINES_IN_A_BLOCK)
    return {"pages": ceil(blocks / query.page_size), "pageSize": query.page_size, "blocks": blocks}


def cdx_lines(query: CdxQuery, policy: Policy) -> Iterator[str]:
    """Refuses at once, and reads the database only as the lines are taken."""
    rows = _few_rows(query, policy) or _rows(query, _captures(query, policy))
    if query.filters:
        rows = (row for row in rows if _passes(_line(row), query))
    if digits := query.collapse_time:
        runs = groupby(rows, key=lambda row: (row.key, timestamp_of(row.time)[:digits], row.status))
        rows = (next(run) for _key, run in runs)
    if time := query.closest:
        rows = iter(heapq.nsmallest(query.limit, rows, lambda row: abs(row.time.replace(microsecond=0) - time)))
    return (_written(_line(row), query) for row in islice(rows, query.limit))


def _passes(line: Line, query: CdxQuery) -> bool:
    return all(test(line) for test in query.filters)


def _captures(query: CdxQuery, policy: Policy) -> QuerySet[Capture]:
    captures = policy.captures().filter(SENT)
    captures = captures_of(query.url, captures) if query.match == "exact" else captures.filter(_keys(query))
    if query.start:
        captures = captures.filter(time__gte=query.start)
    if query.end:
        captures = captures.filter(time__lte=query.end.replace(microsecond=999_999))
    captures = captures.order_by("key", "time", "url", "id")
    return captures.reverse() if query.reverse and not query.closest else captures


def _keys(query: CdxQuery) -> Q:
    host = url_key(query.url).partition(")")[0]
    if query.match == "host":
        return begins_with(f"{host})")
    if query.match == "domain":
        return Q(key__gte=f"{host})", key__lt=f"{host},\x7f")  # No key has the two characters between.
    return begins_with(prefix_key(query.url)[:KEY_LENGTH])


def _few_rows(query: CdxQuery, policy: Policy) -> Iterator[CdxRow] | None:
    """The short way, for all the captures of one address that has few."""
    if query.match != "exact" or query.page is not None or query.start or query.end or query.reverse:
        return None
    rows = first_listed(query.url, policy, CdxRow._fields, FEW + 1 if query.sifts else min(query.limit, FEW + 1))
    return None if rows is None or len(rows) > FEW else map(CdxRow._make, rows)


def _rows(query: CdxQuery, captures: QuerySet[Capture]) -> Iterator[CdxRow]:
    rows = captures.values_list(*CdxRow._fields)
    if query.page is not None:
        size = query.page_size * LINES_IN_A_BLOCK
        rows = rows[query.page * size : (query.page + 1) * size]
        if query.page and not rows.exists():
            raise Refusal(_("Page %(page)d is past the last one.") % {"page": query.page})
    elif not query.sifts:
        rows = rows[: query.limit]
    elif query.match != "exact" and captures.order_by()[MAX_SIFTED:].exists():
        message = _("More than %(limit)d captures would have to be sifted. Narrow the query, or ask for it by page.")
        raise Refusal(message % {"limit": MAX_SIFTED})
    return map(CdxRow._make, rows.iterator())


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


def _written(line: Line, query: CdxQuery) -> str:
    if query.output == "text":
        return " ".join(line.get(name, "-").replace(" ", "%20") for name in query.fields) + "\n"
    chosen = {name: line[name] for name in query.fields if name in line}
    if query.output == "json":
        return json.dumps(chosen) + "\n"
    rest = {name: value for name, value in chosen.items() if name not in ("urlkey", "timestamp")}
    return f"{line['urlkey']} {line['timestamp']} {json.dumps(rest)}\n"
