"""Mappings from other vocabularies' properties to Dublin Core elements. A librarian can edit these defaults."""

from dataclasses import dataclass

from django.db.models import TextChoices

from ingest.metadata.statements import Element


class MarkupVocabulary(TextChoices):
    SCHEMA = "schema", "schema.org"
    OPEN_GRAPH = "open-graph", "Open Graph"
    MICROFORMATS = "microformats", "Microformats"


@dataclass(frozen=True, slots=True)
class ElementMapping:
    vocabulary: MarkupVocabulary
    path: str
    """A property of the page's main item, or a path through nested items: `isPartOf/issn`.

    A path that ends at an item gives that item's name. Microformats' properties have no `p-` or `dt-`.
    """
    element: Element


_DEFAULTS = {
    MarkupVocabulary.SCHEMA: {
        Element.TITLE: "headline name",
        Element.CREATOR: "author creator",
        Element.SUBJECT: "keywords about",
        Element.DESCRIPTION: "abstract description",
        Element.PUBLISHER: "publisher sourceOrganization",
        Element.CONTRIBUTOR: "contributor editor translator illustrator",
        Element.DATE: "datePublished dateCreated uploadDate datePosted",
        Element.IDENTIFIER: "isbn issn",
        Element.SOURCE: "isBasedOn",
        Element.LANGUAGE: "inLanguage",
        Element.COVERAGE: "spatialCoverage contentLocation temporalCoverage",
        Element.RIGHTS: "license copyrightNotice",
    },
    MarkupVocabulary.OPEN_GRAPH: {
        Element.TITLE: "og:title",
        Element.CREATOR: "article:author og:article:author og:author book:author",
        Element.SUBJECT: "article:tag og:article:tag book:tag video:tag",
        Element.DESCRIPTION: "og:description",
        Element.PUBLISHER: "og:site_name",
        Element.DATE: "article:published_time og:article:published_time og:published_time article:published "
        "og:pubdate book:release_date video:release_date",
        Element.IDENTIFIER: "book:isbn",
        Element.LANGUAGE: "og:locale",
        Element.COVERAGE: "og:locality og:region",
    },
    MarkupVocabulary.MICROFORMATS: {
        Element.TITLE: "name",
        Element.CREATOR: "author",
        Element.SUBJECT: "category",
        Element.DESCRIPTION: "summary",
        Element.DATE: "published",
        Element.COVERAGE: "location",
    },
}

DEFAULT_MAPPINGS = tuple(
    ElementMapping(vocabulary, path, element)
    for vocabulary, elements in _DEFAULTS.items()
    for element, paths in elements.items()
    for path in paths.split()
)
