"""The templates that librarians have saved."""

from collections.abc import Sequence
from functools import lru_cache

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.characters import storable
from ingest.describe.extraction.models import SavedTemplate
from ingest.describe.extraction.template_parser import read_template, template_text
from ingest.describe.extraction.templates import Template, with_ancestors
from ingest.exceptions import Refusal

MAX_TEMPLATES = 2_000

_parse_cached = lru_cache(maxsize=2 * MAX_TEMPLATES)(read_template)


class TemplateConflict(Refusal):
    """Somebody else has saved the template since the editor was opened."""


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
def save_edited(source: str, *, name: str, revision: int, by: str) -> str:
    """Save an edit of the template `name`, unless it changed since `revision`. A new name makes a new template."""
    new_name = read_template(source).name
    present = SavedTemplate.objects.select_for_update().filter(name=new_name).first()
    if present and new_name != name:
        raise Refusal(_("Another template is already called “%s”. Change dxl:name.") % new_name)
    if present and present.revision != revision:
        message = _(
            "%s saved this template while you were editing. Your text is still here: save again to replace theirs."
        )
        raise TemplateConflict(message % (present.saved_by or _("Somebody")))
    return save_templates([source], by=by)[0]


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
