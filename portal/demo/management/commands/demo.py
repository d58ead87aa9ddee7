"""Load a small demo collection of made-up sites."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.archive.models import Capture
from ingest.commands import HrambaCommand
from ingest.pipeline.intake import IngestResult
from portal.demo.crawl import load_demo


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--if-empty", action="store_true", help="do nothing if the archive holds any capture")

    def handle(self, *, if_empty: bool, json: bool, **options: Any) -> None:
        result = IngestResult() if if_empty and Capture.objects.exists() else load_demo()
        problems = [error["message"] for error in result.errors] + ([result.unindexed] if result.unindexed else [])
        for problem in problems:
            self.warn(problem)
        if json:
            self.write_json(result.as_json())
        elif result.captures:
            self.stdout.write(f"The demo is loaded: {result.captures} captures. Try searching for “gledaliscu”.")
        elif not if_empty and not problems:
            self.stdout.write("The demo is already in the archive.")
        self.exit_if_failed(problems)
