"""Validation of extracted values against a template's limits and datatypes."""

import re
from collections.abc import Iterator
from datetime import datetime

from ingest.describe.extraction.results import ExtractedValue, ValueKind, Violation
from ingest.describe.extraction.templates import Constraint
from ingest.describe.extraction.vocabularies import DCTERMS, XSD, local_name

_DAY, _ZONE = r"\d{4}-\d\d-\d\d", r"(Z|[+-]\d\d:\d\d)?"
_DECIMAL = r"[+-]?(\d+(\.\d*)?|\.\d+)"
FORMS = {
    f"{XSD}date": _DAY + _ZONE,
    f"{XSD}dateTime": rf"{_DAY}T\d\d:\d\d:\d\d(\.\d+)?{_ZONE}",
    f"{XSD}gYear": r"\d{4}",
    f"{XSD}gYearMonth": r"\d{4}-(0[1-9]|1[0-2])",
    f"{XSD}time": rf"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?{_ZONE}",
    f"{XSD}duration": r"-?P(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?",
    f"{XSD}boolean": "true|false|0|1",
    f"{XSD}decimal": _DECIMAL,
    **dict.fromkeys([f"{XSD}float", f"{XSD}double"], rf"{_DECIMAL}([eE][+-]?\d+)?"),
    **dict.fromkeys([f"{XSD}integer", f"{XSD}int", f"{XSD}long"], r"[+-]?\d+"),
    f"{XSD}nonNegativeInteger": r"\+?\d+",
    f"{XSD}positiveInteger": r"\+?0*[1-9]\d*",
    **dict.fromkeys([f"{XSD}anyURI", f"{DCTERMS}URI"], r"[A-Za-z][A-Za-z0-9+.-]*:\S+"),
    **dict.fromkeys(
        [f"{XSD}language", *(f"{DCTERMS}RFC{number}" for number in (1766, 3066, 4646, 5646))],
        r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*",
    ),
    **dict.fromkeys([f"{DCTERMS}ISO639-2", f"{DCTERMS}ISO639-3"], "[a-z]{3}"),
    f"{DCTERMS}ISO3166": "[A-Z]{2,3}",
    f"{DCTERMS}W3CDTF": rf"\d{{4}}(-(0[1-9]|1[0-2])(-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?{_ZONE})?)?)?",
}
"""The pattern of each datatype that can be checked. Any text is valid for other datatypes."""


def occurrence_violations(name: str, count: int, least: int | None, most: float | None) -> Iterator[Violation]:
    if count < (least or 0):
        yield Violation("too-few", name, count=count, limit=str(least))
    if most is not None and count > most:
        yield Violation("too-many", name, count=count, limit=str(most))


def value_violations(value: ExtractedValue, constraint: Constraint, language: str) -> Iterator[Violation]:
    text = value.text[:200]
    if constraint.options and value.text not in constraint.options:
        yield Violation("not-allowed", value.name, text, limit=", ".join(constraint.options)[:200])
    if constraint.datatypes and not datatype_of(value.text, constraint.datatypes):
        yield Violation("datatype", value.name, text, limit=" | ".join(map(local_name, constraint.datatypes)))
    allowed = {tag.partition("-")[0] for tag in constraint.languages}
    if allowed and value.kind is ValueKind.TEXT and language.partition("-")[0] not in allowed:
        yield Violation("language", value.name, language, limit=", ".join(constraint.languages))


def datatype_of(text: str, datatypes: tuple[str, ...]) -> str:
    """Return the first datatype that the text is valid for, or an empty string."""
    return next((uri for uri in datatypes if uri not in FORMS or _has_form(text, FORMS[uri])), "")


def _has_form(text: str, form: str) -> bool:
    if not re.fullmatch(form, text, re.ASCII):
        return False
    if form.startswith(r"\d{4}") and re.match(_DAY, text):
        try:
            datetime.fromisoformat(text if "T" in text else text[:10])
        except ValueError:
            return False
    return True
