"""Bring in an outside collection by OAI-PMH, or from a folder or a JSON Lines file."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.describe.external.origins import oai_origin, path_origin, queue_for_review
from ingest.exceptions import Refusal
from ingest.jobs.outbox import drain_index
from ingest.jobs.runner import run_now
from ingest.warc.urls import site_of

COUNTS = ("added", "changed", "unchanged", "deleted", "failed", "queued")


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("origin", help="an http or https address of an OAI-PMH repository, a folder or a file")
        parser.add_argument("--collection", help="its name (default: the host's or the path's)")
        parser.add_argument("--set", default="", help="harvest only this OAI-PMH set")
        parser.add_argument("--base-url", default="", help="where a folder's files are on the web")
        parser.add_argument("--review", action="store_true", help="put the items in the review queue")

    def handle(self, *args: Any, **options: Any) -> None:
        typed, name = options["origin"], options["collection"]
        on_web, path = typed.strip().lower().startswith(("http://", "https://")), Path(typed)
        if (options["set"] and not on_web) or (options["base_url"] and (on_web or path.is_file())):
            raise Refusal("--set is for a repository, and --base-url for a folder.")
        if on_web:
            origin = oai_origin(typed, name or site_of(typed), options["set"])
        else:
            origin = path_origin(path, name or path.resolve().name.partition(".")[0], options["base_url"])
        with self.progress("Reading") as report:
            result = dict(run_now("outside-harvest", report=report, origin=origin.id).result or {})
        drain_index()
        result["collection"] = origin.collection.name
        result["queued"] = queue_for_review(origin.collection) if options["review"] else 0
        for error in result["errors"]:
            self.warn(f"{error['item']}: {error['message']}")
        if options["json"]:
            self.write_json(result)
        else:
            counts = ", ".join(f"{result[count]:,} {count}" for count in COUNTS)
            self.stdout.write(f"Items of {origin.collection.name}: {counts}.")
        self.exit_if_failed(result["failed"])
