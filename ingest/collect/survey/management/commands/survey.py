"""Report a collection's domains by state, its types and sizes, or the links between its sites."""

from typing import Any

from django.core.management.base import CommandParser

from ingest.access import Policy
from ingest.archive.collections import existing_collection
from ingest.collect.survey.link_graph import as_gexf, graph_of
from ingest.collect.survey.report import COLUMNS, HostNode, survey_of, tree_of
from ingest.commands import HrambaCommand
from ingest.csv_writer import csv_lines
from ingest.exceptions import Refusal
from ingest.warc.urls import readable_host


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("collection", metavar="COLLECTION")
        parser.add_argument(
            "--format", type=str.lower, choices=("text", "csv", "gexf"), default="text", help="gexf gives the links"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        collection, policy = existing_collection(options["collection"]), Policy.load()
        if not policy.collections().filter(id=collection.id).exists():
            raise Refusal(f"The collection {collection.name} is not public. Staff can see its survey in the portal.")
        if options["json"] and options["format"] != "text":
            raise Refusal("Give either --json or --format.")
        if options["format"] == "gexf":
            self.stdout.write(as_gexf(graph_of(collection, policy), collection.name).decode())
            return
        survey = survey_of(collection, policy)
        if options["json"]:
            self.write_json(survey.as_json())
        elif options["format"] == "csv":
            for line in csv_lines(COLUMNS, (domain.as_row() for domain in survey.domains)):
                self.stdout.write(line, ending="")
        else:
            self.stdout.write(", ".join(f"{count} {state.value}" for state, count in survey.states.items()))
            for media_type, captures, size in survey.types:
                self.write_row(media_type, f"{captures} captures", f"{size} bytes")
            for domain in survey.domains:
                amounts, verdict = (f"{domain.pages} pages", f"{domain.size} bytes"), domain.verdict
                self.stdout.write("")
                self.write_row(readable_host(domain.name), verdict.state, *amounts, verdict.reason)
                self._write_tree(tree_of(domain), "  ")

    def _write_tree(self, node: HostNode, indent: str) -> None:
        for child in node.children:
            self.stdout.write(indent + readable_host(child.host) + (f"\t{child.pages} pages" if child.pages else ""))
            self._write_tree(child, f"{indent}  ")
