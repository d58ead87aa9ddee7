"""Take a wrong file or collection out of the archive, after listing what that touches."""

import sys
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.archive.collections import existing_collection
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs import outbox
from ingest.preservation.file_removal import Removal, file_named, remove
from perma.links.actions import withdraw
from perma.links.lookup import links_showing
from perma.models import Link


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", metavar="FILE", help="a file's path, its name or its SHA-256")
        parser.add_argument("--collection", metavar="NAME", help="a whole collection, in place of files")
        parser.add_argument("--yes", action="store_true", help="remove it without asking")

    def handle(self, *, files: list[str], collection: str | None, yes: bool, json: bool, **options: Any) -> None:
        if bool(files) == bool(collection):
            raise Refusal("Name either files or a --collection.")
        if collection:
            removal = Removal.of_collection(existing_collection(collection))
        else:
            removal = Removal(list(dict.fromkeys(map(file_named, files))))
        affected = _affected(removal)
        (self.warn if json else self.stdout.write)(_summary(affected))
        removed = not affected["snapshots"] and (yes or _confirm())
        if removed:
            _withdraw_citations(removal)
            remove(removal)
            outbox.drain(outbox.INDEX, interactive=True)
        if json:
            self.write_json(affected | {"removed": removed})
        if affected["snapshots"]:
            self.warn("Nothing is removed: it holds authors' snapshots. Withdraw those links, or use “hramba purge”.")
        else:
            self.warn("Removed." if removed else "Nothing is removed yet. Add --yes to remove it.")
        self.exit_if_failed(affected["snapshots"])


def _links(removal: Removal) -> list[Link]:
    ids = [*removal.captures().values_list("id", flat=True), *removal.revisits().values_list("id", flat=True)]
    return links_showing(ids)


def _citations(links: list[Link]) -> list[Link]:
    """Return the working links to a crawl's captures, which anyone can make by citing a page."""
    return [link for link in links if not link.is_snapshot and link.state == Link.State.DONE]


def _withdraw_citations(removal: Removal) -> None:
    reason = _("The archive has removed what this link showed.")
    for link in _citations(_links(removal)):  # Looked up again: one may have been made while the question waited.
        withdraw(link, reason, legal=False)


def _affected(removal: Removal) -> dict[str, Any]:
    links = _links(removal)
    return {
        "files": [file.name for file in removal.files],
        "captures": removal.captures().count(),
        "documents": removal.documents().count(),
        "revisits": removal.revisits().count(),
        "links": [link.code for link in links],
        "withdrawn": [link.code for link in _citations(links)],
        "snapshots": [link.code for link in links if link.is_snapshot],
    }


def _summary(affected: dict[str, Any]) -> str:
    return (
        f"Files: {', '.join(affected['files']) or 'none'}\n"
        f"Captures: {affected['captures']:,}\n"
        f"Documents: {affected['documents']:,}\n"
        f"Revisits in other files that lose their original: {affected['revisits']:,}\n"
        f"Permanent links that will be withdrawn, and show a notice: {', '.join(affected['withdrawn']) or 'none'}\n"
        f"Authors' snapshots, which prevent the removal: {', '.join(affected['snapshots']) or 'none'}"
    )


def _confirm() -> bool:
    if not sys.stdin.isatty():
        return False
    print("Remove them? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "d", "da")
