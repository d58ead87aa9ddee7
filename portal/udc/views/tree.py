"""The public tree of UDC classes."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from classify.udc.notation import digits_of
from classify.udc.scheme import MAX_QUERY, current_scheme
from classify.udc.scheme_entries import SchemeEntry
from classify.udc.tree import class_node, sites_in
from portal.common.permissions import PortalRequest

FOUND_SHOWN = 25


@require_safe
def tree(request: PortalRequest, notation: str = "") -> HttpResponse:
    scheme, digits = current_scheme(), digits_of(notation)
    query = request.GET.get("q", "").strip()[:MAX_QUERY]
    path = scheme.path(digits)
    if notation and not path:
        raise Http404
    entries = scheme.find(query, FOUND_SHOWN) if query else scheme.children(digits)
    context: dict[str, object] = {
        "query": query,
        "edition": scheme.edition if scheme.loaded else "",
        "rows": [(entry, _node_with_counts(entry, request)) for entry in entries],
    }
    if notation:
        # A class that only the catalogue knows has a page too, under the caption of the nearest above it.
        here = scheme.classes.get(digits) or SchemeEntry(notation.rstrip("."), path[-1].captions)
        context |= {"here": class_node(here, request.policy), "above": [entry for entry in path if entry is not here]}
        context["sites"] = sites_in(here, request.policy)
    return render(request, "udc/tree.html", context)


def _node_with_counts(entry: SchemeEntry, request: PortalRequest) -> object:
    """Return a class with its page counts, or None for an auxiliary or a range: search indexes main numbers only."""
    return class_node(entry, request.policy) if entry.notation.replace(".", "").isdigit() else None
