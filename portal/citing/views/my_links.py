"""My links: the list, its folders, and what can be done to a link."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.archive import ledger
from perma.links import actions
from perma.links.folders import FolderNode, change_folder, delete_folder, folders_of, make_folder, tree_of
from perma.links.lookup import links_of
from perma.models import Link
from portal.citing.forms import LinkForm
from portal.citing.link_access import link_by_code, with_notices
from portal.common.downloads import csv_download
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires

COLUMNS = ("code", "link", "url", "title", "status", "private", "captured", "folder", "notes", "sha256", "message")


def own_link(request: SignedInRequest, code: str) -> Link:
    """Return a link from the user's own or shared folders, or raise 404."""
    return get_object_or_404(links_of(request.policy), code=link_by_code(code).code)


@requires(Role.READER)
def my_links(request: SignedInRequest, id: int | None = None, as_csv: bool = False) -> HttpResponseBase:
    ledger.catch_up()
    tree = {node.folder.id: node for node in tree_of(request.user)}
    if id is not None and id not in tree:
        raise Http404
    links = links_of(request.policy, request.GET.get("q", ""))
    links = links if id is None else links.filter(folder=id)
    if as_csv:
        return csv_download("links.csv", COLUMNS, (_row(link, tree) for link in links.iterator()))
    context = {"tree": list(tree.values()), "current": tree.get(id or 0), "page": page_of(request, links)}
    return render(request, "citing/my_links.html", context)


@require_POST
@requires(Role.READER)
def edit_folder(request: SignedInRequest, id: int, action: str) -> HttpResponseBase:
    folder, name = get_object_or_404(folders_of(request.user.pk), id=id), request.POST.get("name", "")
    with refusals_as_messages(request):
        if action == "add":
            id = make_folder(folder, name).id
        elif action == "rename":
            change_folder(folder, name=name)
        else:
            delete_folder(folder)
            id = folder.parent_id or id
    return redirect("folder", id)


@requires(Role.READER)
@with_notices
def edit_link(request: SignedInRequest, code: str) -> HttpResponseBase:
    link = own_link(request, code)
    initial = {name: getattr(link, name) for name in ("title", "description", "notes", "private")}
    initial["folder"] = link.folder_id
    form = LinkForm(request.user, request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with refusals_in_form(form):
            actions.change_link(link, by=request.user, **form.cleaned_data)
            messages.success(request, _("The link's details are saved."))
            return redirect("folder", link.folder_id)
    return render(request, "citing/edit.html", {"link": link, "form": form}, status=400 if form.errors else 200)


@require_POST
@requires(Role.READER)
@with_notices
def delete_link(request: SignedInRequest, code: str) -> HttpResponseBase:
    link = actions.delete_link(own_link(request, code), by=request.user)
    messages.success(request, _("The link %(code)s and its snapshot are deleted.") % {"code": link.code})
    return redirect("my-links")


@require_POST
@requires(Role.LIBRARIAN)
@with_notices
def withdraw(request: SignedInRequest, code: str) -> HttpResponseBase:
    link, by = link_by_code(code), request.user.get_username()
    with refusals_as_messages(request):
        if "undo" in request.POST:
            actions.reinstate(link, by=by)
        else:
            actions.withdraw(link, request.POST.get("reason", ""), legal="legal" in request.POST, by=by)
    return redirect("permalink", link.code)


def _row(link: Link, tree: dict[int, FolderNode]) -> list[Any]:
    captured = f"{link.captured_at:%Y-%m-%dT%H:%M:%SZ}" if link.captured_at else ""
    node, message = tree.get(link.folder_id or 0), link.reason or " ".join(link.warning_messages)
    placed = ["yes" if link.private else "no", captured, node.full_name if node else ""]
    return [link.code, link.address, link.url, link.name, link.state, *placed, link.notes, link.sha256, message]
