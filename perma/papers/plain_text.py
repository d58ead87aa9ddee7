"""The addresses in a text file or a pasted list: prose, one address on each line, or a spreadsheet's table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from ingest.text.words import clean
from perma.papers.line_breaks import EXTENSION, SURE, Vocabulary, open_address, wording_odds
from perma.papers.mentions import INVISIBLE, Mention, address_start, as_url, cited, spelt_addresses, trimmed
from perma.papers.paper import CitedAddress

BARE_ADDRESS = re.compile(
    rf"[\w-]+(\.[\w-]+)*\.(?!{EXTENSION}\b)[^\W\d_]{{2,}}(:\d+)?([/?#]\S*)?|\d+(\.\d+){{3}}(:\d+)?(/\S*)?"
)
OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/\S+|(javascript|mailto|data|urn):\S+", re.IGNORECASE)
LIST_MARK = re.compile(r"^\s*([-*•]|\d+[.)]|\[\d+\])\s+")
BIBTEX_ESCAPE = re.compile(r"\\([_%&#~])")
LONGEST_BARE = 10_000


def addresses_in_text(text: str) -> Iterator[CitedAddress]:
    text = BIBTEX_ESCAPE.sub(r"\1", text.translate(dict.fromkeys(map(ord, INVISIBLE))))
    lines = [clean(line) for line in text.splitlines()]
    if rows := _table(lines):
        for cells in rows:
            row = " · ".join(" ".join(cell.split()) for cell in cells if cell.strip())
            for cell in (" ".join(cell.split()) for cell in cells):
                for mention in _in_line(cell):
                    shift = row.find(cell)
                    yield cited(row, replace(mention, start=mention.start + shift, end=mention.end + shift))
        return
    for line, unjoined in _unwrapped(lines):
        for mention in _in_line(line):
            shorter = [as_url(trimmed(line[mention.start : at])) for at in unjoined if mention.start < at < mention.end]
            yield cited(line, replace(mention, alternatives=tuple(reversed(shorter))))


def _in_line(line: str) -> list[Mention]:
    """Find a line's addresses. One that stands alone needs no scheme."""
    if spelt := list(spelt_addresses(line)):
        first = spelt[0]
        # With no sentence around it, an exclamation mark is the address's own.
        return [replace(first, url=f"{first.url}!")] if line.strip() == f"{first.url}!" else spelt
    bare = [
        Mention(start := line.find(word), start + len(word), word)
        for cell in re.split(r"[\t,;]", LIST_MARK.sub("", line))
        if len(word := cell.strip(" \"'<>")) < LONGEST_BARE and BARE_ADDRESS.fullmatch(word)
    ]
    # Anything else that was meant as an address is kept too, so that the author is told what is wrong with it.
    return bare or ([Mention(0, len(line), line.strip())] if OTHER_SCHEME.fullmatch(line.strip()) else [])


def _unwrapped(lines: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Join the lines that surely break an address, as in text copied from a PDF. Yield each with its joints."""
    vocabulary, at = Vocabulary(()), 0
    while at < len(lines):
        line, joints = lines[at].rstrip(), []
        at += 1
        while at < len(lines) and (following := lines[at].split()) and len(line) < LONGEST_BARE:
            head = open_address(line.rpartition(" ")[2])
            # In a list, each line is an address of its own, whatever it ends in.
            is_item = BARE_ADDRESS.fullmatch(following[0])
            if not head or " " not in line.strip() or is_item or OTHER_SCHEME.fullmatch(following[0]):
                break
            if (odds := wording_odds(head, following, vocabulary)) < SURE:
                break
            joints += [len(line)] * (odds < 2 * SURE)
            line += lines[at].strip()
            at += 1
        yield line, joints


def _table(lines: list[str]) -> list[list[str]]:
    """Return the rows if the lines are a CSV. In any other text, a comma or a semicolon may be part of an address."""
    tables = []
    for separator in ";,":
        with suppress(csv.Error):
            rows = list(csv.reader(io.StringIO("\n".join(lines)), delimiter=separator))
            if width := _width(rows, separator):
                tables.append((width, separator, rows))
    if not tables:
        return []
    width, separator, rows = max(tables, key=lambda table: table[0])
    # A row that is too long has a separator in its last cell, which its author did not quote.
    return [[*row[: width - 1], separator.join(row[width - 1 :])] for row in rows]


def _width(rows: list[list[str]], separator: str) -> int:
    """Return the number of a table's columns, or 0 if the rows are no table."""
    above = list(takewhile(lambda row: not any(map(address_start, row)), rows))
    body = [row for row in rows[len(above) :] if any(map(address_start, row))]
    if not body:
        return 0
    width, count = Counter(map(len, body)).most_common(1)[0]
    # A header's cells are short, and no space follows its separators.
    headers = [row for row in above if len(row) > 1 and all(len(cell) < 60 and cell[:1] != " " for cell in row)]
    is_address = [[bool(re.fullmatch(r"\S+", cell) and address_start(cell)) for cell in row] for row in body]
    if headers and len(headers[-1]) == width and count >= len(body) / 2:
        return width
    if width < 2 or sum(map(any, is_address)) < 0.8 * len(body):
        return 0
    if headers:
        return len(headers[-1])
    if any(any(row[1:]) for row in is_address):
        return width if count >= 0.8 * len(body) and (len(body) > 1 or not is_address[0][0]) else 0
    # With the address first and no header, the next cell must be something that no address goes on with.
    next_cell = r"$|[^\W\d_][^=/]*$|\d{4}(-\d\d-\d\d)?$" if separator == ";" or len(body) > 1 else r"[A-ZČŠŽ]\w* "
    return width if count == len(body) and all(re.match(next_cell, row[1]) for row in body) else 0
