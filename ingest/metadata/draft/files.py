"""The draft of a PDF, an office file or plain text: its properties and its first lines."""

import re
from collections.abc import Iterator

from ingest.metadata.dates import read_date
from ingest.metadata.draft import elements
from ingest.metadata.draft.datelines import UNSET, address_votes, choose_date
from ingest.metadata.draft.personal_names import BY, is_personal, names_in
from ingest.metadata.draft.site_names import SiteNames
from ingest.metadata.statements import Element, Source, Statement
from ingest.metadata.strings import strip_markup
from ingest.text.pages import ParsedPage

FIRST_LINES = 12
BYLINE = re.compile(rf"(?:{BY})(?:(?<=:)|\s)", re.IGNORECASE)


def draft_file(page: ParsedPage) -> Iterator[Statement]:
    content, site = page.content, SiteNames.of(page.url, {}, [])
    lines = [line for line in content.main.text[:2000].splitlines()[:FIRST_LINES] if len(line) < 100]

    def stated(element: Element, *names: str) -> list[Statement]:
        values = (strip_markup(page.properties.get(name, "")) for name in names)
        return [Statement(element, value, Source.PROPERTIES) for value in values if value]

    openings = [Statement(Element.TITLE, line, Source.TEXT) for line in (content.title.text, *lines)]
    yield from elements.first_real(stated(Element.TITLE, "title") + openings)

    # The properties often name whoever saved the file, so a byline comes first.
    bylines = filter(BYLINE.match, lines)
    shown = [name for line in bylines for name in names_in(line, content.language) if is_personal(name)]
    names = shown or names_in(page.properties.get("creator", ""), content.language)
    yield from (Statement(Element.CREATOR, name, Source.TEXT if shown else Source.PROPERTIES) for name in names)

    yield from elements.keywords(stated(Element.SUBJECT, "keywords"), site, content)
    yield from elements.description(stated(Element.DESCRIPTION, "description", "subject"), content.title.text, site)

    votes = list(address_votes(page.url))
    for weight, texts, source in (
        (7, [line.rpartition(", ")[2] or line for line in lines if len(line) < 45], Source.TEXT),
        (6, [page.properties.get(name, "") for name in ("created", "modified")], Source.PROPERTIES),
    ):
        days = (read_date(text, content.language) for text in texts)
        votes += [(weight, day, source) for day in days if day and len(day) == 10 and not day.startswith(UNSET)][:1]
    yield from choose_date(votes, page.url)
    yield elements.dcmi_type([])
    yield from elements.language(stated(Element.LANGUAGE, "language"), content)
    yield from ([Statement(Element.IDENTIFIER, page.url, Source.CAPTURE, scheme="URI")] if page.url else [])


def media_type_of(page: ParsedPage) -> str:
    """Return the payload's real media type, which may differ from its header's."""
    stated = page.content_type.partition(";")[0].strip().lower()
    if page.kind == "office":
        return stated if stated.startswith("application/vnd.") else ""
    return stated if "xhtml" in stated else {"html": "text/html", "pdf": "application/pdf"}.get(page.kind, "text/plain")
