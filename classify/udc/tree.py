"""The nodes of the class tree, each with the number of its pages that a viewer can find."""

from dataclasses import dataclass

from classify.udc.scheme_entries import SchemeEntry
from ingest.access import Policy
from ingest.describe.records.described_resources import DescribedResource, described_resources
from ingest.describe.records.models import Review
from ingest.describe.records.site_records import MAX_SHOWN
from search.indexing.prefix_terms import udc_classes, udc_numbers
from search.results.scopes import size_of


@dataclass(frozen=True, slots=True)
class ClassNode:
    entry: SchemeEntry
    approved: int
    suggested: int
    exact: bool


def class_node(entry: SchemeEntry, policy: Policy) -> ClassNode:
    """Count a class's pages, including its descendants', as `udc-approved:` and `udc-suggested:` do."""
    approved = size_of(f"udc-approved:{entry.notation}", policy, readable=False)
    suggested = size_of(f"udc-suggested:{entry.notation}", policy)
    return ClassNode(entry, approved.pages, suggested.pages, approved.exact and suggested.exact)


def sites_in(entry: SchemeEntry, policy: Policy) -> list[DescribedResource]:
    """Return the first listed sites whose approved classes are in this class or below it."""
    numbers = set(udc_numbers(entry.notation))
    classed = Review.objects.filter(resource__site__isnull=False, classes__isnull=False).order_by("resource__key")
    ids = [
        key
        for key, classes in classed.values_list("pk", "classes")
        if not numbers.isdisjoint(udc_classes(stored["value"] for stored in classes or ()))
    ]
    return described_resources(ids[:MAX_SHOWN], policy)
