"""The elements that need little weighing: the most trusted real value wins, or all of them stand together."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ingest.metadata.draft.site_names import SiteNames
from ingest.metadata.languages import language_tag
from ingest.metadata.statements import DCMI_TYPES, Element, Source, Statement
from ingest.metadata.strings import is_placeholder, words_of
from ingest.text.content import Content
from ingest.text.languages import detect

MAX_KEYWORDS = 30
STUFFED = 20
ENOUGH_TO_TELL = 600
TYPES = {name.lower(): name for name in DCMI_TYPES} | {
    "videoobject": "MovingImage", "video": "MovingImage", "audioobject": "Sound", "podcastepisode": "Sound",
    "music": "Sound", "softwareapplication": "Software",
}  # fmt: skip
NO_SUBJECT = re.compile(r"uncategori[sz]ed|nekategorizirano|allgemein|joomla!?|wordpress|https?://.*", re.IGNORECASE)
DOI = re.compile(r"(?:doi:\s?|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)", re.IGNORECASE)


def first_real(found: Sequence[Statement]) -> list[Statement]:
    real = (one for one in found if not is_placeholder(one.value))
    return [Statement(one.element, one.value, one.source) for one in islice(real, 1)]


def of_best_source(found: Sequence[Statement]) -> list[Statement]:
    real = [one for one in found if not is_placeholder(one.value)]
    return [Statement(one.element, one.value, one.source) for one in real if one.source is real[0].source]


def keywords(found: Sequence[Statement], site: SiteNames, content: Content) -> Iterator[Statement]:
    parts = (
        (word, one.source)
        for one in found[:MAX_KEYWORDS]
        # A heading in a Dublin Core tag may have a comma of its own.
        for part in re.split(
            "[;|]" if one.source is Source.DUBLIN_CORE and ";" in one.value else "[,;|，、]", one.value
        )
        if 1 < len(word := part.strip(' ."#')) <= 100 and (not _is_stuffed(one) or _stands_in(word, content))
    )
    real = (
        part for part in parts if not (is_placeholder(part[0]) or NO_SUBJECT.fullmatch(part[0]) or site.holds(part[0]))
    )
    return (Statement(Element.SUBJECT, word, source) for word, source in islice(real, MAX_KEYWORDS))


def _is_stuffed(keywords: Statement) -> bool:
    """A list this long is written once for the whole site, and says little of any one page."""
    return keywords.source is Source.META and keywords.value.count(",") >= STUFFED


def _stands_in(keyword: str, content: Content) -> bool:
    sought = f" {keyword.lower()} "
    return sought in f" {content.title.forms} {content.main.lemmas[:20_000]} {content.main.forms[:20_000]} "


def description(found: Sequence[Statement], title: str, site: SiteNames) -> list[Statement]:
    def says_more(text: str) -> bool:
        return len(text) > len(title) + 80 or (words_of(text) != words_of(title) and not site.holds(text))

    return first_real([one for one in found[:6] if says_more(one.value)])


def publisher(found: Sequence[Statement]) -> list[Statement]:
    return first_real([one for one in found if "://" not in one.value and len(one.value) <= 200])


def dcmi_type(said: Sequence[tuple[str, Source]]) -> Statement:
    for name, source in said:
        if known := TYPES.get(name.rpartition("/")[2].partition(".")[0].replace(" ", "").lower()):
            return Statement(Element.TYPE, known, source, scheme="DCMIType")
    return Statement(Element.TYPE, "Text", Source.CAPTURE, scheme="DCMIType")


def identifiers(found: Sequence[Statement]) -> Iterator[Statement]:
    for one in found[:5]:
        if not is_placeholder(one.value):
            doi = DOI.fullmatch(one.value)
            yield Statement(Element.IDENTIFIER, f"https://doi.org/{doi[1]}" if doi else one.value, one.source)


def language(found: Sequence[Statement], content: Content) -> list[Statement]:
    """Templates declare English for pages in any language, so text that is long enough to tell outweighs them."""
    stated = [(tag, one.source) for one in found if (tag := language_tag(one.value))]
    agreeing = [(tag, source) for tag, source in stated if tag.partition("-")[0] == content.language]
    if agreeing:
        chosen = agreeing
    elif not stated and len(content.main.text) >= ENOUGH_TO_TELL:
        chosen = [(content.language, Source.TEXT)]
    else:
        # The content's language may be only its collection's.
        told = detect(f"{content.title.text}\n{content.main.text or content.rest.text}", "")
        chosen = [(told, Source.TEXT)] if told else stated
    return [Statement(Element.LANGUAGE, tag, source, scheme="BCP47") for tag, source in chosen[:1]]
