"""A record as a librarian sees it, field by field, and digests that tell whether it is still the same."""

import hashlib
import json
from collections.abc import Sequence

from django.utils.translation import gettext as _

from ingest.describe.records.described_resources import DescribedResource
from ingest.metadata.statements import UDC, Element, Statement
from ingest.metadata.strings import tidy

NUMBER, ADDRESSES = "number", "addresses"
"""The two fields that are not Dublin Core elements."""
Fields = dict[str, list[str]]
"""Values as text, by the field's name."""


def elements_of(statements: Sequence[Statement]) -> dict[Element, list[Statement]]:
    return {key: [value for value in statements if value.element is key and value.scheme != UDC] for key in Element}


def texts_of(values: Sequence[Statement]) -> list[str]:
    return [f"{statement.value} <{statement.uri}>" if statement.uri else statement.value for statement in values]


def fields_of(described: DescribedResource) -> Fields:
    fields = _without_addresses(described)
    if described.is_site:
        fields[ADDRESSES] = [prefix.url for prefix in described.resource.site.prefixes.all()]
    return fields


def field_label(name: str) -> str:
    labels = {NUMBER: _("Catalogue number"), ADDRESSES: _("The site’s addresses")}
    return labels.get(name) or str(Element(name).label)


def digest(texts: Sequence[str]) -> str:
    """Return a short hash of a field's values, the same after they have been through a browser's form."""
    return hashlib.sha256(json.dumps([*filter(None, map(tidy, texts))]).encode()).hexdigest()[:16]


def record_digest(described: DescribedResource) -> str:
    """Return a hash of all that approving would fix. Unlike the revision, it also changes with the drafts."""
    return digest([digest(texts) for texts in _without_addresses(described).values()])


def _without_addresses(described: DescribedResource) -> Fields:
    fields = {key.value: texts_of(values) for key, values in elements_of(described.statements).items()}
    return fields | {NUMBER: [described.review.number if described.review else ""]}
