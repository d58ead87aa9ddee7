"""Every value that a page's markup declares, the most trusted source first. Nothing is weighed yet."""

import re
from collections.abc import Iterator

from ingest.metadata.draft.described_things import Things, is_person, name_of
from ingest.metadata.mappings import DEFAULT_MAPPINGS, ElementMapping, MarkupVocabulary
from ingest.metadata.statements import Element, Source, Statement
from ingest.metadata.strings import strip_markup

Tags = dict[str, list[str]]
MAX_VALUES = 50

REFINEMENTS = {
    Element.TITLE: "alternative",
    Element.CREATOR: "author creator.personalname creator.corporatename creator.name",
    Element.SUBJECT: "keywords subject.keywords",
    Element.DESCRIPTION: "abstract description.abstract",
    Element.DATE: "issued date.issued created date.created available",
    Element.IDENTIFIER: "identifier.uri identifier.doi identifier.isbn identifier.issn",
    Element.RELATION: "ispartof relation.ispartof haspart isversionof references replaces",
    Element.COVERAGE: "spatial temporal coverage.spatial coverage.temporal coverage.placename",
    Element.RIGHTS: "license rightsholder accessrights",
}
CITATION_TAGS = {
    Element.TITLE: "citation_title bepress_citation_title eprints.title",
    Element.CREATOR: "citation_author citation_authors bepress_citation_author eprints.creators_name",
    Element.SUBJECT: "citation_keywords citation_keyword",
    Element.DESCRIPTION: "citation_abstract eprints.abstract",
    Element.PUBLISHER: "citation_publisher citation_dissertation_institution citation_technical_report_institution",
    Element.CONTRIBUTOR: "citation_editor",
    Element.DATE: "citation_publication_date citation_date citation_online_date bepress_citation_date "
    "prism.publicationdate eprints.date citation_year",
    Element.IDENTIFIER: "citation_doi citation_isbn prism.doi",
    Element.SOURCE: "citation_journal_title citation_conference_title citation_inbook_title prism.publicationname",
    Element.LANGUAGE: "citation_language",
}
META_TAGS = {
    Element.TITLE: "twitter:title title parsely-title sailthru.title headline",
    Element.CREATOR: "author authors parsely-author sailthru.author byl byline article.author article:author_name "
    "cxenseparse:author shareaholic:article_author_name author_name dable:author",
    Element.SUBJECT: "keywords news_keywords parsely-tags",
    Element.DESCRIPTION: "description twitter:description abstract",
    Element.PUBLISHER: "publisher",
    Element.CONTRIBUTOR: "contributor",
    Element.DATE: "pubdate publishdate publish_date publish-date published published_date published-date "
    "published_time published_at publication_date publicationdate datepublished date_published "
    "article.published article.created article:publication_date originalpublicationdate parsely-pub-date "
    "sailthru.date cxenseparse:recs:publishtime cxenseparse:publishtime shareaholic:article_published_time pdate "
    "displaydate created creation_date creation-date datecreated date",
    Element.COVERAGE: "geo.placename coverage",
    Element.RIGHTS: "copyright rights",
}
DUBLIN_CORE_TAGS = {
    element: " ".join(
        f"{prefix}{name}"
        for name in (
            [*REFINEMENTS[element].split(), element]
            if element is Element.DATE
            else [element, *REFINEMENTS.get(element, "").split()]
        )
        for prefix in ("dc.", "dcterms.", "dc:", "dcterms:", "dct.", "dct:")
    )
    for element in Element
}

DUBLIN_CORE_NAMESPACE = re.compile(r"^https?://purl\.org/dc/(?:terms|elements/1\.1)/")


def _ranked(table: dict[Element, str]) -> dict[str, tuple[int, Element]]:
    pairs = [(name, element) for element, names in table.items() for name in names.split()]
    return {name: (rank, element) for rank, (name, element) in enumerate(pairs)}


_DUBLIN_CORE, _CITATION, _META = _ranked(DUBLIN_CORE_TAGS), _ranked(CITATION_TAGS), _ranked(META_TAGS)


def declared(tags: Tags, things: Things, mappings: tuple[ElementMapping, ...]) -> Iterator[Statement]:
    # Arranging the mappings for every page would cost more than using them.
    paths = _DEFAULT_PATHS if mappings is DEFAULT_MAPPINGS else _by_vocabulary(mappings)
    yield from _tagged(tags, _DUBLIN_CORE, Source.DUBLIN_CORE)
    yield from _tagged(tags, _CITATION, Source.CITATION)
    for source, thing in things:
        names = {name.rpartition("/")[2].rpartition(":")[2].rpartition("#")[2] for name in thing.properties}
        vocabulary = MarkupVocabulary.MICROFORMATS if source is Source.MICROFORMATS else MarkupVocabulary.SCHEMA
        for head, mapping in paths[vocabulary]:
            for value in thing.at(mapping.path)[:MAX_VALUES] if head in names else ():
                name = strip_markup(name_of(value, mapping.path.rpartition("/")[2]))
                yield Statement(mapping.element, name, source, scheme="Person" if is_person(value) else "")
        if source is Source.RDFA:
            stated = {
                DUBLIN_CORE_NAMESPACE.sub("dc:", name).lower(): [*map(name_of, values[:MAX_VALUES])]
                for name, values in thing.properties.items()
            }
            yield from _tagged(stated, _DUBLIN_CORE, source)
    for _head, mapping in paths[MarkupVocabulary.OPEN_GRAPH]:
        for content in tags.get(mapping.path.lower(), ())[:MAX_VALUES]:
            yield Statement(mapping.element, strip_markup(content), Source.OPEN_GRAPH)
    yield from _tagged(tags, _META, Source.META)


def _by_vocabulary(mappings: tuple[ElementMapping, ...]) -> dict[MarkupVocabulary, list[tuple[str, ElementMapping]]]:
    paths: dict[MarkupVocabulary, list[tuple[str, ElementMapping]]] = {key: [] for key in MarkupVocabulary}
    for mapping in mappings:
        paths[mapping.vocabulary].append((mapping.path.partition("/")[0], mapping))
    return paths


_DEFAULT_PATHS = _by_vocabulary(DEFAULT_MAPPINGS)


def _tagged(tags: Tags, table: dict[str, tuple[int, Element]], source: Source) -> Iterator[Statement]:
    for name in sorted(tags.keys() & table.keys(), key=table.__getitem__):
        for content in tags[name][:MAX_VALUES]:
            yield Statement(table[name][1], strip_markup(content), source)
