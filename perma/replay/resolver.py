"""The choice of a capture to replay, among those that one viewer may read."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.access import Access, Policy
from ingest.access.restrictions import AccessSubject
from ingest.archive.fields import begins_with
from ingest.archive.lookup import candidates, nearest, ranked
from ingest.archive.models import SENT, Capture, Tombstone
from ingest.archive.payloads import MissingOriginal, Payload, open_payload
from ingest.archive.prepared_query import PreparedQuery
from ingest.bulk import batched
from ingest.preservation.fixity import refuse_if_damaged
from ingest.warc.timestamps import parse_timestamp
from ingest.warc.urls import KEY_LENGTH, address_of, url_key
from perma.replay.exceptions import CaptureNotFound, CapturePurged, CaptureWithheld, absence_of

MAX_REDIRECTS = 10
MAX_VARIANTS = 200
MAX_ROUTED = 500
"""How many of an address's newest captures are looked through for routes."""
ONE_SECOND = timedelta(seconds=1)
CACHE_BUSTER = re.compile(
    r"(_|cb|callback|nocache|cachebuster|rand|random|rnd|t|ts|timestamp)=.*|([^=]*=)?(1[0-9]{12}|0\.[0-9]{8,})"
)
SENT_CAPTURES = PreparedQuery(Capture.objects.filter(SENT))
TOMBSTONES = PreparedQuery(Tombstone.objects.all())


def time_meant(digits: str) -> datetime:
    """Return the middle of the period that a timestamp names, so that captures inside it are the nearest."""
    first, last = parse_timestamp(digits), parse_timestamp(digits, end=True)
    return first + (last - first) / 2


@dataclass(frozen=True, slots=True)
class CaptureResolver:
    policy: Policy
    frozen: QuerySet[Capture] | None = None
    """The captures of one permanent link, to search in place of the whole archive."""

    @property
    def among(self) -> QuerySet[Capture]:
        return Capture.objects.all() if self.frozen is None else self.frozen

    def find(self, url: str, time: datetime, *, named: bool = False) -> Capture:
        """Return the nearest readable capture, or raise `CaptureNotFound`.

        `named` means that `time` names one capture's second: if that one is withheld or purged, no other stands in.
        """
        sent = SENT_CAPTURES if self.frozen is None else PreparedQuery(self.frozen.filter(SENT))
        found = candidates(url, time, sent)
        chosen = next(iter(found), None)
        if chosen and not self.policy.decide(chosen).readable:
            chosen = nearest(url, time, self._readable(self.policy.about_url(url)))
        if chosen and (not named or (_second_of(chosen), address_of(chosen.url)) == (time, address_of(url))):
            return chosen
        posted = self._posted(url, time, sent)
        if posted and (not chosen or _second_of(posted) == time):
            return posted
        absence = self._refusal(url, found, time if chosen else None)
        if chosen and not absence:
            return chosen
        raise absence or CaptureNotFound(url)

    def with_id(self, capture_id: str) -> Capture:
        """Return a capture that the viewer may list. It may still be closed to reading."""
        capture = self.among.select_related("volume__file").filter(id=capture_id).first()
        if capture is None:
            raise self._purged(Q(id=capture_id)) or CaptureNotFound("")
        if not (decision := self.policy.decide(capture)).listed:
            raise absence_of(capture, decision)
        return capture

    def rendered_form(self, capture: Capture) -> Capture:
        """Return the page as its scripts left it, if a snapshot kept that, or else the capture itself."""
        beside = self.among.filter(key=capture.key, volume_id=capture.volume_id).select_related("volume__file")
        rendered = beside.exclude(SENT).filter(refers_to__record_id=capture.record_id).first()
        return rendered if rendered and self.policy.decide(rendered).readable else capture

    def among_routes(self, capture: Capture, microseconds: str) -> Capture:
        """Choose among the routes captured in this capture's second: the one named, or else the page without one."""
        second = _second_of(capture)
        beside = self._readable(self.policy.about_url(capture.url)).select_related("volume__file")
        beside = beside.filter(key=capture.key, url=capture.url, time__gte=second, time__lt=second + ONE_SECOND)
        return min([capture, *beside], key=lambda other: (f"{other.time:%f}" != microseconds, bool(other.route)))

    def routes(self, capture: Capture) -> dict[str, Capture]:
        """Return the nearest capture of each route that the archive holds of this capture's address."""
        newest = self.among.filter(key=capture.key).order_by("-time").values("id")[:MAX_ROUTED]
        routed = Capture.objects.filter(id__in=newest, url=capture.url, refers_to__has_key="route")
        ids = list(routed.values_list("id", flat=True))
        # Most addresses have none, and the access filter is slow to build.
        found = self._readable(self.policy.about_url(capture.url)).filter(id__in=ids) if ids else ()
        return {other.route: other for other in sorted(found, key=lambda other: -abs(other.time - capture.time))}

    def redirect_chain(self, capture: Capture, time: datetime) -> list[Capture]:
        """Return the capture and those that its redirects lead through. None is repeated, so a loop ends."""
        chain = [capture]
        while chain[-1].redirect and len(chain) <= MAX_REDIRECTS:
            readable = self._readable(self.policy.about_url(chain[-1].redirect))
            others = readable.exclude(id__in=[step.id for step in chain])
            if (following := nearest(chain[-1].redirect, time, others)) is None:
                break
            chain.append(following)
        return chain

    def variant(self, url: str, time: datetime) -> Capture | None:
        """Return the nearest capture whose URL differs only in cache busters, such as a time or a random number."""
        path, wanted = url_key(url).partition("?")[0], _without_cache_busters(url_key(url))
        prefix = path[:KEY_LENGTH] + "?"
        found = self._readable(self.policy.under([prefix])).filter(begins_with(prefix)).select_related("volume__file")
        same = [capture for capture in found[:MAX_VARIANTS] if _without_cache_busters(capture.urlkey) == wanted]
        return min(same, key=lambda capture: abs(capture.time - time), default=None)

    def held(self, urls: Collection[str]) -> set[str]:
        """Return the URLs that have a readable capture with a status below 400."""
        keys = {url: url_key(url)[:KEY_LENGTH] for url in urls}
        found: set[str] = set()
        for batch in batched(set(keys.values())):
            captures = self._readable(self.policy.about(batch)).filter(key__in=batch, status__lt=400)
            found.update(captures.values_list("key", flat=True).distinct())
        return {url for url, key in keys.items() if key in found}

    def require_readable(self, capture: Capture) -> None:
        if not (decision := self.policy.decide(capture)).readable:
            raise absence_of(capture, decision)

    def open(self, capture: Capture) -> Payload:
        self.require_readable(capture)
        payload = open_payload(capture)
        if payload.source.owner_id not in (None, capture.owner_id, self.policy.viewer.user_id):
            raise MissingOriginal(
                _("This capture only says that the page was unchanged, and the earlier one is not open.")
            )
        refuse_if_damaged(capture)
        return payload

    def _readable(self, policy: Policy) -> QuerySet[Capture]:
        """Return the readable captures, under a policy that is narrowed to the keys that are looked for."""
        return self.among.filter(SENT) & policy.captures(readable=True)

    def _posted(self, url: str, time: datetime, sent: PreparedQuery[Capture]) -> Capture | None:
        """Return the nearest response to a POST or other non-GET request to the URL, whatever the request's body."""
        prefix = f"{url_key(url).partition('?')[0]}?__wb_"[:KEY_LENGTH]
        posted = begins_with(prefix)
        if not sent.instances(posted, limit=1):  # Most URLs have none, and the access filter is slow to build.
            return None
        found = self._readable(self.policy.under([prefix])).filter(posted).select_related("volume__file")[:MAX_VARIANTS]
        same_address = (capture for capture in found if address_of(capture.url) == address_of(url))
        return next(iter(ranked(same_address, url, time)), None)

    def _refusal(self, url: str, found: list[Capture], second: datetime | None) -> CaptureNotFound | None:
        """Return why the URL's captures, or those of one second, are not shown, if the viewer may know."""
        for capture in found:
            if second in (None, _second_of(capture)):
                decision = self.policy.decide(capture)
                if not decision.readable and isinstance(absence := absence_of(capture, decision), CaptureWithheld):
                    return absence
        where = Q(key=url_key(url)[:KEY_LENGTH])
        if second:
            where &= Q(time__gte=second, time__lte=second + timedelta(microseconds=999_999))
        return self._purged(where)

    def _purged(self, where: Q) -> CapturePurged | None:
        if (tombstone := next(iter(TOMBSTONES.instances(where, ("id",), limit=1)), None)) is None:
            return None
        subject = AccessSubject(tombstone.id, tombstone.key, "GET", tombstone.time, ())
        closing = self.policy.all_restrictions.closing(subject)
        hidden = any(restriction.decision.access is Access.HIDDEN for restriction in closing)
        return None if hidden else CapturePurged(tombstone)


def _second_of(capture: Capture) -> datetime:
    return capture.time.replace(microsecond=0)


def _without_cache_busters(key: str) -> list[str]:
    parameters = key.partition("?")[2].split("&")
    return [parameter for parameter in parameters if parameter and not CACHE_BUSTER.fullmatch(parameter)]
