"""A published list's page and files, which need no account."""

from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from ingest.access import Role
from perma.links.codes import MistypedCode
from perma.lists.listings import published_listing
from perma.lists.publishing import find_publication, reinstate_list, withdraw_list
from perma.models import Publication
from portal.citing.link_access import LinkClosed, with_notices
from portal.citing.list_downloads import bibliography_context, bibliography_file
from portal.common.error_responses import refusals_as_messages
from portal.common.permissions import PortalRequest, SignedInRequest, requires


def publication_by_code(text: str) -> Publication:
    try:
        publication = find_publication(text)
    except MistypedCode as mistake:
        raise LinkClosed(404, _("The code is mistyped"), str(mistake)) from None
    if publication is None:
        raise LinkClosed(404, _("There is no such list"), _("This archive has no list with that code."))
    return publication


def open_publication(text: str) -> Publication:
    """Return the list with a typed code, or raise `LinkClosed`."""
    publication = publication_by_code(text)
    if publication.withdrawal:
        raise LinkClosed(410, _("This list was withdrawn"), _("The library withdrew the list."), publication.withdrawal)
    if not publication.is_open:
        raise LinkClosed(410, _("This list is no longer published"), _("Its author has taken it back."))
    return publication


@require_safe
@with_notices
def published_list(request: PortalRequest, code: str) -> HttpResponseBase:
    found = publication_by_code(code)
    if code != found.code:
        return redirect(reverse("published-list", args=[found.code], query=request.GET), permanent=True)
    if found.withdrawal and request.user.is_staff:
        return render(request, "citing/withdrawn_list.html", {"publication": found}, status=410)
    publication = open_publication(code)
    mine = publication.source_list is not None and publication.source_list.author_id == request.user.pk
    context = bibliography_context(request, published_listing(publication)) | {"publication": publication, "mine": mine}
    return render(request, "citing/published_list.html", context)


@require_safe
@with_notices
def bibliography(request: PortalRequest, code: str, extension: str) -> HttpResponseBase:
    publication = open_publication(code)
    return bibliography_file(published_listing(publication), publication.code, extension)


@require_POST
@requires(Role.LIBRARIAN)
@with_notices
def withdraw(request: SignedInRequest, code: str) -> HttpResponseBase:
    publication, by = publication_by_code(code), request.user.get_username()
    with refusals_as_messages(request):
        if "undo" in request.POST:
            reinstate_list(publication, by=by)
        else:
            withdraw_list(publication, request.POST.get("reason", ""), by=by)
    return redirect("published-list", publication.code)
