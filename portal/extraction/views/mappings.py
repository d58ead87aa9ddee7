"""The page on which librarians edit the mappings from other vocabularies to Dublin Core."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from ingest.describe.extraction.mappings import current_revision, mappings_at, merge_mappings, paths_of
from ingest.jobs.runner import enqueue
from ingest.metadata.mappings import DEFAULT_MAPPINGS, MarkupVocabulary
from ingest.metadata.statements import Element
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import SignedInRequest, requires
from portal.extraction.forms import MappingsForm


@requires(Role.LIBRARIAN)
def mappings(request: SignedInRequest, vocabulary: str = MarkupVocabulary.SCHEMA) -> HttpResponse:
    if vocabulary not in MarkupVocabulary.values:
        raise Http404
    typed, revision = request.POST.copy(), current_revision()
    if "reset" in typed:
        for element in Element.values:
            typed[element] = paths_of(DEFAULT_MAPPINGS, vocabulary, element)
    form = MappingsForm(typed or None, vocabulary, mappings_at(revision))
    if form.is_valid():
        with refusals_in_form(form):
            if merge_mappings(form.edited(), revision=revision, by=request.user.username):
                enqueue("redraft", owner=request.user)
                messages.success(request, _("The mappings are saved. All web pages are being redrafted."))
            else:
                messages.info(request, _("The mappings are as they were."))
            return redirect("vocabulary-mappings", vocabulary)
    context = {"form": form, "vocabulary": vocabulary, "vocabularies": MarkupVocabulary.choices}
    return render(request, "extraction/mappings.html", context, status=400 if form.errors else 200)
