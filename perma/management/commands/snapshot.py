"""Take snapshots of web pages, or of all addresses in a paper or a list, and print their permanent links."""

import datetime
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.access.viewers import viewer_for
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from perma.links.lookup import base_is_local
from perma.links.usernames import user_named
from perma.lists.editing import typed_paper_date
from perma.lists.inline_rows import row_now
from perma.lists.ordering import PaperFile, entry_for, order_list, require_room
from perma.lists.rows import ListRow, RowState, offers_near, rows_of
from perma.management.paper_files import check_target, content_of, write_with_links
from perma.models import Link, ListEntry
from perma.papers.mentions import as_url
from perma.papers.paper import Paper
from perma.papers.reader import read_paper
from perma.snapshots.snapshot_jobs import SnapshotOrder, snapshot_now
from perma.timestamps.stamping import stamp_due


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="*", metavar="URL")
        parser.add_argument("--user", metavar="NAME", help="the account among whose links they go")
        parser.add_argument("--private", action="store_true", help="only that account may open them")
        paper = parser.add_argument_group("a paper or a list")
        paper.add_argument("--from", dest="paper", metavar="FILE", help="PDF, DOCX, ODT or text; - for standard input")
        paper.add_argument("--dry-run", action="store_true", help="only print the addresses that are found")
        paper.add_argument("--date", metavar="DAY", help="the paper's date, if not that in the file's properties")
        paper.add_argument("--with-links", metavar="FILE", type=Path, help="write a DOCX or ODT here with its links")

    def handle(self, *args: Any, **options: Any) -> None:
        if bool(options["urls"]) == bool(options["paper"]):
            raise Refusal(_("Give either addresses or --from FILE."))
        if options["urls"] and (options["dry_run"] or options["date"] or options["with_links"]):
            raise Refusal(_("--dry-run, --date and --with-links need --from."))
        if options["dry_run"] and options["with_links"]:
            raise Refusal(_("--dry-run makes no links, so it cannot be used with --with-links."))
        author = user_named(options["user"]) if options["user"] else None
        if options["user"] and not author:
            raise Refusal(_("There is no user “%(name)s”.") % {"name": options["user"]})
        if options["private"] and not author:
            raise Refusal(_("A private link needs an author: name one with --user."))
        self.options, base = options, SnapshotOrder("", author, private=options["private"])
        if options["paper"]:
            rows = self._take_paper(base)
        else:
            urls = (as_url(url) if url.lower().startswith("doi:") else url for url in options["urls"])
            entries = (ListEntry(url=url.encode(errors="replace").decode()) for url in urls)
            rows = self._print((row_now(entry, base) for entry in entries), None)
        if any(row.cited_link for row in rows) and base_is_local():
            self.warn(_("These links work only on this machine. Set HRAMBA_BASE_URL before they are printed."))
        stamp_due()
        self.exit_if_failed(any(self._status(row) != RowState.DONE for row in rows))

    def _status(self, row: ListRow) -> RowState:
        """Return a source's state for a paper. For a named address, tell only whether its snapshot was stored.

        An error page may be just what its author wants to prove.
        """
        if self.options["paper"]:
            return row.state
        return RowState.DONE if row.link and row.link.state == Link.State.DONE else RowState.FAILED

    def _take_paper(self, base: SnapshotOrder) -> list[ListRow]:
        name, target = self.options["paper"], self.options["with_links"]
        body = content_of(name)
        paper = supervised(read_paper, body)
        day = typed_paper_date(self.options["date"] or "") or paper.date
        if not paper.addresses:
            raise Refusal(_("No web address was found."))
        if self.options["dry_run"]:
            self._print_addresses(paper)
            return []
        require_room(len(paper.addresses))
        if target:
            check_target(target, paper)
        if base.author:
            rows = self._print(self._order_list(paper, body, base, day), day)
        else:
            rows = self._print((row_now(entry_for(address), base) for address in paper.addresses), day)
        if target:
            write_with_links(target, body, rows)
        return rows

    def _order_list(self, paper: Paper, body: bytes, base: SnapshotOrder, day: datetime.date | None) -> list[ListRow]:
        assert base.author
        name, done = self.options["paper"], count()
        kept = PaperFile(paper.file_name(name), body) if paper.extension else None
        with self.progress(_("Taking snapshots")) as report:

            def take(order: SnapshotOrder) -> Link:
                report(next(done), len(paper.addresses))
                return snapshot_now(order)

            ordered = order_list(paper.addresses, base, Path(name).stem.strip("-"), day, kept, take)
        self.warn(_("The list: %(address)s") % {"address": f"{settings.HRAMBA_BASE_URL}/lists/{ordered.id}"})
        return rows_of(ordered, Policy.load(viewer_for(base.author)))

    def _print_addresses(self, paper: Paper) -> None:
        for address in paper.addresses:
            if self.options["json"]:
                self.write_json({name: getattr(address, name) for name in ("url", "alternatives", "context", "page")})
                continue
            self.write_row(address.url)
            for reading in address.alternatives:
                self.warn(_("%(url)s can also be read as %(other)s") % {"url": address.url, "other": reading})

    def _print(self, rows: Iterable[ListRow], day: datetime.date | None) -> list[ListRow]:
        """Print each row as it comes, and return them."""
        printed = []
        for row in rows:
            printed.append(row)
            line = _json_of(row, day or timezone.now().date())
            line["status"] = self._status(row)
            if self.options["json"]:
                self.write_json(line)
            elif row.link and line["status"] == RowState.DONE:
                self.write_row(f"{line['link']}  {row.url}  ({row.link.get_method_display()})")
            self.stdout.flush()
            if row.message:
                self.warn(f"{row.url}: {row.message}")
            if line["nearest"]:
                self.warn(_("The archive has a capture of it: %(address)s") % {"address": line["nearest"]})
        return printed


def _json_of(row: ListRow, day: datetime.date) -> dict[str, Any]:
    link = row.link if row.link and row.link.state == Link.State.DONE else None
    capture = offers_near(day, [row]).get(row.entry.id)
    return {
        "url": row.url,
        "code": link and link.code,
        "link": row.cited_link or (link and link.address),
        "dead": row.state == RowState.DEAD,
        "http_status": link and link.http_status,
        "error": row.error or None,
        "nearest": capture and f"{settings.HRAMBA_BASE_URL}/web/{capture.timestamp}/{capture.url}",
        "method": link and link.method,
        "warnings": link.warnings if link else [],
        "private": link and link.private,
    }
