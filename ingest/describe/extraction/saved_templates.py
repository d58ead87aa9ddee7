"""The templates that librarians have saved."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.characters import storable
from ingest.describe.extraction.models import SavedTemplate, StoredExtraction
from ingest.describe.extraction.template_parser import read_template, template_text
from ingest.describe.extraction.template_writer import with_parent
from ingest.describe.extraction.templates import Template, with_ancestors
from ingest.exceptions import Refusal

MAX_TEMPLATES = 2_000

_parse_cached = lru_cache(maxsize=2 * MAX_TEMPLATES)(read_template)


class TemplateConflict(Refusal):
    """Saving would replace texts that the person has not seen. `clashes` pairs each stored row with the new text."""

    def __init__(self, message: str, clashes: Sequence[tuple[SavedTemplate, str]] = ()) -> None:
        super().__init__(message)
        self.clashes = clashes


def saved_templates() -> dict[str, Template]:
    """Return the saved templates by name, without what they inherit."""
    return {name: _parse_cached(source) for name, source in SavedTemplate.objects.values_list("name", "source")}


def templates_in_force() -> dict[str, Template]:
    """Return the saved templates by name, each with what it inherits."""
    saved = saved_templates()
    return {name: with_ancestors(template, saved) for name, template in saved.items()}


def with_inherited(template: Template) -> Template:
    """Return a template, saved or not, with what it inherits from saved ones."""
    return with_ancestors(template, saved_templates()) if template.extends else template


def saved_template(name: str) -> SavedTemplate:
    if found := SavedTemplate.objects.filter(name=storable(name)).first():
        return found
    raise Refusal(_("No saved template is called “%s”.") % storable(name)[:100])


@transaction.atomic
def save_templates(sources: Sequence[bytes | str], *, by: str = "") -> list[str]:
    """Save all the templates or none, in any order, replacing those of the same names. Return their names."""
    texts: dict[str, str] = {}
    for text in map(template_text, sources):
        if not (name := _parse_cached(text).name):
            raise Refusal(_("A template needs a name to be saved: give its DescriptionSetTemplate a dxl:name."))
        if texts.setdefault(name, text) != text:
            raise Refusal(_("Two of the templates are called “%s”.") % name)
    rows = {row.name: row for row in SavedTemplate.objects.select_for_update()}
    after = {name: row.source for name, row in rows.items()} | texts
    if len(after) > MAX_TEMPLATES:
        raise Refusal(_("There can be at most %d templates.") % MAX_TEMPLATES)
    templates = {name: _parse_cached(source) for name, source in after.items()}
    for template in templates.values():
        with_ancestors(template, templates)  # Refuses a missing parent or a loop.
    for name, text in texts.items():
        row = rows.get(name) or SavedTemplate(name=name, revision=0)
        row.source, row.saved_by, row.saved_at, row.revision = text, by, timezone.now(), row.revision + 1
        row.save()
        log("template saved", by=by, name=name, revision=row.revision)
    return list(texts)


@transaction.atomic
def import_templates(
    sources: Sequence[bytes | str], *, seen: Mapping[str, int], by: str = "", replace_own: bool = False
) -> list[str]:
    """Save templates, unless one would replace another text whose revision is not in `seen`, by name.

    `replace_own` lets a program that names no revision replace what its own account, or the command, saved last.
    """
    texts = {_parse_cached(text).name: text for text in map(template_text, sources)}
    clashes = [
        (row, texts[row.name])
        for row in SavedTemplate.objects.select_for_update().filter(name__in=texts).order_by("name")
        if row.source.strip() != texts[row.name].strip() and seen.get(row.name) != row.revision
        if not (replace_own and row.name not in seen and row.saved_by in (by, ""))
    ]
    if clashes:
        names = "; ".join(f"{row.name} ({row.saved_by})" if row.saved_by else row.name for row, _text in clashes)
        raise TemplateConflict(_("Nothing was imported. Another text is saved under the name: %s.") % names, clashes)
    return save_templates(sources, by=by)


@transaction.atomic
def save_edited(source: str, *, name: str, revision: int, by: str) -> str:
    """Save an edit of the template `name`, unless it changed since `revision`. A new `dxl:name` renames it.

    Revision 0 is a template that is not stored.
    """
    text, new_name = template_text(source), read_template(source).name
    rows = {row.name: row for row in SavedTemplate.objects.select_for_update().filter(name__in=[name, new_name])}
    if new_name in rows and new_name != name:
        raise Refusal(_("Another template is already called “%s”. Change dxl:name.") % new_name)
    present = rows.get(name)
    if revision and not present:
        message = _("This template was renamed or removed while you were editing. Save again to keep yours as new.")
        raise TemplateConflict(message)
    if present and present.revision != revision and present.source != text:
        message = _(
            "%s saved this template while you were editing. Your text is still here: save again to replace theirs."
        )
        raise TemplateConflict(message % (present.saved_by or _("Somebody")), [(present, text)])
    if present and new_name and new_name != name:
        _rename(present, new_name, text, by)
    else:
        save_templates([text], by=by)
    return new_name


def _rename(row: SavedTemplate, new_name: str, text: str, by: str) -> None:
    """Rename a template. Those that extend it, and its stored values, follow."""
    sources = SavedTemplate.objects.select_for_update().values_list("source", flat=True)
    children = [with_parent(source, new_name) for source in sources if _parse_cached(source).extends == row.name]
    SavedTemplate.objects.filter(id=row.id).update(name=new_name)
    StoredExtraction.objects.filter(template=row.name).update(template=new_name)
    log("template renamed", by=by, name=new_name, former=row.name)
    save_templates([text, *children], by=by)


@transaction.atomic
def remove_template(name: str, *, by: str = "") -> None:
    row = saved_template(name)
    if children := sorted(child for child, template in saved_templates().items() if template.extends == name):
        raise Refusal(_("Other templates extend it: %s. Change or remove those first.") % ", ".join(children))
    log("template removed", by=by, name=name, source=row.source)
    row.delete()


def with_descendants(names: Sequence[str]) -> set[str]:
    """Return the names, plus those of all templates that inherit from them."""
    saved, family = saved_templates(), set(names)
    while children := {name for name, template in saved.items() if template.extends in family} - family:
        family |= children
    return family
