"""A librarian's edits of the mappings from other vocabularies to Dublin Core."""

import re
from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive.log import log
from ingest.extraction.models import MappingEdit
from ingest.metadata.mappings import DEFAULT_MAPPINGS, Mapping, Vocabulary
from ingest.metadata.statements import Element
from ingest.refusal import Refusal

MAX_MAPPINGS = 500
PATH = re.compile(r"[\w:.@/-]{1,200}")


def mappings_in_force() -> tuple[Mapping, ...]:
    stored = MappingEdit.objects.order_by("-id").values_list("mappings", flat=True).first()
    return DEFAULT_MAPPINGS if stored is None else tuple(read_mapping(**one) for one in stored)


def read_mapping(vocabulary: str, path: str, element: str) -> Mapping:
    if vocabulary not in Vocabulary.values:
        raise Refusal(_("A mapping’s vocabulary is one of: %s.") % ", ".join(Vocabulary.values))
    if element not in Element.values:
        raise Refusal(_("A mapping’s element is one of: %s.") % ", ".join(Element.values))
    path = re.sub(r"^(https?://(www\.)?schema\.org/|schema:)", "", path.strip())
    if vocabulary == Vocabulary.MICROFORMATS:
        path = re.sub(r"^(p|u|dt|e)-", "", path)
    if not PATH.fullmatch(path):
        raise Refusal(_("“%s” is not the name of a property, such as author or isPartOf/issn.") % path[:100])
    return Mapping(
        Vocabulary(vocabulary), path.lower() if vocabulary == Vocabulary.OPEN_GRAPH else path, Element(element)
    )


def mapping_as_json(mapping: Mapping) -> dict[str, str]:
    return {"vocabulary": mapping.vocabulary.value, "path": mapping.path, "element": mapping.element.value}


@transaction.atomic
def save_mappings(mappings: Iterable[Mapping], *, by: str = "") -> bool:
    """Tell whether that changed anything."""
    new = tuple(dict.fromkeys(mappings))
    if len(new) > MAX_MAPPINGS:
        raise Refusal(_("There can be at most %d mappings.") % MAX_MAPPINGS)
    if _in_order(new) == _in_order(mappings_in_force()):
        return False
    # The defaults are not stored, so that a later release can improve them.
    stored = None if _in_order(new) == _in_order(DEFAULT_MAPPINGS) else [mapping_as_json(one) for one in new]
    MappingEdit.objects.create(mappings=stored, saved_by=by)
    log("mappings saved", by=by, count=len(new))
    return True


def _in_order(mappings: Iterable[Mapping]) -> list[Mapping]:
    """Order counts only among the properties of one vocabulary that give one element."""
    return sorted(mappings, key=lambda mapping: (mapping.vocabulary, mapping.element))
