"""A site's record, drafted from its pages together."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from django.db import transaction
from django.db.models.functions import Length
from django.utils import timezone

from ingest.access import ANY_LIBRARIAN, PUBLIC, Policy, Role
from ingest.archive.models import Resource
from ingest.describe.records.models import Site
from ingest.describe.records.record_values import current_documents, records_of
from ingest.describe.records.sites import pages_of
from ingest.metadata import statements
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.warc.urls import readable_host, site_of

PAGES_READ = 200
SUBJECTS = 12
MIN_PAGES_FOR_CREATOR = 3
MOST, SOME = 0.5, 0.15
CLOSED = " closed"
"""The suffix of `drafted_from` when the draft is made of pages that only librarians may know of."""
Record = Sequence[Statement]


def redraft_sites(sites: Iterable[Site]) -> None:
    """Redraft each site from its public pages. A site with none is seen only by librarians, and uses their pages."""
    public = Policy.load(PUBLIC)
    for site in sites:
        is_public = pages_of(site, public).exists()
        draft = statements.to_json(_drafted_for(site, public if is_public else Policy.load(ANY_LIBRARIAN)))
        with transaction.atomic():
            if draft != site.draft:
                Resource.objects.filter(id=site.resource_id).update(changed_at=timezone.now())
            site.draft, site.drafted_from = draft, public.version + ("" if is_public else CLOSED)
            site.save(update_fields=["draft", "drafted_from"])


def shown_drafts(sites: Collection[Site], policy: Policy) -> dict[str, list[Statement]]:
    """Return the sites' drafts by resource id, each made only of pages that the viewer may know of."""
    if not sites:
        return {}
    # A new access rule may have restricted pages that a site's draft was made of.
    version = Policy.load(PUBLIC).version
    if stale := [site for site in sites if site.drafted_from.removesuffix(CLOSED) != version]:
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
    # Short addresses are the front page and the sections, which say most about the whole.
    ids = list(pages_of(site, policy).order_by(Length("key"), "id").values_list("id", flat=True)[:PAGES_READ])
    documents = current_documents(ids, policy)
    records = records_of(list(documents.values()))
    pages = {key: records[documents[key].id] for key in ids if key in documents}
    addresses = [prefix.url for prefix in site.prefixes.all()]
    return site_draft(addresses, pages.get(site.home_id, []), list(pages.values()))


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
