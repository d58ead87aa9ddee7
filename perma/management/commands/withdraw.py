"""Put a notice in the place of a permanent link, or take the notice away."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from perma.links.actions import reinstate, withdraw
from perma.links.lookup import find_link


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("code", metavar="CODE")
        either = parser.add_mutually_exclusive_group(required=True)
        either.add_argument("--reason", help="what readers are told")
        either.add_argument("--undo", action="store_true", help="reinstate a withdrawn link")
        parser.add_argument("--legal", action="store_true", help="on a legal demand: answer 451, not 410")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["undo"] and options["legal"]:
            raise Refusal(_("--legal goes with --reason, not with --undo."))
        link = find_link(options["code"])
        if link is None:
            raise Refusal(_("This archive has no link with that code."))
        link = reinstate(link) if options["undo"] else withdraw(link, options["reason"], legal=options["legal"])
        if options["json"]:
            self.write_json({"code": link.code, "status": link.state})
        else:
            self.stdout.write(f"{link.address}: {link.get_state_display()}")
