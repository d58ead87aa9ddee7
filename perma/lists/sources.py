"""Many links' pages at once: which of them a viewer may see, and what a citation says of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ingest.access import Policy
from ingest.archive.models import Capture
from ingest.describe.records.record_values import records_of
from perma.citations.works import CitedWork, Correction, works_of
from perma.models import Link, OwnCitation


@dataclass(frozen=True, slots=True)
class ArchivedSource:
    """A link whose record the viewer may see."""

    link: Link
    page: Capture
    shown: Capture
    readable: bool


@dataclass(frozen=True, slots=True)
class CitedPlace:
    """All that one entry says: a link, a place in its page, and the author's corrections."""

    code: str
    pinpoint: str = ""
    quote: str = ""
    title: str = ""
    authors: str = ""
    issued: str = ""


def archived_sources(links: Iterable[Link], policy: Policy) -> dict[str, ArchivedSource]:
    """Apply the access rules to links that the viewer may open, and return those that are listed, by code."""
    done = [link for link in links if link.state == Link.State.DONE]
    captures = Capture.objects.select_related("document", "volume__file").defer("document__content")
    found = captures.prefetch_related("memberships").in_bulk(
        {pk for link in done for pk in (link.capture_id, link.shown_id)}
    )
    sources = {}
    for link in done:
        if page := found.get(link.capture_id):
            shown = found.get(link.shown_id, page)
            # A private link's captures are its author's, and are open to the organisation that shares it.
            viewer = replace(policy.viewer, user_id=link.author_id) if link.private else policy.viewer
            deciding = Policy(viewer, policy.today, policy.all_restrictions, policy.unpublished)
            decisions = [deciding.decide(page), deciding.decide(shown)]
            if all(decision.listed for decision in decisions):
                sources[link.code] = ArchivedSource(link, page, shown, all(decision.readable for decision in decisions))
    return sources


def cited_works(places: Sequence[CitedPlace], sources: Mapping[str, ArchivedSource], policy: Policy) -> list[CitedWork]:
    """Return a work for each place. Each must have its source."""
    records = records_of([source.shown.document for source in sources.values() if source.shown.document], policy)
    cited = [
        (
            sources[place.code].link,
            records.get(sources[place.code].shown.document_id or "", []),
            Correction(place.title, place.authors, place.issued),
        )
        for place in places
    ]
    works = zip(works_of(cited), places, strict=True)
    return [replace(work, pinpoint=place.pinpoint, quote=place.quote) for work, place in works]


def corrected(place: CitedPlace, own: OwnCitation | None) -> CitedPlace:
    return replace(place, title=own.title, authors=own.authors, issued=own.issued) if own else place
