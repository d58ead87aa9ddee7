"""A librarian's edits of the mappings from other vocabularies to Dublin Core."""

import re
from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.describe.extraction.models import MappingEdit
from ingest.exceptions import Refusal
from ingest.metadata.mappings import DEFAULT_MAPPINGS, ElementMapping, MarkupVocabulary
from ingest.metadata.statements import Element

MAX_MAPPINGS = 500
PATH = re.compile(r"[\w:.@/-]{1,200}")


def mappings_in_force() -> tuple[ElementMapping, ...]:
    stored = MappingEdit.objects.order_by("-id").values_list("mappings", flat=True).first()
    return DEFAULT_MAPPINGS if stored is None else tuple(read_mapping(**fields) for fields in stored)


def read_mapping(vocabulary: str, path: str, element: str) -> ElementMapping:
    if vocabulary not in MarkupVocabulary.values:
        raise Refusal(_("A mapping’s vocabulary is one of: %s.") % ", ".join(MarkupVocabulary.values))
    if element not in Element.values:
        raise Refusal(_("A mapping’s element is one of: %s.") % ", ".join(Element.values))
    path = re.sub(r"^(https?://(www\.)?schema\.org/|schema:)", "", path.strip())
    if vocabulary == MarkupVocabulary.MICROFORMATS:
        path = re.sub(r"^(p|u|dt|e)-", "", path)
    if not PATH.fullmatch(path):
        raise Refusal(_("“%s” is not the name of a property, such as author or isPartOf/issn.") % path[:100])
    if vocabulary == MarkupVocabulary.OPEN_GRAPH:
        path = path.lower()
    return ElementMapping(MarkupVocabulary(vocabulary), path, Element(element))


def mapping_as_json(mapping: ElementMapping) -> dict[str, str]:
    return {"vocabulary": mapping.vocabulary.value, "path": mapping.path, "element": mapping.element.value}


@transaction.atomic
def save_mappings(mappings: Iterable[ElementMapping], *, by: str = "") -> bool:
    """Save the mappings, and return whether they changed."""
    new = tuple(dict.fromkeys(mappings))
    if len(new) > MAX_MAPPINGS:
        raise Refusal(_("There can be at most %d mappings.") % MAX_MAPPINGS)
    if _in_order(new) == _in_order(mappings_in_force()):
        return False
    # The defaults are not stored, so that a later release can improve them.
    stored = None if _in_order(new) == _in_order(DEFAULT_MAPPINGS) else [mapping_as_json(mapping) for mapping in new]
    MappingEdit.objects.create(mappings=stored, saved_by=by)
    log("mappings saved", by=by, count=len(new))
    return True


def _in_order(mappings: Iterable[ElementMapping]) -> list[ElementMapping]:
    """Sort mappings for comparison. Order matters only within one vocabulary and element."""
    return sorted(mappings, key=lambda mapping: (mapping.vocabulary, mapping.element))
