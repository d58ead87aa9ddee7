"""Reading a source's archived copy."""

from contextlib import suppress

from ingest.access import Policy
from ingest.archive.models import Capture
from ingest.archive.payloads import open_payload
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from ingest.text.pages import MAX_BODY
from perma.lists.rows import ListRow
from perma.lists.sources import archived_sources
from perma.lists.text_changes import PageBody, quotes_in


def body_of(capture: Capture) -> PageBody:
    payload = open_payload(capture)
    return PageBody(payload.read(MAX_BODY), capture.url, payload.headers.get("Content-Type"))


def lacks_quote(row: ListRow, policy: Policy) -> bool:
    """Return whether the row has a quotation that its copy, which the viewer may read, does not have."""
    for source in archived_sources([row.link] if row.link and row.entry.quote else [], policy).values():
        with suppress(Refusal):
            return source.readable and not supervised(quotes_in, body_of(source.shown), [row.entry.quote])
    return False
