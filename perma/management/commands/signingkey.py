"""List the keys that sign packages, the current one first, or make a new one."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from perma.evidence.keys import published_keys, rotate_key


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--rotate", action="store_true", help="sign with a new key; earlier packages stay valid")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["rotate"]:
            rotate_key()
            self.warn("A new key signs from now on. Run “hramba backup”, so that it is not lost.")
        keys = [key.as_json() for key in published_keys()]
        if options["json"]:
            self.write_json({"keys": keys})
            return
        for key in keys:
            self.write_row(
                key["fingerprint"], key["created"], f"retired {key['retired']}" if key["retired"] else "current"
            )
