"""A site's record, drafted from its pages together."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.db.models.functions import Length
from django.utils import timezone

from ingest.access import ANY_LIBRARIAN, PUBLIC, Policy, Role
from ingest.archive.models import Document, Resource
from ingest.describe.records.models import Site
from ingest.describe.records.record_values import current_documents, records_of
from ingest.describe.records.sites import pages_of, site_policy
from ingest.jobs.outbox import INDEX, announce
from ingest.metadata import statements
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.warc.urls import readable_host, resource_id, site_of

PAGES_READ = 200
SUBJECTS = 12
MIN_PAGES_FOR_CREATOR = 3
MOST, SOME = 0.5, 0.15
CLOSED = " closed"
"""The suffix of `drafted_from` when the draft is made of pages that only librarians may know of."""
RECORD_RULES = 2
"""Raised when a release changes what the public's records hold, so that site drafts are renewed when shown."""
Record = Sequence[Statement]


def _draft_version(site: Site, public: Policy) -> str:
    """Return a hash that changes with the access rules that reach the site, and with no others."""
    return hashlib.sha256(f"{RECORD_RULES} {site_policy(site, public).version}".encode()).hexdigest()[:16]


def redraft_sites(sites: Iterable[Site]) -> None:
    """Redraft each site from its public pages. A site with none is seen only by librarians, and uses their pages."""
    public = Policy.load(PUBLIC)
    for site in sites:
        prefetch_related_objects([site], "prefixes")
        is_public = pages_of(site, public).exists()
        policy = public if is_public else Policy.load(ANY_LIBRARIAN)
        draft, home_id = statements.to_json(_drafted_for(site, policy)), _home_of(site, policy)
        with transaction.atomic():
            if draft != site.draft:
                Resource.objects.filter(id=site.resource_id).update(changed_at=timezone.now())
            if home_id != site.home_id:
                moved = Document.objects.filter(resource_id__in=[site.home_id, home_id])
                announce(moved.values_list("id", flat=True), interactive=True, to=[INDEX])
            site.draft, site.home_id = draft, home_id
            site.drafted_from = _draft_version(site, public) + ("" if is_public else CLOSED)
            site.save(update_fields=["draft", "drafted_from", "home_id"])


def _home_of(site: Site, policy: Policy) -> str:
    """Return the page that stands for the site in search: its front page, or else the one with the shortest address."""
    front = resource_id(site.resource.url)
    if policy.resources().filter(id=front).exists():
        return front
    return next(iter(leading_pages(site, policy)), front)


def leading_pages(site: Site, policy: Policy) -> list[str]:
    """Return the ids of the pages with the shortest addresses: the front page and the sections, which say most."""
    return list(pages_of(site, policy).order_by(Length("key"), "id").values_list("id", flat=True)[:PAGES_READ])


def shown_drafts(sites: Collection[Site], policy: Policy) -> dict[str, list[Statement]]:
    """Return the sites' drafts by resource id, each made only of pages that the viewer may know of."""
    if not sites:
        return {}
    # A new access rule may have restricted pages that a site's draft was made of.
    public = Policy.load(PUBLIC)
    prefetch_related_objects(list(sites), "prefixes")
    if stale := [site for site in sites if site.drafted_from.removesuffix(CLOSED) != _draft_version(site, public)]:
        redraft_sites(stale)
    # A reader meets a closed site through a private snapshot, or through a page that has only just been ingested.
    is_librarian = policy.viewer.role >= Role.LIBRARIAN
    return {
        site.resource_id: statements.from_json(site.draft)
        if is_librarian or not site.drafted_from.endswith(CLOSED)
        else _drafted_for(site, policy)
        for site in sites
    }


def _drafted_for(site: Site, policy: Policy) -> list[Statement]:
    ids = leading_pages(site, policy)
    documents = current_documents(ids, policy)
    records = records_of(list(documents.values()), policy)
    pages = {key: records[documents[key].id] for key in ids if key in documents}
    addresses = [prefix.url for prefix in site.prefixes.all()]
    return site_draft(addresses, pages.get(resource_id(site.resource.url), []), list(pages.values()))


def site_draft(addresses: Sequence[str], front: Record, pages: Sequence[Record]) -> list[Statement]:
    def of_front(element: Element) -> list[Statement]:
        return [statement for statement in front if statement.element is element][:1]

    publisher = list(_shared(pages, Element.PUBLISHER, SOME))[:1]
    named = [Statement(Element.TITLE, statement.value, statement.source) for statement in publisher]
    host = Statement(Element.TITLE, readable_host(site_of(addresses[0])), Source.ADDRESS)
    years = [date[:4] for page in pages for date in statements.values_of(page, Element.DATE)]
    found = [
        *(of_front(Element.TITLE) or named or [host]),
        *_shared(pages if len(pages) >= MIN_PAGES_FOR_CREATOR else [], Element.CREATOR, MOST),
        *list(_shared(pages, Element.SUBJECT, 0))[:SUBJECTS],
        *(of_front(Element.DESCRIPTION) or _shared(pages, Element.DESCRIPTION, MOST)),
        *publisher,
        *([Statement(Element.DATE, min(years), Source.PAGES, scheme="W3CDTF")] if years else []),
        Statement(Element.TYPE, "InteractiveResource", Source.PAGES, scheme="DCMIType"),
        *_shared(pages, Element.FORMAT, SOME),
        *(Statement(Element.IDENTIFIER, url, Source.ADDRESS, scheme="URI") for url in addresses),
        *_shared(pages, Element.LANGUAGE, SOME),
        *_shared(pages, Element.COVERAGE, MOST),
        *_shared(pages, Element.RIGHTS, MOST),
    ]
    return statements.in_element_order(statements.without_repeats(found))


def _shared(pages: Sequence[Record], element: Element, share: float) -> Iterator[Statement]:
    """Yield the values that more than `share` of the pages have, the commonest first."""
    counts = Counter(
        (statement.value.partition("-")[0] if element is Element.LANGUAGE else statement.value, statement.scheme)
        for page in pages
        for statement in page
        if statement.element is element and statement.scheme != UDC
    )
    for (value, scheme), count in counts.most_common():
        if count > share * len(pages):
            yield Statement(element, value, Source.PAGES, scheme)
