"""How much of the archive one viewer may see. A page counts once, however often it was captured."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.db.models.functions import ExtractYear

from ingest.archive.access import Policy
from ingest.archive.models import Capture, Collection, Document
from portal.remembering import remembered

LEADING_SITES = 7
AMOUNTS = {
    "pages": Count("document__resource", distinct=True),
    "captures": Count("id"),
    "first": Min("time"),
    "last": Max("time"),
}


@dataclass(frozen=True, slots=True)
class Amount:
    pages: int = 0
    captures: int = 0
    """Of those pages: their pictures and styles are not counted."""
    first: datetime | None = None
    last: datetime | None = None


@dataclass(frozen=True, slots=True)
class Holdings:
    amount: Amount
    sites: int
    years: list[tuple[int, int]]
    """Each year from the first to the last, with the pages captured in it."""
    leading_sites: list[tuple[str, int]]


def holdings(policy: Policy, *, collection: Collection | None = None, site: str = "") -> Holdings:
    def count() -> Holdings:
        captures = _captures(policy, collection).filter(Q(document__site=site) if site else Q())
        totals = captures.aggregate(**AMOUNTS, sites=Count("site", distinct=True))
        sites = totals.pop("sites")
        by_year = dict(captures.values_list(ExtractYear("time")).annotate(pages=AMOUNTS["pages"]))
        years = range(min(by_year), max(by_year) + 1) if by_year else ()
        leading = captures.values_list("site").annotate(pages=AMOUNTS["pages"]).order_by("-pages", "site")
        return Holdings(
            Amount(**totals), sites, [(year, by_year.get(year, 0)) for year in years], list(leading[:LEADING_SITES])
        )

    return remembered(policy, f"holdings {collection and collection.id} {site}", count)


def collections_held(policy: Policy) -> list[tuple[Collection, Amount]]:
    """The largest first."""

    def count() -> dict[int, Amount]:
        captured = _captures(policy).values(collection=F("memberships__collection")).annotate(**AMOUNTS)
        items = policy.documents().exclude(outside_collection=None).values(collection=F("outside_collection"))
        outside = items.annotate(pages=Count("id"), first=Min("outside_date"), last=Max("outside_date"))
        rows: list[Any] = [*captured, *outside]
        return {row.pop("collection"): Amount(**row) for row in rows}

    amounts = remembered(policy, "collections", count)
    held = [(one, amounts.get(one.id, Amount())) for one in policy.collections().order_by("name")]
    return sorted(held, key=lambda pair: -pair[1].pages)


def sites_held(
    policy: Policy, *, containing: str = "", collection: Collection | None = None, by_name: bool = False
) -> QuerySet[Any, Any]:
    """Rows of `site` and the fields of an `Amount`, the largest first."""
    captures = _captures(policy, collection).filter(site__contains=containing)
    return captures.values("site").annotate(**AMOUNTS).order_by(*([] if by_name else ["-pages"]), "site")


def versions_of(document: Document, policy: Policy) -> QuerySet[Any, Any]:
    """Rows of `document_id`, `captures`, `first` and `last` for each version of the same page, the newest first."""
    captures = policy.captures().filter(document__resource_id=document.resource_id).values("document_id")
    return captures.annotate(captures=Count("id"), first=Min("time"), last=Max("time")).order_by("-last", "document_id")


def _captures(policy: Policy, collection: Collection | None = None) -> QuerySet[Capture]:
    return policy.captures().filter(Q(collections=collection) if collection else Q(), document__isnull=False)
