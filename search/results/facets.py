"""Facets for display: ordered, labelled, and each value with the query term that narrows a search to it."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.text.languages import display_name
from ingest.warc.urls import readable_host
from search.engines.interface import FACETS
from search.engines.stored_fields import ITEM
from search.query.builder import term

MAX_SHOWN = 20
MAIN_CLASSES = {
    "0": _("Knowledge, computing, information"),
    "1": _("Philosophy, psychology"),
    "2": _("Religion"),
    "3": _("Social sciences"),
    "5": _("Mathematics, natural sciences"),
    "6": _("Applied sciences, medicine, technology"),
    "7": _("Arts, entertainment, sport"),
    "8": _("Language, literature"),
    "9": _("Geography, biography, history"),
}
OPERATORS = {"site": "host", "language": "lang"}


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    label: str
    count: int
    term: str
    """The query term that narrows the search to these pages."""


def facets_of(counts: dict[str, dict[str, int]], policy: Policy) -> dict[str, list[FacetValue]]:
    """Label and order the counts: years and UDC classes by value, the other facets by count."""
    facets: dict[str, list[FacetValue]] = {name: [] for name in FACETS}
    for name, found in counts.items():
        if name == "collection":
            # An entry may also be in a collection that this viewer must not know of.
            known = policy.collections().filter(id__in=map(int, found)).values_list("id", "name", "title")
            rows = [(value, title, found[str(number)]) for number, value, title in known]
        else:
            rows = [(value, _label(name, value), count) for value, count in sorted(found.items())]
        if name not in ("year", "published", "udc"):
            rows = sorted(rows, key=lambda row: (-row[2], row[0]))[:MAX_SHOWN]
        facets[name] = [FacetValue(value, label, count, _term(name, value)) for value, label, count in rows]
    return facets


def _term(name: str, value: str) -> str:
    return f"from:{value} to:{value}" if name == "year" else term(OPERATORS.get(name, name), value)


def _label(name: str, value: str) -> str:
    if name == "site":
        return readable_host(value)
    if name == "type":
        return str(_("library item") if value == ITEM else Document.Kind(value).label)
    if name == "udc":
        return f"{value} {MAIN_CLASSES.get(value, '')}".strip()
    return display_name(value) if name == "language" else value
