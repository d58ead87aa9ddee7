"""The draft of an HTML page: read each source once, then weigh them element by element."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from stringzilla import contains

from ingest.metadata import markup
from ingest.metadata.draft import bylines, datelines, elements
from ingest.metadata.draft.declared_values import declared
from ingest.metadata.draft.described_things import main_things, name_of, things_in_body
from ingest.metadata.draft.personal_names import names_in
from ingest.metadata.draft.site_names import SiteNames
from ingest.metadata.draft.titles import choose_title, find_headline
from ingest.metadata.draft.visible_text import VisibleText
from ingest.metadata.mappings import ElementMapping
from ingest.metadata.statements import Element, Source, Statement, title_of
from ingest.metadata.strings import strip_markup, tidy
from ingest.text.pages import ParsedPage

FRONT = re.compile(r"https?://[^/?]+/?(?:\w\w/)?(?:index\.\w+)?")
TITLE_TAGS = ("dc.title", "dcterms.title", "citation_title", "og:title", "twitter:title")


class WebPage:
    """An HTML page's sources of metadata, each read once."""

    def __init__(self, page: ParsedPage, mappings: tuple[ElementMapping, ...]) -> None:
        self.page, tree = page, page.tree
        self.tags = tags = markup.meta_tags(tree)
        self.url = page.url or self._own_address()
        self.title_tag = tidy((tree.title or "")[:1000])
        self.stated_language = (tree.document.first_element_child.getattr("lang") or "").strip().replace("_", "-")
        # The region matters: en-GB writes dates unlike en-US.
        agrees = self.stated_language[:2].lower() == page.content.language
        self.language = self.stated_language if agrees else page.content.language

        items = markup.json_ld_items(tree) if contains(page.html, "ld+json") else []
        self.things = [(Source.JSON_LD, item) for item in main_things(items)]
        self.site = SiteNames.of(self.url, tags, items)
        titles = [strip_markup(title) for name in TITLE_TAGS for title in tags.get(name, ())[:1]]
        titles += [strip_markup(name_of(title)) for _, thing in self.things for title in thing.get("headline")[:1]]
        lead = page.content.main.text[:300]
        is_front = bool(FRONT.fullmatch(self.url))
        headline = find_headline(tree, [*titles, self.title_tag], self.site, lead, is_front=is_front)
        self.heading = headline.node if headline else None
        self.things += things_in_body(tree, page.html, self.heading)

        self.found: dict[Element, list[Statement]] = defaultdict(list)
        for statement in declared(tags, self.things, mappings):
            self.found[statement.element].append(statement)
        title_tag = Statement(Element.TITLE, self.title_tag, Source.META)
        self.title = list(choose_title([*self.found[Element.TITLE], title_tag], headline, self.site, lead))

    def _own_address(self) -> str:
        canonical = self.page.tree.document.query_selector("link[rel=canonical][href^=http]")
        stated = tidy(canonical.getattr("href") if canonical else next(iter(self.tags.get("og:url", ())), ""))
        return stated if stated.startswith(("http://", "https://")) else ""

    @cached_property
    def visible(self) -> VisibleText:
        return VisibleText.of(self.page, self.heading, title_of(self.title))

    def draft(self) -> Iterator[Statement]:
        found = self.found
        yield from self.title
        credits = list(bylines.declared_credits(found[Element.CREATOR], self.tags, self.language))
        yield from bylines.choose_creators(credits, self._shown_credits, self.site)
        yield from elements.keywords(found[Element.SUBJECT], self.site, self.page.content)
        yield from elements.description(found[Element.DESCRIPTION], title_of(self.title), self.site)
        yield from elements.publisher(found[Element.PUBLISHER])
        for statement in elements.of_best_source(found[Element.CONTRIBUTOR]):
            names = names_in(statement.value, self.language, inverted=True)
            yield from (Statement(statement.element, name, statement.source) for name in names)
        yield from datelines.choose_date(self._date_votes(), self.url)
        yield elements.dcmi_type(self._types())
        yield Statement(Element.IDENTIFIER, self.url, Source.CAPTURE if self.page.url else Source.META, scheme="URI")
        yield from elements.identifiers(found[Element.IDENTIFIER])
        stated = [self.stated_language, *self.tags.get("content-language", ()), *self.tags.get("language", ())]
        languages = [*found[Element.LANGUAGE], *(Statement(Element.LANGUAGE, tag, Source.META) for tag in stated)]
        yield from elements.language(languages, self.page.content)
        for element in (Element.SOURCE, Element.RELATION, Element.COVERAGE, Element.RIGHTS):
            yield from elements.of_best_source(found[element])
        if _may_link_a_licence(self.page.html) and (
            link := self.page.tree.document.query_selector("[rel~=license][href^=http]")
        ):
            yield Statement(Element.RIGHTS, tidy(link.getattr("href"))[:500], Source.MICROFORMATS, scheme="URI")

    def _shown_credits(self) -> list[bylines.Credit]:
        return [
            *bylines.marked_credits(self.page, self.heading, self.language),
            *bylines.worded_credits(self.visible, self.language),
            *bylines.closing_credits(self.page, self.language),
            *bylines.owner_credits(self.page.html, self.title_tag, self.site, self.language),
        ]

    def _date_votes(self) -> list[datelines.Vote]:
        """Collect votes for the date, reading the costlier sources only if the cheaper are not conclusive."""
        votes = list(datelines.declared_votes(self.found[Element.DATE], self.language, lambda: self.visible))
        votes += datelines.address_votes(self.url)
        if not datelines.is_conclusive(votes):
            votes += datelines.dateline_votes(self.visible, self.language)
            votes += datelines.change_votes(self.tags, self.things, self.language)
        if all(weight < datelines.WEAK_VOTE for weight, _, _ in votes):
            votes += datelines.script_votes(self.page.html)
            votes += datelines.marked_votes(self.page, self.language)
            votes += datelines.closing_votes(self.page.content, self.language)
        return votes

    def _types(self) -> list[tuple[str, Source]]:
        said = [(statement.value, statement.source) for statement in self.found[Element.TYPE]]
        said += [(kind, source) for source, thing in self.things[:1] for kind in sorted(thing.kinds)]
        return said + [(kind, Source.OPEN_GRAPH) for kind in self.tags.get("og:type", ())]


def _may_link_a_licence(html: str) -> bool:
    """Tell whether “license” follows a `rel` in the source. Scripts' comments often have the word alone."""
    return contains(html, "license") and any("rel" in before[-100:].lower() for before in html.split("license")[:-1])
