"""Check archive files against their checksums, records against their digests, and the ledger against its chain."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.archive.deposits import unrecovered_files
from ingest.archive.models import ArchiveFile
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.preservation.file_removal import file_named
from ingest.preservation.fixity import files_due
from ingest.preservation.verification import verify_files
from portal.preservation.reports import findings_json, ledger_findings_json, links_damaged

WARNINGS_SHOWN = 10


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", metavar="FILE", help="a file's name or checksum; all files if none")
        parser.add_argument("--due", action="store_true", help="only the files that the schedule would check")

    def handle(self, *args: Any, **options: Any) -> None:
        if not ArchiveFile.objects.exists() and unrecovered_files():
            raise Refusal("The database knows none of the files in archive/. “hramba doctor” says what to do.")
        files = files_due() if options["due"] else ArchiveFile.objects.all()
        if options["files"]:
            files = files.filter(id__in=[file_named(name).id for name in options["files"]])
        found: dict[str, Any] = {"checked": 0, "records": 0, "damaged": [], "links": [], "doubts": []}
        with self.progress("Verifying") as report:
            for verification in verify_files(files, report):
                found["checked"] += 1
                found["records"] += verification.records
                found["damaged"] += findings_json(verification, verification.damage)
                found["doubts"] += findings_json(verification, verification.doubts)
                found["links"] = sorted({*found["links"], *(link.address for link in links_damaged(verification))})
        damaged_files = len(found["damaged"])
        if not (options["files"] or options["due"]):
            found["damaged"] += ledger_findings_json()
        if options["json"]:
            self.write_json(found)
        else:
            self._print_summary(found, damaged_files)
        self.exit_if_failed(found["damaged"])

    def _print_summary(self, found: dict[str, Any], damaged_files: int) -> None:
        for label, findings in (("Damaged", found["damaged"]), ("As deposited", found["doubts"][:WARNINGS_SHOWN])):
            for finding in findings:
                self.write_row(f"{label}: {finding['file']}, offset {finding['offset']}: {finding['message']}")
        if len(found["doubts"]) > WARNINGS_SHOWN:
            self.stdout.write(f"As deposited: {len(found['doubts']) - WARNINGS_SHOWN} more, which --json lists.")
        for link in found["links"]:
            self.stdout.write(f"Link affected: {link}")
        self.stdout.write(f"Files: {found['checked']}. Records: {found['records']}. Damaged: {len(found['damaged'])}.")
        if damaged_files:
            self.stdout.write("Ingest a sound copy of each damaged file, which mends it.")
        if len(found["damaged"]) > damaged_files:
            self.stdout.write("“hramba doctor” says how to mend the ledger and the time stamps.")
