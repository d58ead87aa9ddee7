"""`{% load udc %}`: the review's panel, suggestions for any text, and captions."""

from typing import Any

from django import template
from django.utils.translation import get_language

from classify.udc.scheme import current_scheme
from classify.udc.scheme_entries import SchemeEntry
from ingest.archive.models import Resource
from ingest.text.content import Content
from portal.udc.views.panel import last_step_if_decision, panel_of, suggestions_context

register = template.Library()


@register.simple_tag(takes_context=True)
def udc_panel(context: template.Context, resource: Resource) -> dict[str, Any]:
    request = context["request"]
    return panel_of(resource, request) | {"last_step": last_step_if_decision(request.user.get_username())}


@register.inclusion_tag("udc/suggestions.html", takes_context=True)
def udc_suggestions(context: template.Context, content: Content) -> dict[str, Any]:
    from classify.udc.suggestions import suggest_for

    return suggestions_context(suggest_for(content), context["request"].policy)


@register.simple_tag(takes_context=True)
def udc_label(context: template.Context, notation: str) -> str:
    """Return the caption of the notation or its nearest ancestor. The scheme is loaded once for each template."""
    if "udc_scheme" not in context.render_context:
        context.render_context["udc_scheme"] = current_scheme()
    return str(context.render_context["udc_scheme"].label(notation, get_language()))


@register.filter
def caption(entry: SchemeEntry) -> str:
    return entry.caption(get_language())


@register.filter
def included(entry: SchemeEntry) -> str:
    """Return the terms or notes that say what a class includes, in the reader's language."""
    return ", ".join(entry.words.get(get_language(), ())) or ". ".join(entry.notes.get(get_language(), ()))


@register.filter
def percent(share: float) -> int:
    """Round down to a whole percentage, so that a score shown as 80 passes a threshold of 80."""
    return int(round(100 * share, 6))
