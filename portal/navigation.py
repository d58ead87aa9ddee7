"""The navigation menus."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import reverse
from django.utils.translation import pgettext_lazy

from ingest.access import Role
from portal.access.reports import inbox

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True, slots=True, eq=False)
class MenuItem:
    route: str
    label: "StrOrPromise"
    role: Role = Role.PUBLIC
    waiting: Callable[[], int] = lambda: 0
    """Counts the pending items shown beside the label."""
    tabs: tuple[str, ...] = ()
    """Other routes whose pages belong to the item."""


MENUS = {
    "main": (
        MenuItem("search", pgettext_lazy("menu", "Search")),
        MenuItem("collections", pgettext_lazy("menu", "Collections")),
        MenuItem("sites", pgettext_lazy("menu", "Sites")),
        MenuItem("udc", pgettext_lazy("menu", "Subjects")),
        MenuItem("studies", pgettext_lazy("menu", "Studies")),
        MenuItem("snapshot", pgettext_lazy("menu", "Cite a page")),
        MenuItem("my-links", pgettext_lazy("menu", "My links"), Role.READER, tabs=("source-lists",)),
        MenuItem("help", pgettext_lazy("menu", "Help")),
    ),
    "staff": (
        MenuItem("review", pgettext_lazy("menu", "Review"), Role.LIBRARIAN),
        MenuItem("udc-review", pgettext_lazy("menu", "Classification"), Role.LIBRARIAN),
        MenuItem("templates", pgettext_lazy("menu", "Templates"), Role.LIBRARIAN),
        MenuItem("synonyms", pgettext_lazy("menu", "Synonyms"), Role.LIBRARIAN),
        MenuItem("citation-styles", pgettext_lazy("menu", "Citation styles"), Role.LIBRARIAN),
        MenuItem("harvest", pgettext_lazy("menu", "Harvest"), Role.LIBRARIAN),
        MenuItem("outside", pgettext_lazy("menu", "Outside collections"), Role.LIBRARIAN),
        MenuItem("rules", pgettext_lazy("menu", "Access rules"), Role.LIBRARIAN),
        MenuItem("reports", pgettext_lazy("menu", "Reports"), Role.LIBRARIAN, lambda: inbox(closed=False).count()),
        MenuItem("preservation", pgettext_lazy("menu", "Preservation"), Role.LIBRARIAN),
        MenuItem("dashboard", pgettext_lazy("menu", "Operations"), Role.LIBRARIAN),
        MenuItem("users", pgettext_lazy("menu", "Users"), Role.ADMINISTRATOR),
    ),
    "tools": (
        MenuItem("records", pgettext_lazy("menu", "Catalogue records")),
        MenuItem("generator", pgettext_lazy("menu", "Metadata generator")),
        MenuItem("tracked", pgettext_lazy("menu", "Tracked values")),
        MenuItem("survey", pgettext_lazy("menu", "Domain survey")),
        MenuItem("evidence", pgettext_lazy("menu", "Check a package")),
        MenuItem("sparql", "SPARQL"),
        MenuItem("api-reference", "API"),
    ),
}


def menus(role: Role, path: str) -> dict[str, list[tuple[str, MenuItem, bool]]]:
    """Return each menu's items for a role as (path, item, is current). The current one is the nearest above `path`."""
    links = {item: reverse(item.route) for items in MENUS.values() for item in items if role >= item.role}
    sections = {start: link for item, link in links.items() for start in (link, *map(reverse, item.tabs))}
    above = (start for start in sections if f"{path}/".startswith(f"{start.rstrip('/')}/"))
    current = sections.get(max(above, key=len, default=""))
    return {
        name: [(links[item], item, links[item] == current) for item in items if item in links]
        for name, items in MENUS.items()
    }
