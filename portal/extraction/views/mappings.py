"""The page on which librarians edit the mappings from other vocabularies to Dublin Core."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from ingest.describe.extraction.mappings import mappings_in_force, read_mapping, save_mappings
from ingest.jobs.runner import enqueue
from ingest.metadata.mappings import DEFAULT_MAPPINGS, MarkupVocabulary
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import SignedInRequest, requires
from portal.extraction.forms import MappingsForm


@requires(Role.LIBRARIAN)
def mappings(request: SignedInRequest, vocabulary: str = MarkupVocabulary.SCHEMA) -> HttpResponse:
    if vocabulary not in MarkupVocabulary.values:
        raise Http404
    in_force = mappings_in_force()
    form = MappingsForm([mapping for mapping in in_force if mapping.vocabulary == vocabulary], request.POST or None)
    if form.is_valid():
        with refusals_in_form(form):
            if "reset" in request.POST:
                chosen = [mapping for mapping in DEFAULT_MAPPINGS if mapping.vocabulary == vocabulary]
            else:
                typed = {element: paths.replace(",", " ").split() for element, paths in form.cleaned_data.items()}
                chosen = [read_mapping(vocabulary, path, element) for element, paths in typed.items() for path in paths]
            others = [mapping for mapping in in_force if mapping.vocabulary != vocabulary]
            if save_mappings([*others, *chosen], by=request.user.username):
                enqueue("redraft", owner=request.user)
                messages.success(request, _("The mappings are saved. All web pages are being redrafted."))
            else:
                messages.info(request, _("The mappings are as they were."))
            return redirect("vocabulary-mappings", vocabulary)
    context = {"form": form, "vocabulary": vocabulary, "vocabularies": MarkupVocabulary.choices}
    return render(request, "extraction/mappings.html", context, status=400 if form.errors else 200)
