"""Run the process that holds the embedding model for all of this machine's other processes.

`hramba serve` does so itself when HRAMBA_EMBEDDING_MODEL is set.
"""

from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from search.meaning.model_folder import model_key, prepare


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--prepare", action="store_true", help="only fetch and convert it, and print its folder")

    def handle(self, *args: Any, **options: Any) -> None:
        if not model_key():
            raise Refusal("Set HRAMBA_EMBEDDING_MODEL to a model’s name on Hugging Face, or to its folder.")
        if not options["prepare"]:
            from search.meaning.server import run_embedder

            with suppress(KeyboardInterrupt):
                run_embedder()
        elif options["json"]:
            self.write_json({"folder": str(prepare())})
        else:
            self.stdout.write(str(prepare()))
