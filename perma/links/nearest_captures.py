"""The archive's own captures of addresses that are dead."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time

from django.db.models import Exists, F, OuterRef, Q, Window
from django.db.models.functions import RowNumber

from ingest.access import PUBLIC, Policy
from ingest.archive.models import SENT, Capture
from ingest.warc.urls import KEY_LENGTH, address_of, url_key
from perma.models import FrozenCapture, Link
from perma.replay.fragments import is_route


def nearest_captures(urls: Iterable[str], day: date) -> dict[str, Capture]:
    """Map each URL to its good capture nearest to the day, among those that the public may read.

    A single-page site's routes are left out: a capture of the same address may show any of them.
    So are a snapshot's frames and pictures, whose only link is that of the page around them.
    """
    pages = {url: url.partition("#")[0] for url in urls if not is_route(url.partition("#")[2])}
    if not pages:
        return {}
    noon, keys = datetime.combine(day, time(12), UTC), {url_key(page)[:KEY_LENGTH] for page in pages.values()}
    good = Policy.load(PUBLIC).about(keys).captures(readable=True).filter(SENT, key__in=keys, method="GET", status=200)
    good = good.exclude(record_type=Capture.RecordType.REVISIT, original=None)
    good = good.filter(Q(refers_to__isnull=True) | ~Q(refers_to__has_key="route"))
    unusable = Link.objects.filter(Q(dead=True) | Q(state=Link.State.WITHDRAWN), capture_id=OuterRef("id"))
    in_snapshot = FrozenCapture.objects.filter(capture_id=OuterRef("id")).exclude(link__method=Link.Method.CRAWL)
    good = good.filter(~Exists(unusable), ~Exists(in_snapshot.exclude(link__capture_id=F("capture_id"))))
    found = defaultdict(list)
    for side, order in ((Q(time__lte=noon), "-time"), (Q(time__gt=noon), "time")):
        ranked = good.filter(side).annotate(rank=Window(RowNumber(), partition_by=F("url"), order_by=[order, "id"]))
        for capture in ranked.filter(rank=1):
            found[address_of(capture.url)].append(capture)
    return {
        url: min(captures, key=lambda capture: (abs(capture.time - noon), capture.time, capture.id))
        for url, page in pages.items()
        if (captures := found.get(address_of(page)))
    }
