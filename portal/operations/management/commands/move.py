"""Put an archive file in exactly the named collections, as when it was published by mistake."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.archive.collections import ensure_collection, existing_collection, find_collection
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.preservation.file_removal import file_named
from portal.common.collection_fields import with_visibility
from portal.operations.file_moves import captures_published, check_movable, move_file, public_elsewhere


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a file's name or checksum")
        parser.add_argument("collections", nargs="+", metavar="COLLECTION", help="a name or a title")
        parser.add_argument("--unpublished", action="store_true", help="make those that do not exist, unpublished")
        parser.add_argument("--yes", action="store_true", help="move it although that publishes captures")

    def handle(self, *, collections: list[str], unpublished: bool, yes: bool, json: bool, **options: Any) -> None:
        file = file_named(options["file"])
        check_movable(file)
        if unpublished:
            known_first = sorted(collections, key=lambda name: find_collection(name) is None)
            chosen = [ensure_collection(name, published=False) for name in known_first]
        else:
            chosen = [existing_collection(name) for name in collections]
        published = captures_published(file, chosen)
        if published and not yes:
            raise Refusal(f"Nothing was moved. Captures that this may publish: {published:,}. Add --yes to do so.")
        move_file(file, chosen)
        elsewhere = {collection.name: count for collection, count in public_elsewhere(file)}
        if json:
            names = sorted({collection.name for collection in chosen})
            self.write_json({"collections": names, "published": published, "public_elsewhere": elsewhere})
            return
        self.write_row(f"{file.name} is in: {', '.join(map(with_visibility, chosen))}.")
        for name, count in elsewhere.items():
            self.write_row(f"Its captures that are still public in {name}, through other files: {count:,}.")
