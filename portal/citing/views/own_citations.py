"""A user's own citation of one link: their corrections, and its place among their links."""

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from perma.citations.works import CitedWork, Correction, work_of
from perma.links.lookup import manages
from perma.links.own_citations import correct_citation, file_link, forget_link, keep_link, own_citations
from perma.models import OwnCitation
from portal.citing.link_access import OpenedLink, link_by_code, open_link, with_notices
from portal.citing.list_forms import CORRECTED, OwnCitationForm
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import PortalRequest, SignedInRequest, requires


def own_work(request: PortalRequest, opened: OpenedLink) -> CitedWork:
    """Return what the viewer's citation says: the record, under their own corrections."""
    own = own_citations(request.user.pk, [opened.link.code]).get(opened.link.code) if request.user.pk else None
    return work_of(opened.link, opened.record, Correction(own.title, own.authors, own.issued)) if own else opened.work


@requires(Role.READER)
@with_notices
def edit(request: SignedInRequest, code: str) -> HttpResponseBase:
    opened = open_link(link_by_code(code), request.policy)
    link, managed = opened.link, manages(request.user.pk, opened.link)
    own = own_citations(request.user.pk, [link.code]).get(link.code) or OwnCitation(user=request.user, link=link)
    form = OwnCitationForm(request.POST or None, own_work(request, opened), own, managed=managed)
    if form.is_valid():
        with refusals_in_form(form):
            correct_citation(request.user, link, **form.changed(*CORRECTED))
            file_link(request.user, link, **form.changed("folder", "notes"))
            return redirect(reverse("permalink", args=[link.code], query=request.GET, fragment="cite"))
    context = {"link": link, "form": form, "own": own, "managed": managed}
    return render(request, "citing/own_citation.html", context, status=400 if form.errors else 200)


@require_POST
@requires(Role.READER)
@with_notices
def act(request: SignedInRequest, code: str, action: str) -> HttpResponseBase:
    link = link_by_code(code)
    if action == "forget":
        forget_link(request.user, link)
        messages.success(request, _("The link %(code)s is no longer among your links.") % {"code": link.code})
        return redirect("my-links")
    open_link(link, request.policy)
    if action == "keep":
        keep_link(request.user, link)
    else:
        correct_citation(request.user, link, title="", authors="", issued="")
    return redirect(reverse("permalink", args=[link.code], fragment="cite"))
