"""The reader of users' CSV files and lists, as spreadsheets save them and as people type them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from django.utils.translation import gettext as _

from ingest.csv_writer import FORMULA_STARTS
from ingest.exceptions import Refusal
from ingest.text.file_types import is_binary, sniff
from ingest.text.words import clean, fold

MAX_TABLE = 256 * 1024 * 1024
MAX_CELL = 4_000_000
HEADER_WITHIN = 30
"""How many rows of titles and notes may stand above the header."""
SEPARATORS = ("\t", ";", ",", "|")

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and what else a header may call it. Case, carons, spaces and punctuation do not count."""


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    """Where the row begins in the file, for messages."""
    cells: dict[str, str]
    """Has every column that was asked for, empty where the file lacks it."""

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


def read_table(
    data: bytes | str, columns: Columns, *, required: Sequence[str], header: bool = True
) -> Iterator[TableRow]:
    """Return the rows under the header, which is the first row that names all `required` columns.

    With `header=False` the file need not have one, and its columns are then taken in the order of `columns`.
    """
    text = _text(data)
    known = {_key(spelling): name for name, others in columns.items() for spelling in (name, *others)}
    if found := _find_header(text, known, required):
        separator, header_line, names = found
    elif header:
        raise Refusal(
            _("The table needs a header row with these columns: %(columns)s.") % {"columns": ", ".join(required)}
        )
    else:
        separator, header_line, names = sniff_separator(text), 0, list(columns)
    return _rows(text, separator, header_line, names, known, columns)


def sniff_separator(text: str) -> str:
    """Return the separator that splits the most rows, or a tab if none splits more than half of them."""

    # `csv.Sniffer` is not used: a few hundred bytes of quotation marks keep it busy for half a minute.
    def share_split(separator: str) -> float:
        return fmean([len(cells) > 1 for _line, cells in _first_records(text, separator)] or [0])

    best = max(SEPARATORS, key=share_split)
    return best if share_split(best) > 0.5 else "\t"


def _text(data: bytes | str) -> str:
    from ingest.text.charsets import decode

    if len(data) > MAX_TABLE:
        raise Refusal(_("A table can have at most %(limit)d MiB.") % {"limit": MAX_TABLE // 2**20})
    if isinstance(data, bytes):
        if is_binary(sniff(data)):
            raise Refusal(_("The file is not text. In a spreadsheet, save it as CSV."))
        data = decode(data)
    return clean(data.replace("\r\n", "\n").replace("\r", "\n"))


def _key(heading: str) -> str:
    """Normalise a heading for matching, and drop its note in brackets."""
    return "".join(filter(str.isalnum, fold(re.sub(r"(?<=.)\(.*\)", "", heading[:100]))))


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    # A sentinel line reveals an unclosed quote, which would otherwise swallow the later rows silently.
    reader = csv.reader(io.StringIO(f"{text}\n\x01"), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            if record == ["\x01"]:
                return
            if record and record[-1].endswith("\x01"):
                raise Refusal(_("Line %(line)d opens a quotation mark that is never closed.") % {"line": line})
            cells = [_cell(cell) for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(
            _("Line %(line)d has a cell of more than %(limit)d characters.") % {"line": line, "limit": MAX_CELL}
        ) from error


def _cell(cell: str) -> str:
    """Remove the escaping that keeps a spreadsheet from reading text as a number or a formula."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _first_records(text: str, separator: str) -> list[tuple[int, list[str]]]:
    found: list[tuple[int, list[str]]] = []
    with suppress(Refusal):  # With the wrong separator, sound quotes look broken.
        found.extend(islice(_records(text[:200_000], separator), HEADER_WITHIN))
    return found


def _find_header(text: str, known: dict[str, str], required: Sequence[str]) -> tuple[str, int, list[str]] | None:
    likeliest = sniff_separator(text)
    headers = [
        (separator, line, names)
        for separator in SEPARATORS
        for line, cells in _first_records(text, separator)
        if set(required) <= set(names := [known.get(_key(cell), "") for cell in cells]) and any(names)
    ]
    return min(headers, key=lambda found: (-len(set(found[2]) - {""}), found[1], found[0] != likeliest), default=None)


def _rows(
    text: str, separator: str, header_line: int, names: list[str], known: dict[str, str], columns: Columns
) -> Iterator[TableRow]:
    for line, cells in _records(text, separator):
        is_note = cells[0].startswith(("# ", "sep=", "```")) and not any(cells[1:])
        if line <= header_line or is_note:
            continue
        # Files that were joined repeat their header.
        if known.get(_key(cells[0]), "") == names[0] and [known.get(_key(cell), "") for cell in cells] == names:
            continue
        if header_line and any(cells[len(names) :]):
            raise Refusal(
                _("Line %(line)d has more cells than the header. Put a value with “%(separator)s” in quotation marks.")
                % {"line": line, "separator": separator}
            )
        found = dict.fromkeys(columns, "")
        for name, cell in zip(names, cells, strict=False):
            if name and not found[name]:
                found[name] = cell
        if any(found.values()):
            yield TableRow(line, found)
