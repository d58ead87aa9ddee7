"""A class with the number of pages in it that a viewer can read."""

from dataclasses import dataclass

from classify.entries import Entry
from ingest.archive.access import Policy
from search.scopes import size_of


@dataclass(frozen=True, slots=True)
class Branch:
    entry: Entry
    approved: int
    suggested: int
    exact: bool


def branch_of(entry: Entry, policy: Policy) -> Branch:
    """The counts take in all classes below, as the searches `udc-approved:` and `udc-suggested:` do."""
    approved, suggested = (size_of(f"udc-{kind}:{entry.notation}", policy) for kind in ("approved", "suggested"))
    return Branch(entry, approved.pages, suggested.pages, approved.exact and suggested.exact)
