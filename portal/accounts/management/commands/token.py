"""Print a new API key for an account."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from perma.links.usernames import user_named
from portal.accounts.api_keys import make_key


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--name", default="", help="what the key is for")

    def handle(self, *args: Any, **options: Any) -> None:
        user = user_named(options["user"])
        if user is None:
            raise Refusal(f"There is no account {options['user']!r}. Make it with “hramba user NAME --role ROLE”.")
        if not user.is_active:
            raise Refusal(f"The account {user.username!r} is closed. Open it with “hramba user NAME --open”.")
        key = make_key(user, options["name"])
        if options["json"]:
            self.write_json({"user": user.username, "key": key})
        else:
            self.stdout.write(key)
