"""Labelled records from a catalogue's export: MARC, CSV or JSON Lines."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from classify.udc.notation import MAX_DEPTH, InvalidNotation, cut, digits_of, dotted, parse
from classify.udc.readers.files import head_of, is_xml, read_bytes
from classify.udc.readers.marc import marc_records
from ingest.exceptions import Refusal
from ingest.metadata.languages import language_tag
from ingest.text.charsets import decode
from ingest.text.tables import read_table
from ingest.text.words import clean

COLUMNS = {
    "udc": ["udk", "notation", "notations", "class", "classes", "vrstilec", "udk vrstilec", "080", "675"],
    "title": ["naslov"],
    "text": ["abstract", "description", "summary", "besedilo", "povzetek", "izvleček", "opis"],
    "lang": ["language", "jezik"],
}
MAX_NOTATIONS = 50
NO_LANGUAGE = ("und", "mul", "zxx")
_BETWEEN_NOTATIONS = re.compile(r"[;|\n]|,\s+(?=[0-9])")

RawRecords = Iterator[tuple[int, Mapping[str, object] | Refusal]]


@dataclass(frozen=True, slots=True)
class LabelledRecord:
    title: str
    text: str
    language: str
    """Empty when it is not given."""
    notations: tuple[str, ...] = ()


@dataclass
class ParsedRecords:
    records: list[LabelledRecord] = field(default_factory=list)
    skipped: int = 0
    """Records without a class or without text, which any export has."""
    shortened: int = 0
    """Malformed notations of which only the leading number was taken."""
    errors: list[tuple[int | None, str]] = field(default_factory=list)
    """Each message with its line number, or in MARC its record number."""


def read_records(path: Path) -> ParsedRecords:
    """Read a file's records. Those that cannot be read are listed in `errors`."""
    parsed = ParsedRecords()
    try:
        for place, values in _raw_records(read_bytes(path)):
            try:
                _add_record(values, parsed)
            except Refusal as refusal:
                parsed.errors.append((place, str(refusal)))
    except Refusal as refusal:
        parsed.errors.append((None, str(refusal)))
    if not parsed.records and not parsed.errors:
        parsed.errors.append((None, _("The file has no record with both a UDC number and a title or text.")))
    return parsed


def json_object(line: str) -> Mapping[str, object]:
    try:
        values = json.loads(line)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise Refusal(_("The line is not a JSON object."))
    return {key.lower(): value for key, value in values.items()}


def record_from(values: Mapping[str, object]) -> LabelledRecord:
    """Build a record without notations. An unknown or missing language is left empty, to be detected later."""
    title, text, code = (values.get(key) or "" for key in ("title", "text", "lang"))
    if not (isinstance(title, str) and isinstance(text, str) and isinstance(code, str)):
        raise Refusal(_("“title”, “text” and “lang” must be text."))
    language = (language_tag(clean(code).strip(" .")) or "").partition("-")[0]
    return LabelledRecord(clean(title).strip(), clean(text).strip(), "" if language in NO_LANGUAGE else language)


def _raw_records(data: bytes) -> RawRecords:
    if is_xml(data) or (head_of(data)[:5].isdigit() and b"\x1e" in data[:100_000]):
        yield from enumerate(marc_records(data, xml=is_xml(data)), 1)
    elif re.match(r"\[\s*\{", head_of(data)):
        raise Refusal(_("The file is one JSON array. Write each record on a line of its own, as JSON Lines."))
    elif re.search(r"""^\s*\{\s*["}]""", head_of(data), re.MULTILINE):
        for number, line in enumerate(re.split("\r\n?|\n", decode(data)), 1):
            if line := line.strip(" \t\ufeff"):
                try:
                    yield number, json_object(line)
                except Refusal as refusal:
                    yield number, refusal
    else:
        yield from ((row.line, row.cells) for row in read_table(data, COLUMNS, required=["udc"]))


def _add_record(values: Mapping[str, object] | Refusal, parsed: ParsedRecords) -> None:
    if isinstance(values, Refusal):
        raise values
    record, given = record_from(values), values.get("udc") or []
    typed = given if isinstance(given, list) else _BETWEEN_NOTATIONS.split(str(given))
    notations, fault = [], None
    for text in filter(str.strip, (str(value) for value in typed[:MAX_NOTATIONS] if value is not None)):
        try:
            notations.append(parse(text).text)
        except InvalidNotation as bad:
            fault = Refusal(f"“{text[:60]}”: {bad}")
            if number := cut(text.strip(), MAX_DEPTH):
                notations.append(dotted(digits_of(number)) if re.search("[0-9]{4}", number) else number)
                parsed.shortened += 1
    classed = tuple(dict.fromkeys(filter(digits_of, notations)))
    if classed and (record.title or record.text):
        parsed.records.append(LabelledRecord(record.title, record.text, record.language, classed))
    elif fault and not classed:
        raise fault
    else:
        parsed.skipped += 1
