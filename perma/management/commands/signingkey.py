"""List the keys that sign packages, the current one first, or change the key."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from perma.evidence.keys import known_keys, published_keys, revoke_key, rotate_key, typed_fingerprint


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--rotate", action="store_true", help="sign with a new key; earlier packages stay valid")
        either.add_argument("--revoke", metavar="FINGERPRINT", help="void all that a stolen key signed, for good")

    def handle(self, *args: Any, **options: Any) -> None:
        count_before = len(known_keys())
        if options["rotate"]:
            rotate_key()
        elif options["revoke"] is not None:
            revoke_key(typed_fingerprint(options["revoke"]))
        keys = [key.as_json() for key in published_keys()]
        if len(keys) > count_before:
            self.warn("A new key signs from now on. Run “hramba backup”, so that it is not lost.")
        if options["json"]:
            self.write_json({"keys": keys})
            return
        for key in keys:
            state = next((f"{name} {key[name]}" for name in ("revoked", "retired") if key[name]), "current")
            self.write_row(key["fingerprint"], key["created"], state)
