"""The captures of a link's address that are not the link's own."""

from django.db.models import QuerySet

from ingest.access import PUBLIC, Policy
from ingest.archive.lookup import NEWEST_FIRST, captures_of
from ingest.archive.models import SENT, Capture
from ingest.warc.urls import address_of
from perma.models import Link


def still_public(link: Link) -> int:
    """Count the other captures of a private link's page that anybody can read."""
    if not link.private:
        return 0
    url = Capture.objects.filter(id=link.capture_id).values_list("url", flat=True).first() or link.url
    return _others(link, url, Policy.load(PUBLIC)).count()


def later_difference(link: Link, page: Capture, policy: Policy) -> Capture | None:
    """Return the newest later capture of the page that the viewer may read and whose content is another."""
    later = _others(link, page.url, policy).filter(time__gt=page.time).exclude(sha256__in=["", page.sha256])
    later = later.filter(refers_to__route=page.route) if page.route else later
    # The same content, compressed in another way, has another checksum but the same document.
    later = later.exclude(document=page.document_id) if page.document_id else later
    return later.exclude(status__in=(206, 304)).order_by(*NEWEST_FIRST).first()


def _others(link: Link, url: str, policy: Policy) -> QuerySet[Capture]:
    captures = captures_of(url, policy.captures(readable=True)).filter(SENT, method="GET")
    # The lookup key also finds other pages, such as those of www2, and redirects between the page's own spellings.
    urls = captures.order_by().values_list("url", flat=True).distinct()
    spellings = [found for found in urls if address_of(found) == address_of(url)]
    captures = captures.filter(url__in=spellings).exclude(redirect__in=spellings)
    return captures.exclude(id__in=link.frozen.values("capture_id"))
