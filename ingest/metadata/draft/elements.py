"""The elements that need little weighing: the most trusted real value wins, or all of them stand together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ingest.metadata.draft.site_names import SiteNames
from ingest.metadata.languages import language_tag
from ingest.metadata.statements import DCMI_TYPES, Element, Source, Statement
from ingest.metadata.strings import is_placeholder, words_of
from ingest.text.content import Content
from ingest.text.languages import detect

MAX_KEYWORDS = 30
STUFFED = 20
ENOUGH_TO_DETECT = 600
TYPES = {name.lower(): name for name in DCMI_TYPES} | {
    "videoobject": "MovingImage", "video": "MovingImage", "audioobject": "Sound", "podcastepisode": "Sound",
    "music": "Sound", "softwareapplication": "Software",
}  # fmt: skip
NO_SUBJECT = re.compile(r"uncategori[sz]ed|nekategorizirano|allgemein|joomla!?|wordpress|https?://.*", re.IGNORECASE)
DOI = re.compile(r"(?:doi:\s?|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)", re.IGNORECASE)


def first_real(found: Sequence[Statement]) -> list[Statement]:
    return of_best_source(found)[:1]


def of_best_source(found: Sequence[Statement]) -> list[Statement]:
    real = [statement for statement in found if not is_placeholder(statement.value)]
    return [replace(statement, scheme="") for statement in real if statement.source is real[0].source]


def keywords(found: Sequence[Statement], site: SiteNames, content: Content) -> Iterator[Statement]:
    subjects = (
        Statement(Element.SUBJECT, word, listed.source)
        for listed in found[:MAX_KEYWORDS]
        # A heading in a Dublin Core tag may have a comma of its own.
        for part in re.split(
            "[;|]" if listed.source is Source.DUBLIN_CORE and ";" in listed.value else "[,;|，、]", listed.value
        )
        if 1 < len(word := part.strip(' ."#')) <= 100 and (not _is_stuffed(listed) or _occurs_in(word, content))
        if not (is_placeholder(word) or NO_SUBJECT.fullmatch(word) or site.is_name(word))
    )
    return islice(subjects, MAX_KEYWORDS)


def _is_stuffed(keywords: Statement) -> bool:
    """Tell whether a keyword list is so long that it was written for the whole site, not the page."""
    return keywords.source is Source.META and keywords.value.count(",") >= STUFFED


def _occurs_in(keyword: str, content: Content) -> bool:
    sought = f" {keyword.lower()} "
    return sought in f" {content.title.forms} {content.main.lemmas[:20_000]} {content.main.forms[:20_000]} "


def description(found: Sequence[Statement], title: str, site: SiteNames) -> list[Statement]:
    def says_more(text: str) -> bool:
        return len(text) > len(title) + 80 or (words_of(text) != words_of(title) and not site.is_name(text))

    return first_real([statement for statement in found[:6] if says_more(statement.value)])


def publisher(found: Sequence[Statement]) -> list[Statement]:
    return first_real([name for name in found if "://" not in name.value and len(name.value) <= 200])


def dcmi_type(said: Sequence[tuple[str, Source]]) -> Statement:
    for name, source in said:
        if known := TYPES.get(name.rpartition("/")[2].partition(".")[0].replace(" ", "").lower()):
            return Statement(Element.TYPE, known, source, scheme="DCMIType")
    return Statement(Element.TYPE, "Text", Source.CAPTURE, scheme="DCMIType")


def identifiers(found: Sequence[Statement]) -> Iterator[Statement]:
    for statement in found[:5]:
        if not is_placeholder(statement.value):
            doi = DOI.fullmatch(statement.value)
            yield replace(statement, value=f"https://doi.org/{doi[1]}" if doi else statement.value, scheme="")


def language(found: Sequence[Statement], content: Content) -> list[Statement]:
    """Choose the language. Detection outweighs a declaration, since themes declare English for any page."""
    stated = [(tag, statement.source) for statement in found if (tag := language_tag(statement.value))]
    agreeing = [(tag, source) for tag, source in stated if tag.partition("-")[0] == content.language]
    if agreeing:
        chosen = agreeing
    elif not stated and len(content.main.text) >= ENOUGH_TO_DETECT:
        chosen = [(content.language, Source.TEXT)]
    else:
        # The content's language may be only its collection's.
        detected = detect(f"{content.title.text}\n{content.main.text or content.rest.text}", "")
        chosen = [(detected, Source.TEXT)] if detected else stated
    return [Statement(Element.LANGUAGE, tag, source, scheme="BCP47") for tag, source in chosen[:1]]
