"""Take snapshots of web pages, and print their permanent links."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.runner import run_now
from perma.links.lookup import base_is_local
from perma.links.usernames import user_named
from perma.models import Link
from perma.snapshots.snapshot_jobs import SnapshotOrder, reserve


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL")
        parser.add_argument("--user", metavar="NAME", help="the account among whose links they go")
        parser.add_argument("--private", action="store_true", help="only that account may open them")

    def handle(self, *args: Any, **options: Any) -> None:
        author = user_named(options["user"]) if options["user"] else None
        if options["user"] and not author:
            raise Refusal(_("There is no user “%(name)s”.") % {"name": options["user"]})
        if options["private"] and not author:
            raise Refusal(_("A private link needs an author: name one with --user."))
        orders = [SnapshotOrder(url, author, private=options["private"]) for url in options["urls"]]
        links = [self._take(order, options["json"]) for order in orders]
        if any(links) and base_is_local():
            self.warn(_("These links work only on this machine. Set HRAMBA_BASE_URL before they are printed."))
        self.exit_if_failed(None in links)

    def _take(self, order: SnapshotOrder, as_json: bool) -> Link | None:
        url, link, error = order.url.encode(errors="replace").decode(), None, None
        try:
            reserved = reserve(order)
            run_now("snapshot", owner=order.author, code=reserved.code)
            reserved.refresh_from_db()
            link, error = (reserved, None) if reserved.state == Link.State.DONE else (None, reserved.reason)
        except Unavailable:
            raise
        except Refusal as refusal:
            error = str(refusal).encode(errors="replace").decode()
        if as_json:
            made = {"code": link and link.code, "link": link and link.address, "method": link and link.method}
            told = {"error": error, "warnings": link.warnings if link else [], "private": link and link.private}
            self.write_json({"url": url, **made, "status": "done" if link else "failed", **told})
        elif link:
            self.stdout.write(f"{link.address}  {url}  ({link.get_method_display()})")
        self.stdout.flush()
        for message in link.warning_messages if link else [error]:
            self.warn(f"{url}: {message}")
        return link
