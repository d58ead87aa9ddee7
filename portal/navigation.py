"""The links that every page carries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import reverse
from django.utils.translation import pgettext_lazy

from ingest.archive.access import Role
from portal.access.reports import inbox

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    route: str
    label: "StrOrPromise"
    role: Role = Role.PUBLIC
    waiting: Callable[[], int] = lambda: 0
    """Counts what waits there for somebody."""


MENUS = {
    "main": (
        Entry("search", pgettext_lazy("menu", "Search")),
        Entry("collections", pgettext_lazy("menu", "Collections")),
        Entry("sites", pgettext_lazy("menu", "Sites")),
        Entry("udc", pgettext_lazy("menu", "Subjects")),
        Entry("studies", pgettext_lazy("menu", "Studies")),
        Entry("snapshot", pgettext_lazy("menu", "Cite a page")),
        Entry("my-links", pgettext_lazy("menu", "My links"), Role.READER),
        Entry("help", pgettext_lazy("menu", "Help")),
    ),
    "staff": (
        Entry("review", pgettext_lazy("menu", "Review"), Role.LIBRARIAN),
        Entry("udc-review", pgettext_lazy("menu", "Classification"), Role.LIBRARIAN),
        Entry("templates", pgettext_lazy("menu", "Templates"), Role.LIBRARIAN),
        Entry("harvest", pgettext_lazy("menu", "Harvest"), Role.LIBRARIAN),
        Entry("outside", pgettext_lazy("menu", "Outside collections"), Role.LIBRARIAN),
        Entry("rules", pgettext_lazy("menu", "Access rules"), Role.LIBRARIAN),
        Entry("reports", pgettext_lazy("menu", "Reports"), Role.LIBRARIAN, lambda: inbox(closed=False).count()),
        Entry("preservation", pgettext_lazy("menu", "Preservation"), Role.LIBRARIAN),
        Entry("dashboard", pgettext_lazy("menu", "Operations"), Role.LIBRARIAN),
        Entry("users", pgettext_lazy("menu", "Users"), Role.ADMINISTRATOR),
    ),
    "tools": (
        Entry("records", pgettext_lazy("menu", "Catalogue records")),
        Entry("generator", pgettext_lazy("menu", "Metadata generator")),
        Entry("tracked", pgettext_lazy("menu", "Tracked values")),
        Entry("survey", pgettext_lazy("menu", "Domain survey")),
        Entry("sparql", "SPARQL"),
        Entry("api-reference", "API"),
    ),
}


def menus(role: Role, path: str) -> dict[str, list[tuple[str, Entry, bool]]]:
    """For each menu, what this role may open: its address, its entry, and whether it is the nearest above `path`."""
    links = {entry: reverse(entry.route) for entries in MENUS.values() for entry in entries if role >= entry.role}
    current = max(
        (link for link in links.values() if f"{path}/".startswith(f"{link.rstrip('/')}/")), key=len, default=""
    )
    return {
        name: [(links[entry], entry, links[entry] == current) for entry in entries if entry in links]
        for name, entries in MENUS.items()
    }
