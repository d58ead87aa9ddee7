"""The writer of a snapshot's WARC: the page, then its screenshot and PDF, then all its resources."""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from ingest.archive.storage import atomic_write
from ingest.collect.fetch.exchanges import Exchange
from ingest.collect.fetch.warc_records import ExchangeWriter
from ingest.pipeline.capture_parser import RENDERED_FROM, ROUTE, capture_id
from ingest.warc.urls import ascii_url
from perma.links.snapshot_files import PRINT, SCREENSHOT, snapshot_path
from perma.snapshots.capture import Snapshot


def write_snapshot(code: str, snapshot: Snapshot) -> dict[str, Any]:
    """Write the WARC atomically, and return the link's fields for the ledger."""
    page, url = snapshot.page, snapshot.page.request.url
    info = {"operator": settings.HRAMBA_NAME, "description": f"Snapshot {code}", "method": snapshot.method.value}
    with atomic_write(snapshot_path(code)) as stream:
        writer = ExchangeWriter(stream, info)
        route = {ROUTE: snapshot.route} if snapshot.route else {}
        record_id = writer.exchange(page, route)
        ids, rendered_id = [_capture_id(url, page.time, "response", record_id)], ""
        of_page = {"WARC-Refers-To": record_id}
        # These are not captures, so they share the page's access rules and search does not find the page twice.
        for media_type, body in ((SCREENSHOT, snapshot.screenshot), (PRINT, snapshot.pdf)):
            if body:
                writer.record("conversion", url, timezone.now(), media_type, body, of_page)
        if snapshot.rendered:
            ids.append(rendered_id := _write_rendered(writer, page, record_id, snapshot.rendered, route))
        for exchange in snapshot.exchanges:
            if exchange is not page:
                written = writer.exchange(exchange)
                ids.append(_capture_id(exchange.request.url, exchange.time, "response", written))
                forms = (html for frame, html in snapshot.rendered_frames if frame is exchange)
                ids += [_write_rendered(writer, exchange, written, html, {}) for html in forms]
    return {
        "method": snapshot.method,
        "capture_id": ids[0],
        "rendered_id": rendered_id,
        "captured_at": page.time,
        "sha256": hashlib.sha256(page.body).hexdigest(),
        "warnings": snapshot.warnings,
        "captures": ids,
    }


def _write_rendered(writer: ExchangeWriter, sent: Exchange, record_id: str, html: str, fields: dict[str, str]) -> str:
    """Write the rendered form of the response that has this record, and return its capture's id."""
    # Other tools look records up by the second, and the page's own second must give what the site sent.
    url, time = sent.request.url, max(timezone.now(), sent.time.replace(microsecond=0) + timedelta(seconds=1))
    source = {"WARC-Concurrent-To": record_id, RENDERED_FROM: f"{sent.time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"}
    body = html.encode(errors="replace")
    written = writer.record("resource", url, time, "text/html; charset=utf-8", body, source | fields)
    return _capture_id(url, time, "resource", written)


def _capture_id(url: str, time: datetime, record_type: str, record_id: str) -> str:
    return capture_id(ascii_url(url), time, record_type, record_id)
