"""The page on which librarians add and remove citation styles."""

from dataclasses import replace

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from perma.citations.built_in_styles import BUILT_IN_STYLES
from perma.citations.csl import style_files
from perma.citations.csl.validation import SAMPLE
from perma.citations.styles import Citation, citations_in
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.permissions import SignedInRequest, requires

MAX_FOUND = 20


class StyleFileForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("A CSL file"), widget=forms.FileInput(attrs={"accept": ".csl,.xml"}))


@requires(Role.LIBRARIAN)
def citation_styles(request: SignedInRequest) -> HttpResponseBase:
    form = StyleFileForm(request.POST, request.FILES) if request.method == "POST" else StyleFileForm()
    if form.is_valid():
        with refusals_in_form(form, "file"):
            file = form.cleaned_data["file"]
            _announce(request, style_files.add_style(file, file.name))
            return redirect("citation-styles")
    query, language = request.GET.get("q", "").strip()[:200], "sl" if get_language() == "sl" else "en"
    found, added = style_files.published_names(query), style_files.added_styles()
    context = {
        "form": form,
        "built_in": ", ".join(style.name for style in BUILT_IN_STYLES.values()),
        "added": [(style, _samples(style, language)) for style in added.values()],
        "unusable": style_files.unusable_files(),
        "query": query,
        "found": [(name, name in added or f"{name}-csl" in added) for name in found[:MAX_FOUND]],
        "more": len(found) > MAX_FOUND,
    }
    return render(request, "citing/styles.html", context, status=400 if form.errors else 200)


@require_POST
@requires(Role.LIBRARIAN)
def change(request: SignedInRequest) -> HttpResponseBase:
    """Do what the pressed button names: `add` a published style, or `remove` one of the library's."""
    with refusals_as_messages(request):
        if "remove" in request.POST:
            style_files.remove_style(request.POST["remove"])
            messages.success(request, _("The style is removed."))
        else:
            _announce(request, style_files.add_published_style(request.POST.get("add", "")))
    return redirect("citation-styles")


def _samples(style: style_files.AddedStyle, language: str) -> list[Citation]:
    return [replace(citation, href="") for citation in citations_in(style, SAMPLE, language)]


def _announce(request: SignedInRequest, style: style_files.AddedStyle) -> None:
    messages.success(request, _("Every link and list now offers %(style)s.") % {"style": style.name})
