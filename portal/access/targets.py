"""The target that a librarian means by pasting one of the archive's own addresses."""

import re
from urllib.parse import unquote

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.access.typed_rules import WrongTerm
from ingest.archive.lookup import has_key_of, nearest
from ingest.archive.models import Capture, Rule
from ingest.exceptions import Refusal
from ingest.warc.urls import MAX_URL_LENGTH, host_of, typed_url
from perma.links.lookup import find_link
from perma.replay.resolver import time_meant

HOST = r"(?P<host>(?:https?://)?[^/]*)"
REPLAY = re.compile(
    HOST + r"/(?:pass/[^/]+/)?(?:web|frozen/[-A-Z0-9]+)/"
    r"(?:(?P<digits>[0-9]{0,20})(?:[a-z]{2}_|\*)?/|timemap/link/|(?=https?:/))(?P<url>.+)"
)
CAPTURE = re.compile(HOST + r"/captures/(?P<id>[0-9a-f]{32})(?:[/?#].*)?")
LINK = re.compile(HOST + r"/(?:[pP]|frozen)/(?P<code>[-\w]+)(?:[/?#].*)?")


def original_target(scope: str, text: str) -> str:
    """Return the original address for a replay address, a capture's page or a permanent link, and other text as it is.

    For a rule on one capture, return that capture's id.
    """
    if scope == Rule.Scope.COLLECTION or len(text := text.strip()) > MAX_URL_LENGTH:
        return text
    try:
        return _original(scope, text)
    except Refusal as refusal:
        raise WrongTerm("target", str(refusal)) from None


def _original(scope: str, text: str) -> str:
    capture: Capture | None
    if (found := REPLAY.fullmatch(text)) and _is_replay(found):
        url = unquote(found["url"]) if re.match("https?%3A", found["url"], re.IGNORECASE) else found["url"]
        if scope != Rule.Scope.CAPTURE:
            return url
        shown = Capture.objects.filter(owner=None)
        capture = nearest(typed_url(url), time_meant(found["digits"][:14]), shown) if found["digits"] else None
    elif (found := CAPTURE.fullmatch(text)) and (_is_ours(found) or Capture.objects.filter(id=found["id"]).exists()):
        capture = Capture.objects.filter(id=found["id"]).first()
    elif (found := LINK.fullmatch(text)) and _is_ours(found) and not _is_archived(found):
        link = find_link(found["code"])
        capture = Capture.objects.filter(id=link.capture_id).first() if link and not link.private else None
    else:
        return text
    if capture is None:
        raise Refusal(_("That address names no capture. Give the page's original address."))
    return capture.id if scope == Rule.Scope.CAPTURE else capture.url


def _is_replay(found: re.Match[str]) -> bool:
    """Tell a replay address from a site's own `/web/2020/…`. The portal may have a name that no setting gives."""
    return (_is_ours(found) or found["url"].startswith(("http:/", "https:/"))) and not _is_archived(found)


def _is_ours(found: re.Match[str]) -> bool:
    return not found["host"] or host_of(typed_url(found["host"])) in settings.ALLOWED_HOSTS


def _is_archived(found: re.Match[str]) -> bool:
    return bool(found["host"]) and Capture.objects.filter(has_key_of(typed_url(found.string))).exists()
