"""A librarian's edits of the mappings from other vocabularies to Dublin Core."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.describe.extraction.models import MappingEdit
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.metadata.mappings import DEFAULT_MAPPINGS, ElementMapping, MarkupVocabulary
from ingest.metadata.statements import Element

MAX_MAPPINGS = 500
PATH = re.compile(r"[\w:.@/-]{1,200}")


class MappingConflict(Refusal):
    """Two people have changed the properties of the same element in the same vocabulary."""


def mappings_in_force() -> tuple[ElementMapping, ...]:
    return mappings_at(current_revision())


def current_revision() -> int:
    """Return the id of the last edit, or 0 before the first."""
    return MappingEdit.objects.order_by("-id").values_list("id", flat=True).first() or 0


def mappings_at(revision: int) -> tuple[ElementMapping, ...]:
    edit = MappingEdit.objects.filter(id=revision).first() if revision else MappingEdit()
    if edit is None:
        raise Refusal(_("The mappings have no revision %d.") % revision)
    return DEFAULT_MAPPINGS if edit.mappings is None else tuple(read_mapping(**fields) for fields in edit.mappings)


def paths_of(mappings: Iterable[ElementMapping], vocabulary: str, element: str) -> str:
    """Return the properties that are mapped to an element, in order and separated by spaces."""
    return " ".join(
        mapping.path for mapping in mappings if (mapping.vocabulary, mapping.element) == (vocabulary, element)
    )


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


def merge_mappings(edited: Sequence[ElementMapping], *, revision: int, by: str) -> bool:
    """Save what `edited` changes in `revision`, keeping what others have changed since. Return whether any changed."""
    with lock("mappings"):
        seen, stored = mappings_at(revision), mappings_in_force()
        merged: list[ElementMapping] = []
        for key in product(MarkupVocabulary, Element):
            before, theirs, yours = (paths_of(mappings, *key) for mappings in (seen, stored, edited))
            if len({before, theirs, yours}) == 3:
                message = _("%(element)s has become “%(theirs)s” meanwhile, and yours is “%(yours)s”.")
                raise MappingConflict(message % {"element": " ".join(key), "theirs": theirs, "yours": yours})
            chosen = stored if yours == before else edited
            merged += [mapping for mapping in chosen if (mapping.vocabulary, mapping.element) == key]
        return save_mappings(merged, by=by)


@transaction.atomic
def save_mappings(mappings: Iterable[ElementMapping], *, by: str = "") -> bool:
    """Save the mappings, and return whether they changed."""
    new = tuple(mappings)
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
