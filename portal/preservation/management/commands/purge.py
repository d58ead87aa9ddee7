"""Take captures out of the archive files for good, as a court may order."""

import sys
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from portal.preservation.reports import plan_json

HEADINGS = {
    "captures": "Captures to purge",
    "revisits": "Revisits that lose their content",
    "same_content": "Other captures with the same content, which stay unless you name them",
    "links": "Permanent links that show them",
    "files": "Files to replace",
    "files_outside": "Files that were ingested in place, which you must then delete yourself",
}


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        what = "a capture's id, a record's id, a replay address, or a page's address for all its captures"
        parser.add_argument("targets", nargs="+", metavar="TARGET", help=what)
        parser.add_argument("--reason", default="", help="such as the order's number; the public sees it")
        parser.add_argument("--yes", action="store_true", help="purge without asking")

    def handle(self, *args: Any, **options: Any) -> None:
        plan = plan_purge(captures_named(options["targets"]))
        result = plan_json(plan) | {"purged": False, "replaced": []}
        if not options["json"]:
            self._list(result)
        asks = options["reason"] and sys.stdin.isatty() and not options["json"]
        if options["yes"] or (asks and input("This cannot be undone. Type “purge” to go on: ").strip() == "purge"):
            order_purge(plan, options["reason"])
            result |= {"purged": True, "replaced": finish_purges()}
        if options["json"]:
            self.write_json(result)
            return
        for file in result["replaced"]:
            self.stdout.write(f"{file['file']}: {file['sha256_before']} is now {file['sha256_after'] or 'gone'}")
        self.stdout.write("Purged." if result["purged"] else "Nothing was changed. To purge, add --reason TEXT --yes.")

    def _list(self, result: dict[str, Any]) -> None:
        for key, heading in HEADINGS.items():
            if result[key]:
                self.stdout.write(f"{heading}:")
            for item in result[key]:
                line = f"{item['id']} {item['timestamp']} {item['url']}" if isinstance(item, dict) else item
                self.write_row(f"  {line}")
