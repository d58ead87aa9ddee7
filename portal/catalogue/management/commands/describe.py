"""Draft the Dublin Core record of files or addresses, and store nothing."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.access import PUBLIC, Policy
from ingest.commands import HrambaCommand
from ingest.describe.extraction.saved_templates import with_inherited
from ingest.describe.extraction.template_parser import read_source, read_template
from ingest.describe.extraction.templates import Template
from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.formats.registry import FORMATS, RDF_SYNTAXES
from ingest.exceptions import Refusal
from ingest.text.file_types import gunzipped
from ingest.warc.urls import typed_url
from portal.catalogue.describer import (
    MAX_FILE,
    Describer,
    PageDescription,
    PageInput,
    archived_input,
    file_input,
    live_input,
)

ADDRESS = re.compile(r"\s*(https?://|www\.|[\w-]+(\.[\w-]+)+(:\d+)?/)", re.IGNORECASE)


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("inputs", nargs="+", metavar="FILE|URL", help="“-” reads standard input")
        parser.add_argument("--url", default="", help="the address that the file came from")
        parser.add_argument(
            "--template", type=Path, metavar="FILE", help="in place of the description saved for the address"
        )
        parser.add_argument("--format", type=str.lower, choices=list(FORMATS), default="json")
        parser.add_argument("--live", action="store_true", help="fetch an address even if the archive holds it")

    def handle(self, *, inputs: list[str], url: str, template: Path | None, live: bool, **options: Any) -> None:
        name = "json" if options["json"] else options["format"]
        self.url, self.live, self.as_json, self.failed = url and typed_url(url), live, name == "json", 0
        describer = Describer.in_force(_template_in(template) if template else None, with_graph=name in RDF_SYNTAXES)
        described = self._described(inputs, describer)
        if self.as_json:
            for source, description in described:
                found = {"template": description.extraction.as_json()} if description.extraction else {}
                self.write_json(
                    {"input": source} | ExportRecord(description.url, description.statements).as_json() | found
                )
        else:
            entries = [
                ExportRecord(description.url, description.statements, triples=description.triples)
                for _source, description in described
            ]
            sys.stdout.buffer.writelines(FORMATS[name].write(entries) if entries else ())
        self.exit_if_failed(self.failed)

    def _described(self, inputs: Sequence[str], describer: Describer) -> Iterator[tuple[str, PageDescription]]:
        for source in inputs:
            shown = source.encode(errors="replace").decode()
            try:
                description = describer.describe(self._given(source), trusting_html=True)
            except Refusal as refusal:
                self.failed += 1
                self.warn(f"{shown}: {refusal}")
                if self.as_json:
                    self.write_json({"input": shown, "dc": {}, "error": str(refusal)})
                continue
            for violation in description.extraction.breaches if description.extraction else ():
                self.warn(f"{shown}: {violation.message}")
            yield shown, description

    def _given(self, source: str) -> PageInput:
        if ADDRESS.match(source) and not Path(source[:255]).exists():
            url = typed_url(source)
            archived = None if self.live else archived_input(source, Policy.load(PUBLIC))
            return archived or live_input(url)
        try:
            with sys.stdin.buffer if source == "-" else Path(source).open("rb") as file, gunzipped(file) as stream:
                body = stream.read(MAX_FILE + 1)
        except (OSError, ValueError) as error:
            raise Refusal(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None
        return file_input(body, source, self.url)


def _template_in(path: Path) -> Template:
    try:
        with path.open("rb") as file:
            return with_inherited(read_template(read_source(file, str(path))))
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
