"""Show what changed between two captures of an address, word by word."""

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from portal.studies.base_command import StudyCommand
from search.studies.changes import ADDED, KEPT, CaptureDiff, diff_captures
from search.studies.corpus import Corpus


class Command(StudyCommand[CaptureDiff]):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url")
        parser.add_argument("--old", default="", help="a time or a capture's id (default: the version before)")
        parser.add_argument("--new", default="", help="a time or a capture's id (default: the last capture)")

    def study(self, corpus: Corpus, options: dict[str, Any]) -> CaptureDiff:
        return diff_captures(options["url"], corpus.policy, options["old"], options["new"])

    def lines(self, result: CaptureDiff) -> Iterator[str]:
        for segment in result.stretches:
            if segment.change != KEPT:
                yield f"{'+' if segment.change == ADDED else '-'} {segment.text.strip()}"
        yield f"From {result.old.timestamp} to {result.new.timestamp}."
        yield f"Words removed: {result.removed:,}, added: {result.added:,}."
        if result.cut:
            yield "The texts are too long to compare whole."
