"""The paths of replay. Each ends with the whole archived URL, its query included."""

from urllib.parse import urlencode

from ingest.archive.models import Capture
from ingest.warc.timestamps import timestamp_of
from ingest.warc.urls import ascii_url
from perma.replay.quotes import ANCHOR

ARCHIVE = "/web/"
PAYLOAD = "id_"
STILL = "if_"
INTERACTIVE = "go_"
STYLE = "cs_"
MEDIA = "im_"


def pattern(mode: str) -> str:
    """Return the regex for a mode's paths: in the archive or in a permanent link, with or without a token."""
    prefix = r"(?:pass/(?P<token>[-\w.]{1,100})/)?(?:web|frozen/(?P<code>[-A-Z0-9]{1,12}))"
    return rf"^{prefix}/(?P<digits>[0-9]{{1,20}}){mode}/(?P<rest>.+)$"


def archive_path(timestamp: str, url: str, mode: str = "", prefix: str = ARCHIVE) -> str:
    return f"{prefix}{timestamp}{mode}/{_in_path(url)}"


def replay_path(capture: Capture, mode: str = "", prefix: str = ARCHIVE) -> str:
    """Return a capture's path: under its banner, or in another mode.

    A route's path has microseconds, because several routes of one address may be captured in the same second.
    """
    digits = timestamp_of(capture.sent_at) + (f"{capture.sent_at:%f}" if capture.route else "")
    return archive_path(digits, lookup_url(capture), mode, prefix)


def timeline_path(url: str, period: object = "") -> str:
    """Return the path of a URL's timeline. `period` is a year, or a year and month, in digits."""
    return archive_path(f"{period}*", url)


def timegate_path(url: str) -> str:
    return f"{ARCHIVE}{_in_path(url)}"


def timemap_path(url: str) -> str:
    return archive_path("timemap/link", url)


def frozen_prefix(code: str) -> str:
    """Return the prefix that replaces `/web/` for the captures of one permanent link."""
    return f"/frozen/{code}/"


def frozen_path(code: str, quote: str = "", pinpoint: str = "") -> str:
    """Return the path of a permanent link's still view, scrolled to the quoted passage or else to the pinpoint."""
    query = urlencode({name: value for name, value in (("quote", quote), ("at", pinpoint)) if value})
    return f"{frozen_prefix(code)}page" + (f"?{query}#{ANCHOR if quote else pinpoint}" if query else "")


def lookup_url(capture: Capture) -> str:
    """Return the URL that finds the capture. For a POST it includes the request's body, as the key does."""
    if capture.method == "GET" or "?" not in capture.urlkey:
        return capture.url
    return f"{capture.url.partition('?')[0]}?{capture.urlkey.partition('?')[2]}"


def _in_path(url: str) -> str:
    return ascii_url(url.partition("#")[0])
