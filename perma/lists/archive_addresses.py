"""Sources that are already in this archive: permanent links, their codes, and the addresses of replay."""

import re
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.access.viewers import viewer_for
from ingest.archive.lookup import nearest
from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from ingest.warc.urls import typed_url
from perma.links import text_input
from perma.links.capture_links import cite_capture, link_to
from perma.links.codes import read_code
from perma.links.lookup import open_to
from perma.lists.pinpoints import MAX_PINPOINT, PinpointedAddress, split_address, typed_pinpoint
from perma.models import Link
from perma.replay.fragments import clean_fragment, route_in
from perma.replay.quotes import MAX_QUOTE_LENGTH
from perma.replay.resolver import CaptureResolver, time_meant

BARE_CODE = re.compile(r"[0-9A-Za-z]{4}[-–][0-9A-Za-z]{4}")
LINK_PATH = re.compile(r"/[pP]/([^/?#]+)")
REPLAY_PATH = re.compile(r"/web/([0-9]{4,14})([0-9]{6})?(?:[a-z]{2}_)?/(.+)")


def names_archive(text: str) -> bool:
    path = _own_path(split_address(text).page)
    return bool(LINK_PATH.match(path) or REPLAY_PATH.match(path))


def split_source(text: str) -> PinpointedAddress:
    """Split any source's address. A permanent link has its pinpoint and quotation in its query."""
    address = split_address(text)
    path = _own_path(address.page)
    if not (found := LINK_PATH.match(path)):
        return address
    query = {name: values[0] for name, values in parse_qs(urlsplit(path).query).items()}
    return PinpointedAddress(
        f"{settings.HRAMBA_BASE_URL}/p/{found[1].upper()}",
        typed_pinpoint(query.get("at", "")[:MAX_PINPOINT]) or address.pinpoint,
        text_input.cut_line(query.get("quote", ""), MAX_QUOTE_LENGTH) or address.quote,
    )


def link_named(text: str, user: User) -> Link:
    """Return the link that an address of this archive names, or raise `Refusal` if the user has no such link."""
    path, policy = _own_path(split_address(text).page), Policy.load(viewer_for(user))
    if replayed := REPLAY_PATH.match(path):
        capture = _replayed_capture(replayed[1], replayed[2] or "", replayed[3], policy)
        return link_to(capture, user.pk) or cite_capture(capture)
    link = open_to(policy).filter(code=read_code(path.removeprefix("/p/").partition("/")[0])).first()
    if link is None:
        raise Refusal(_("This archive has no link with that code that is open to you."))
    return link


def _replayed_capture(digits: str, microseconds: str, address: str, policy: Policy) -> Capture:
    """Return the capture that a replay address shows, or that of the route in its fragment."""
    resolver, route = CaptureResolver(policy), route_in(clean_fragment(address.partition("#")[2]))
    capture = nearest(typed_url(address), time_meant(digits), policy.captures())
    if capture and (capture.route or microseconds):
        capture = resolver.among_routes(capture, microseconds)
    if capture and route:
        capture = resolver.routes(capture).get(route, None if capture.route else capture)
    if capture is None:
        raise Refusal(_("The archive has no capture of that address."))
    return capture


def _own_path(page: str) -> str:
    """Return what follows the archive's own base address, or an empty string for any other address."""
    if BARE_CODE.fullmatch(page):
        return f"/p/{page}"
    base, rest = settings.HRAMBA_BASE_URL.partition("://")[2], re.sub(r"(?i)^https?://", "", page)
    return re.sub("^/P/", "/p/", rest[len(base) :]) if rest.lower().startswith(f"{base.lower()}/") else ""
