"""Run the RDF store that answers SPARQL queries.

`hramba serve` does so itself unless HRAMBA_RDF_URL is set.
"""

from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.listen_address import host_and_port


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--bind", default="127.0.0.1:0", metavar="HOST:PORT", help="where to listen (default: a free loopback port)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from ingest.describe.graph.server import run_store

        with suppress(KeyboardInterrupt):
            run_store(*host_and_port(options["bind"]))
