"""Dead addresses: the signs that an address leads to no page, and the choice among its readings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.exceptions import Refusal, Unavailable
from ingest.warc.urls import host_of
from perma.models import GONE_STATUSES, Link, QualityWarning
from perma.snapshots.capture import Snapshot, StepReport, take_snapshot
from perma.snapshots.page_requisites import text_of
from perma.snapshots.static_content import appearance_of

NO_SERVER = (FailureCause.NAME_NOT_FOUND, FailureCause.NO_CONNECTION)
NOT_FOUND_WORDS = re.compile(
    r"\b(404|410)\b|not found|(does not|doesn.t|no longer) exists?|ni (bilo )?mogoče najti|ni (bila )?najden"
    r"|ne obstaja|ne najdemo|nicht gefunden|non trovata|nije pronađen|bulunamadı",
    re.IGNORECASE,
)
"""Model-written. They count only in the headline of a page that already looks like an error."""
HOME_PATH = re.compile(r"(/[a-z]{2}([-_][a-z]{2})?)?(/(index|default|home|domov)(\.\w+)?)?/?", re.IGNORECASE)


def first_living(urls: Sequence[str], report: StepReport) -> tuple[str, Snapshot, bool]:
    """Capture the first reading that is not dead, or else the first of all. Return it, and whether it is dead.

    Only a dead reading gives way. After an outage or a refusal, a cut address would answer with the wrong page.
    """
    first: Snapshot | Refusal
    try:
        first = take_snapshot(urls[0], report)
        if not is_missing(urls[0], first) and not (first.page.status == 400 and urls[1:]):
            return urls[0], first, False
    except Refusal as refusal:
        if not is_unreachable(refusal):
            raise
        first = refusal
    if urls[1:]:
        try:
            url, snapshot, dead = first_living(urls[1:], report)
            if not dead:
                return url, snapshot, False
        except Unavailable:
            raise
        except Refusal as refusal:
            if not is_unreachable(refusal):
                raise
    if isinstance(first, Refusal):
        raise first
    return urls[0], first, is_missing(urls[0], first)


def is_unreachable(refusal: Refusal) -> bool:
    """Return whether a fetch failed because no server is at the address."""
    return isinstance(refusal, FetchFailed) and refusal.cause in NO_SERVER


def is_missing(url: str, snapshot: Snapshot) -> bool:
    """Return whether the site says that it has no such page: by its status, in words, or with its home page."""
    if snapshot.page.status >= 300:
        return snapshot.page.status in GONE_STATUSES
    # A single-page site sends its inner pages to routes of its home page.
    if leads_home(url, snapshot.page.request.url) and HOME_PATH.fullmatch(snapshot.route.removeprefix("!")):
        return True
    if QualityWarning.ERROR in snapshot.warnings and snapshot.method != Link.Method.FILE:
        with suppress(Refusal):
            headline = appearance_of(snapshot.rendered or text_of(snapshot.page)[0]).headline
            return bool(NOT_FOUND_WORDS.search(headline[:1000]))
    return False


def leads_home(url: str, final_url: str) -> bool:
    """Return whether an inner page redirects to its own site's home page, as many sites answer unknown addresses."""
    same_site = host_of(url).removeprefix("www.") == host_of(final_url).removeprefix("www.")
    return same_site and is_home(final_url) and not HOME_PATH.fullmatch(urlsplit(url).path)


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and bool(HOME_PATH.fullmatch(parts.path))
