"""Analysis of an outside item from its Dublin Core values and any text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256

from django.utils.translation import gettext as _

from ingest.archive.models import Document
from ingest.describe.external.synchroniser import SourceItem, fingerprint_of
from ingest.exceptions import Refusal
from ingest.metadata.dates import read_date
from ingest.metadata.languages import language_tag
from ingest.metadata.statements import Element, Source, Statement, title_of, to_json, values_of, without_repeats
from ingest.metadata.strings import strip_markup, tidy
from ingest.pipeline.analysis import DocumentAnalysis
from ingest.text.analysis import analyse_all, analyser_name
from ingest.text.content import Content, Passage
from ingest.text.extracted_text import MAX_TEXT, MAX_TITLE
from ingest.text.languages import SURE_LETTERS, detect
from ingest.text.words import clean
from ingest.warc.urls import typed_url

MAX_VALUES = 100
"""How many values of each element are kept."""
RESOLVERS = (
    (re.compile(r"(?:doi:\s*|info:doi/)?(10\.[0-9]{4,}/\S+)", re.IGNORECASE), "https://doi.org/"),
    (re.compile(r"(?:hdl:|info:hdl/)(\S+)", re.IGNORECASE), "https://hdl.handle.net/"),
    (re.compile(r"(urn:nbn:\S+)", re.IGNORECASE), "https://nbn-resolving.org/"),
)

Values = Mapping[Element, Sequence[str]]


def described(identifier: str, values: Values, *, text: str = "", fallback_url: str = "") -> SourceItem:
    """Build an item, linked to its first identifier that is a URL, or else to a DOI, handle or URN resolver."""
    url = next(_addresses(values.get(Element.IDENTIFIER, ())), fallback_url)
    fingerprint = fingerprint_of(url, text, sorted(values.items()))
    return SourceItem(identifier, url, fingerprint, partial(_analysis, values, text))


def devised_identifier(values: Values, text: str) -> str:
    """Derive an identifier from the normalised title, creator, date and text, since many books share a title."""
    identifying = [
        [_value(element, written) for written in values.get(element, ())[:MAX_VALUES]]
        for element in (Element.TITLE, Element.CREATOR, Element.DATE)
    ]
    words = [clean(" ".join(texts)).casefold().rstrip(". ").split() for texts in (*identifying, [text])]
    return sha256(ascii(words).encode()).hexdigest()[:32]


def _addresses(identifiers: Sequence[str]) -> Iterator[str]:
    named = [identifier.strip() for identifier in identifiers]
    resolved = [base + found[1] for name in named for pattern, base in RESOLVERS if (found := pattern.fullmatch(name))]
    for address in (*named, *resolved):
        if address.lower().startswith(("http://", "https://", "www.")):
            with suppress(Refusal):
                yield typed_url(address)


def _analysis(values: Values, text: str, url: str, language: str) -> DocumentAnalysis:
    draft = without_repeats(
        Statement(element, value, Source.CATALOGUE)
        for element, typed in values.items()
        for value in filter(None, (_value(element, written) for written in typed[:MAX_VALUES]))
    )
    title = title_of(draft)[:MAX_TITLE]
    about = [*values_of(draft, Element.SUBJECT), *values_of(draft, Element.DESCRIPTION), *text.splitlines()]
    # A catalogue record is short, so its title counts as main text too.
    main = "\n".join(filter(None, map(str.strip, [title, *about])))[:MAX_TEXT]
    if not main:
        raise Refusal(_("It has no title, description or text."))
    stated = next(filter(None, map(language_tag, values_of(draft, Element.LANGUAGE))), "").partition("-")[0]
    # A bare title is often taken for another language, so the declared language wins.
    language = stated if stated and len(main) < SURE_LETTERS else detect(main, stated or language)
    heading, body = analyse_all([title, main], language)
    content = Content(analyser_name(), language, heading, body, Passage())
    return DocumentAnalysis(
        "", url, Document.Kind.TEXT, language, title, content.analyser, to_json(draft), content.pack()
    )


def _value(element: Element, typed: str) -> str:
    if element is Element.DATE:
        return read_date(typed) or strip_markup(typed)
    if element is Element.LANGUAGE:
        return language_tag(typed) or strip_markup(typed)
    # An address's &reg= is no entity.
    return tidy(typed) if typed.lstrip().startswith("http") else strip_markup(typed)
