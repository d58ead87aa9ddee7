"""The nodes of the class tree, each with the number of its pages that a viewer may read."""

from dataclasses import dataclass

from classify.udc.scheme_entries import SchemeEntry
from ingest.access import Policy
from search.results.scopes import size_of


@dataclass(frozen=True, slots=True)
class ClassNode:
    entry: SchemeEntry
    approved: int
    suggested: int
    exact: bool


def class_node(entry: SchemeEntry, policy: Policy) -> ClassNode:
    """Count a class's pages, including its descendants', as `udc-approved:` and `udc-suggested:` do."""
    approved, suggested = (size_of(f"udc-{kind}:{entry.notation}", policy) for kind in ("approved", "suggested"))
    return ClassNode(entry, approved.pages, suggested.pages, approved.exact and suggested.exact)
