"""Reads an answer as the program that it is meant for would, and fails where awkward text has become more than text."""

import csv
import io
import json
import re

import pymarc
import rdflib
from lxml import etree, html


def _markup(tree):
    assert not tree.xpath("//*[local-name()='vrinjeno'] | //@vrinjeno"), "text became markup"
    return " ".join(tree.itertext())


def _csv(body):
    rows = list(csv.reader(io.StringIO(body.decode("utf-8-sig"), newline=""), strict=True))
    assert len({len(row) for row in rows}) == 1, "rows of several lengths"
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith("=")], "a formula"
    return " ".join(cell for row in rows for cell in row)


def _rdf(syntax):
    return lambda body: " ".join(rdflib.Graph().parse(data=body, format=syntax).objects())


def _marc(body):
    records = list(pymarc.MARCReader(body, force_utf8=True))
    assert all(records), "a broken record"
    return " ".join(field.value() for record in records for field in record)


def _bibtex(body):
    """BibTeX counts braces even after a backslash."""
    text = body.decode().strip()
    depths = [text.count("{", 0, end) - text.count("}", 0, end) for end in range(text.index("{") + 1, len(text) + 1)]
    assert depths.index(0) == len(depths) - 1, "the entry ends early"
    return text


def _ris(body):
    assert all(re.match(r"[A-Z][A-Z0-9]  -|$", line) for line in body.decode().splitlines()), "a line without a tag"
    return body.decode()


READERS = {
    "text/html": lambda body: _markup(html.fromstring(body)),
    "text/csv": _csv,
    "application/xml": lambda body: _markup(etree.fromstring(body)),
    "application/json": lambda body: str(json.loads(body)),
    "application/rdf+xml": _rdf("xml"),
    "application/ld+json": _rdf("json-ld"),
    "application/n-triples": _rdf("nt"),
    "text/turtle": _rdf("turtle"),
    "application/marc": _marc,
    "application/x-bibtex": _bibtex,
    "application/x-research-info-systems": _ris,
}


def read(response):
    """Its format's name in `READERS` and the text that a reader of it finds; None for any other format."""
    assert "vrinjeno" not in response.headers, "text became a header"
    kind = response.get("Content-Type", "").partition(";")[0]
    if kind not in READERS and kind.endswith(("xml", "+json")):
        kind = "application/xml" if kind.endswith("xml") else "application/json"
    return (kind, READERS[kind](response.body)) if kind in READERS and response.body else None
