"""What a request for a capture asks: an address and a time, in the archive or in a permanent link, for some viewer."""

import re
from functools import cached_property
from urllib.parse import quote

from ingest.archive.access import PUBLIC, Policy
from ingest.archive.lookup import captures_of
from ingest.archive.models import Capture
from ingest.archive.urls import URL_PUNCTUATION, typed_url
from ingest.refusal import Refusal
from perma.links import frozen_captures, policy_for
from perma.replay.absences import Absent
from perma.replay.holdings import Holdings, time_meant
from portal.permissions import Request
from portal.replay import addresses
from portal.replay.passes import bearer_of, pass_prefix


class Visit:
    def __init__(self, request: Request, code: str | None = None, token: str | None = None) -> None:
        self.request, self.code, self.token = request, code, token
        address = request.META.get("REMOTE_ADDR", "")
        self.policy = Policy.load(bearer_of(token, address)) if token else request.policy
        self.holdings = Holdings(self.policy)
        self._cited: Capture | None = None
        if code:
            frozen = frozen_captures(code, self.policy)
            if frozen is None:
                raise Absent("")
            self._cited, self.holdings = frozen[0], Holdings(policy_for(code, self.policy), frozen[1])

    def find(self, digits: str, url: str) -> Capture:
        return self.holdings.find(url, time_meant(digits[:14]), named=len(digits) >= 14)

    def cited(self) -> Capture:
        """The page of the permanent link."""
        assert self._cited
        return self._cited

    def prefix(self, *, with_pass: bool) -> str:
        """What the paths of a page's resources begin with. A pass is handed on, never renewed."""
        own = addresses.frozen_prefix(self.code) if self.code else addresses.ARCHIVE
        if self.token:
            return f"/pass/{self.token}{own}"
        return pass_prefix(self.policy.viewer) + own if with_pass else own

    @property
    def sees_more(self) -> bool:
        """Than the public does."""
        return self.policy.version != self._public.version

    def is_public(self, capture: Capture) -> bool:
        return self._public.decide(capture).readable

    @cached_property
    def _public(self) -> Policy:
        return Policy.load(PUBLIC)


def asked_url(request: Request, rest: str) -> str:
    """The archived address at the end of the path. `rest` is that end as Django decoded it, with %2F made a slash."""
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
        # Archives also hold such addresses as ftp: and urn:.
        if captures_of(url, request.policy.captures()).exists():
            return url
        raise
