"""Take a wrong file or collection out of the archive, after listing what that touches."""

import sys
from typing import Any

from django.core.management.base import CommandParser

from ingest.archive.collections import existing_collection
from ingest.bulk import batched
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs import outbox
from ingest.jobs.outbox import INDEX
from ingest.preservation.removal import Removal, file_named, remove
from perma.links.lookup import links_touching


class Command(HrambaCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", metavar="FILE", help="a file's path, its name or its SHA-256")
        parser.add_argument("--collection", metavar="NAME", help="a whole collection, in place of files")
        parser.add_argument("--yes", action="store_true", help="remove it without asking")

    def handle(self, *, files: list[str], collection: str | None, yes: bool, json: bool, **options: Any) -> None:
        if bool(files) == bool(collection):
            raise Refusal("Name either files or a --collection.")
        removal = (
            Removal.of_collection(existing_collection(collection))
            if collection
            else Removal(list(dict.fromkeys(map(file_named, files))))
        )
        touched = _touched(removal)
        (self.warn if json else self.stdout.write)(_in_words(touched))
        removed = not touched["links"] and (yes or _agrees())
        if removed:
            remove(removal)
            outbox.drain(INDEX, interactive=True)
        if json:
            self.write_json(touched | {"removed": removed})
        if touched["links"]:
            self.warn("Nothing is removed, because permanent links need it. “hramba purge” serves a court order.")
        else:
            self.warn("Removed." if removed else "Nothing is removed yet. Add --yes to remove it.")
        self.exit_if_failed(touched["links"])


def _touched(removal: Removal) -> dict[str, Any]:
    ids = [*removal.captures().values_list("id", flat=True), *removal.revisits().values_list("id", flat=True)]
    return {
        "files": [file.name for file in removal.files],
        "captures": removal.captures().count(),
        "documents": removal.documents().count(),
        "revisits": removal.revisits().count(),
        "links": sorted({link.code for part in batched(ids) for link in links_touching(part)}),
    }


def _in_words(touched: dict[str, Any]) -> str:
    return (
        f"Files: {', '.join(touched['files']) or 'none'}\n"
        f"Captures: {touched['captures']:,}\n"
        f"Documents: {touched['documents']:,}\n"
        f"Revisits in other files that lose their original: {touched['revisits']:,}\n"
        f"Permanent links: {', '.join(touched['links']) or 'none'}"
    )


def _agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    print("Remove them? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "d", "da")
