"""A list as it is shown and exported: each source with its citation and its last check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ingest.access import PUBLIC, Policy
from perma.citations.works import CitedWork
from perma.links.own_citations import own_citations
from perma.links.reconcile import reconciled
from perma.lists.findings import ReportedCheck
from perma.lists.rows import ListRow, RowState, state_of
from perma.lists.sources import ArchivedSource, CitedPlace, archived_sources, cited_works, corrected
from perma.models import Link, Publication, SourceCheck, SourceList


@dataclass(frozen=True, slots=True)
class ListedSource:
    work: CitedWork
    check: ReportedCheck | None


@dataclass(frozen=True, slots=True)
class Listing:
    name: str
    description: str
    sources: list[ListedSource] = field(default_factory=list)
    dead_urls: list[str] = field(default_factory=list)
    """The addresses that were dead when they were cited, and so have no copy and no citation."""

    @property
    def works(self) -> list[CitedWork]:
        return [source.work for source in self.sources]


def places_of(source_list: SourceList, rows: Sequence[ListRow]) -> dict[int, CitedPlace]:
    """Return what each row with a link cites, by its entry's id."""
    own = own_citations(source_list.author_id, (row.link.code for row in rows if row.link))
    return {
        row.entry.id: corrected(CitedPlace(row.link.code, row.pinpoint, row.entry.quote), own.get(row.link.code))
        for row in rows
        if row.link
    }


def listed_rows(source_list: SourceList, rows: Sequence[ListRow], policy: Policy) -> dict[int, ListedSource]:
    """Return the source of each row that is done, by its entry's id."""
    done = [row for row in rows if row.state == RowState.DONE]
    sources = archived_sources((row.link for row in done if row.link), policy)
    places = {pk: place for pk, place in places_of(source_list, done).items() if place.code in sources}
    return dict(zip(places, _listed(source_list.id, list(places.values()), sources, policy), strict=True))


def own_listing(source_list: SourceList, rows: Sequence[ListRow], policy: Policy) -> Listing:
    dead = dict.fromkeys(row.url for row in rows if row.state == RowState.DEAD)
    sources = listed_rows(source_list, rows, policy).values()
    return Listing(source_list.name, source_list.description, list(sources), list(dead))


def published_listing(publication: Publication) -> Listing:
    """Return what every reader sees, its author included. A link that has closed since leaves no trace."""
    places = list(published_places(publication).values())
    sources, dead = public_sources([place.code for place in places])
    shown = [place for place in places if place.code in sources]
    return Listing(
        publication.name,
        publication.description,
        _listed(publication.source_list_id, shown, sources, Policy.load(PUBLIC)),
        list(dict.fromkeys(dead[place.code].url for place in places if place.code in dead)),
    )


def published_places(publication: Publication) -> dict[str, CitedPlace]:
    """Return the published entries in order, by their keys."""
    return {entry["key"]: CitedPlace(**entry["place"]) for entry in publication.entries}


def public_sources(codes: Sequence[str]) -> tuple[dict[str, ArchivedSource], dict[str, Link]]:
    """Return the links that anybody may read, by code: the good ones' sources, and the dead ones."""
    public = Link.objects.filter(code__in=set(codes), private=False, state__in=[Link.State.DONE, Link.State.FAILED])
    links = [link for link in map(reconciled, public) if not link.private]  # Reconciling reads a link anew.
    policy = Policy.load(PUBLIC)
    readable = {code: found for code, found in archived_sources(links, policy).items() if found.readable}

    def may_be_named(link: Link) -> bool:
        return link.code in readable if link.capture_id else policy.decide_address(link.url, link.created_at).listed

    return (
        {code: source for code, source in readable.items() if state_of(source.link) == RowState.DONE},
        {link.code: link for link in links if link.is_dead and may_be_named(link)},
    )


def _listed(
    list_id: int | None, places: Sequence[CitedPlace], sources: Mapping[str, ArchivedSource], policy: Policy
) -> list[ListedSource]:
    stored = SourceCheck.objects.filter(source_list=list_id or 0)
    checks = {
        check.link_id: _within_rules(check, source.page.url, policy)
        for check in stored
        if (source := sources.get(check.link_id)) and source.readable
    }
    return [
        ListedSource(work, ReportedCheck(checks[work.code], work.quote) if work.code in checks else None)
        for work in cited_works(places, sources, policy)
    ]


def _within_rules(check: SourceCheck, url: str, policy: Policy) -> SourceCheck:
    """Blank what the viewer may not see of the live page: an embargo by age closes it while the copy is open."""
    live = [policy.decide_address(address, check.checked_at) for address in (url, check.moved_to) if address]
    if not all(decision.readable for decision in live):
        check.difference = []
    if not live[-1].listed:
        check.moved_to = ""
    return check
