"""The base class of the study commands."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Generic

import msgspec
from django.core.management.base import CommandParser

from ingest.access import Policy
from ingest.characters import for_terminal
from ingest.commands import HrambaCommand
from ingest.csv_writer import csv_lines
from ingest.exceptions import Refusal
from portal.studies.registry import Result
from search.studies.corpus import Corpus

SCOPE_HELP = 'a query, such as site:gov.si; "" is the whole archive'


class StudyCommand(HrambaCommand, Generic[Result]):
    """A command that studies what the public may read, and prints the result as text, JSON or CSV."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--format", type=str.lower, choices=["text", "csv"], default="text")
        return parser

    @abstractmethod
    def study(self, corpus: Corpus, options: dict[str, Any]) -> Result: ...

    @abstractmethod
    def lines(self, result: Result) -> Iterable[str]: ...

    def handle(self, *args: Any, **options: Any) -> None:
        if options["json"] and options["format"] == "csv":
            raise Refusal("Choose either --json or --format csv.")
        with self.progress("Reading") as report:
            result = self.study(Corpus(Policy.load(), report), options)
        data = msgspec.to_builtins(result)
        if any(part.get("sampled") or part.get("idf_sampled") for part in (data, *data.get("scopes", ()))):
            self.warn("This rests on an even sample of the pages.")
        if options["json"]:
            self.write_json(data)
        elif options["format"] == "csv":
            rows = result.table()
            for line in csv_lines(list(map(str, next(rows))), rows):
                self.stdout.write(line, ending="")
        else:
            for line in self.lines(result):
                self.stdout.write(for_terminal(line))
