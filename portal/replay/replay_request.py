"""A request for a capture: who asks, for which URL, and whether in the archive or in a permanent link."""

import re
from functools import cached_property
from urllib.parse import quote

from ingest.access import PUBLIC, Policy
from ingest.archive.lookup import captures_of
from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from ingest.warc.urls import URL_PUNCTUATION, typed_url
from perma.links.lookup import frozen_captures, policy_for
from perma.replay.exceptions import CaptureNotFound
from perma.replay.resolver import CaptureResolver, time_meant
from portal.common.permissions import PortalRequest
from portal.replay import paths
from portal.replay.tokens import token_prefix, viewer_of_token


class ReplayRequest:
    def __init__(self, request: PortalRequest, code: str | None = None, token: str | None = None) -> None:
        self.request, self.code, self.token = request, code, token
        address = request.META.get("REMOTE_ADDR", "")
        self.policy = Policy.load(viewer_of_token(token, address)) if token else request.policy
        self.resolver = CaptureResolver(self.policy)
        self._cited: Capture | None = None
        if code:
            frozen = frozen_captures(code, self.policy)
            if frozen is None:
                raise CaptureNotFound("")
            self._cited, self.resolver = frozen[0], CaptureResolver(policy_for(code, self.policy), frozen[1])

    def find(self, digits: str, url: str) -> Capture:
        return self.of_route(self.resolver.find(url, time_meant(digits[:14]), named=len(digits) >= 14), digits)

    def of_route(self, capture: Capture, digits: str) -> Capture:
        """Return the capture that digits past the second name, where routes of one address share that second."""
        return self.resolver.among_routes(capture, digits[14:]) if capture.route or digits[14:] else capture

    def cited(self) -> Capture:
        """Return the capture that the permanent link cites."""
        assert self._cited
        return self._cited

    def prefix(self, *, with_token: bool) -> str:
        """Return the prefix for the paths of a page's resources. A request's token is handed on, never renewed."""
        own = paths.frozen_prefix(self.code) if self.code else paths.ARCHIVE
        if self.token:
            return f"/pass/{self.token}{own}"
        return token_prefix(self.policy.viewer) + own if with_token else own

    @property
    def sees_more_than_public(self) -> bool:
        return self.policy.version != self._public.version

    def is_public(self, capture: Capture) -> bool:
        return self._public.decide(capture).readable

    @cached_property
    def _public(self) -> Policy:
        return Policy.load(PUBLIC)


def asked_url(request: PortalRequest, rest: str) -> str:
    """Return the archived URL at the end of the path, as the client spelled it.

    `rest` is that end as Django decoded it, which turns %2F into a slash.
    """
    sent = request.META.get("RAW_URI") or request.META.get("REQUEST_URI") or ""
    if sent.startswith("/"):
        slashes_before = request.path.count("/") - rest.count("/")
        spelled = sent.partition("?")[0].split("/", slashes_before)[-1].encode("latin-1", "replace")
    else:
        spelled = rest.encode(errors="replace")
    query = request.META.get("QUERY_STRING", "").encode("latin-1", "replace")
    url = quote(spelled + b"?" + query if query else spelled, safe=URL_PUNCTUATION)
    if url.lower().startswith(("http%3a", "https%3a")):
        url = f"{rest}?{url.partition('?')[2]}".removesuffix("?")  # A program has escaped the whole address.
    try:
        return typed_url(re.sub("^(%20)+", "", url))
    except Refusal:
        # Archives also hold URLs with other schemes, such as ftp: and urn:.
        if captures_of(url, request.policy.about_url(url).captures()).exists():
            return url
        raise
