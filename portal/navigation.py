"""The links that every page carries."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import NoReverseMatch, reverse
from django.utils.translation import gettext_lazy as _

from ingest.archive.access import Role

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True, slots=True)
class Entry:
    route: str
    label: "StrOrPromise"
    role: Role = Role.PUBLIC


MENUS = {
    "main": (
        Entry("search", _("Search")),
        Entry("collections", _("Collections")),
        Entry("sites", _("Sites")),
        Entry("udc", _("Subjects")),
        Entry("studies", _("Studies")),
        Entry("snapshot", _("Cite a page")),
        Entry("my-links", _("My links"), Role.READER),
        Entry("help", _("Help")),
    ),
    "staff": (
        Entry("review", _("Review"), Role.LIBRARIAN),
        Entry("udc-review", _("Classification"), Role.LIBRARIAN),
        Entry("templates", _("Templates"), Role.LIBRARIAN),
        Entry("harvest", _("Harvest"), Role.LIBRARIAN),
        Entry("rules", _("Access rules"), Role.LIBRARIAN),
        Entry("reports", _("Reports"), Role.LIBRARIAN),
        Entry("preservation", _("Preservation"), Role.LIBRARIAN),
        Entry("dashboard", _("Operations"), Role.LIBRARIAN),
        Entry("users", _("Users"), Role.ADMINISTRATOR),
    ),
    "tools": (
        Entry("generator", _("Metadata generator")),
        Entry("tracked", _("Tracked values")),
        Entry("survey", _("Domain survey")),
        Entry("sparql", "SPARQL"),
        Entry("api-reference", "API"),
    ),
}


def menus(role: Role, path: str) -> dict[str, list[tuple[str, "StrOrPromise", bool]]]:
    """For each menu, the address and label of what this role may open, and whether `path` lies under it."""
    return {
        name: [
            (link, entry.label, f"{path}/".startswith(f"{link.rstrip('/')}/"))
            for entry in entries
            if role >= entry.role and (link := _link(entry.route))
        ]
        for name, entries in MENUS.items()
    }


def _link(route: str) -> str:
    try:
        return reverse(route)
    except NoReverseMatch:
        return ""
