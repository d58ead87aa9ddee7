"""A JSON Lines file with an item on each line. It adds and changes items, and deletes only those that it marks."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from django.utils.translation import gettext as _

from ingest.describe.external.descriptions import described, devised_identifier
from ingest.describe.external.models import Origin
from ingest.describe.external.synchroniser import SourceItem, SyncResult, sync_items
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element
from ingest.progress import Report
from ingest.text.charsets import encoding_of
from ingest.text.file_types import DamagedGzip, gunzipped

MAX_LINE = 16 * 1024 * 1024
ENCODING_SAMPLE = 4 * 1024 * 1024
ELEMENTS = {"url": Element.IDENTIFIER, "link": Element.IDENTIFIER} | {element.value: element for element in Element} | {
    "doi": Element.IDENTIFIER, "lang": Element.LANGUAGE, "author": Element.CREATOR, "authors": Element.CREATOR,
    "year": Element.DATE, "abstract": Element.DESCRIPTION, "keywords": Element.SUBJECT, "subjects": Element.SUBJECT,
}  # fmt: skip


def read_lines(origin: Origin, result: SyncResult, report: Report) -> None:
    path = Path(origin.address)
    try:
        with path.open("rb") as file, gunzipped(file) as stream:
            sync_items(origin, _source_items(stream, result), result, lambda: report(file.tell(), path.stat().st_size))
    except DamagedGzip as damage:
        result.fail(path.name, str(damage))
    except PermissionError as error:
        raise Refusal(_("%(name)s cannot be read: %(cause)s.") % {"name": path, "cause": error.strerror}) from None


def _source_items(stream: BinaryIO, result: SyncResult) -> Iterator[SourceItem]:
    for number, line in enumerate(_lines(stream), 1):
        try:
            if line is None:
                raise Refusal(_("A line can have at most %(limit)d MiB.") % {"limit": MAX_LINE // 2**20})
            if line.strip():
                yield from map(_source_item, _objects(line))
        except Refusal as refusal:
            result.fail(_("line %(number)d") % {"number": number}, str(refusal))


def _lines(stream: BinaryIO) -> Iterator[str | None]:
    """Yield each line, or None for one that is too long."""
    encoding = encoding_of(stream.read(ENCODING_SAMPLE) + stream.readline(MAX_LINE))
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, "replace")
    while line := text.readline(MAX_LINE):
        if len(line) < MAX_LINE:
            yield line.removeprefix("\ufeff")
            continue
        while line and not line.endswith("\n"):
            line = text.readline(MAX_LINE)
        yield None
    text.detach()


def _objects(line: str) -> list[dict[str, Any]]:
    try:
        value = json.loads(line.strip().removesuffix(","), strict=False)
    except (ValueError, RecursionError):
        value = None
    found = value if isinstance(value, list) else [value]
    if not all(isinstance(item, dict) for item in found):
        raise Refusal(_("It is not a JSON object."))
    return found


def _source_item(given: dict[str, Any]) -> SourceItem:
    fields = {name.strip().lower().removeprefix("dc:"): value for name, value in given.items()}
    values: dict[Element, list[str]] = {}
    for name, element in ELEMENTS.items():
        if texts := _texts(fields.get(name)):
            values.setdefault(element, []).extend(texts)
    text = "\n".join(_texts(fields.get("text")))
    named = [*_texts(fields.get("id")), *values.get(Element.IDENTIFIER, ())]
    identifier = named[0] if named else devised_identifier(values, text)
    if str(fields.get("deleted")).lower() in ("true", "1", "yes"):
        return SourceItem(identifier)
    return described(identifier, values, text=text)


def _texts(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [text for part in listed if isinstance(part, str | int | float) and (text := str(part).strip())]
