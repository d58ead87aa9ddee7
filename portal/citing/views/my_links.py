"""My links: the list, its folders, and what can be done to a link."""

from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.archive import ledger
from perma.links import actions, own_citations
from perma.links.folders import FolderNode, change_folder, delete_folder, folders_of, make_folder, tree_of
from perma.links.lookup import links_of
from perma.links.other_captures import still_public
from perma.links.problems import problem_of
from perma.models import Link
from portal.citing.forms import FolderForm, LinkForm, NewFolderForm, NewOrganisationForm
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
    return links_page(request, id, as_csv=as_csv)


def links_page(request: SignedInRequest, id: int | None, *, as_csv: bool = False, **refused: Form) -> HttpResponseBase:
    """Render the list of links, with a refused form in the place of the empty one of that name."""
    ledger.catch_up()
    tree = {node.folder.id: node for node in tree_of(request.user)}
    if id is not None and id not in tree:
        raise Http404
    current = tree.get(id or 0)
    links = own_citations.my_links(
        request.user, request.policy, request.GET.get("q", ""), current.folder if current else None
    )
    if as_csv:
        return csv_download("links.csv", COLUMNS, (_row(link, tree) for link in links.iterator()))
    context = {
        "tree": list(tree.values()),
        "current": current,
        "page": page_of(request, links),
        "add_form": NewFolderForm(auto_id="add-%s"),
        "rename_form": current and FolderForm(None, current={"name": current.name}),
        "organisation_form": NewOrganisationForm(auto_id="organisation-%s"),
    }
    return render(request, "citing/my_links.html", context | refused, status=400 if refused else 200)


@require_POST
@requires(Role.READER)
def edit_folder(request: SignedInRequest, id: int, action: str) -> HttpResponseBase:
    folder = get_object_or_404(folders_of(request.user.pk), id=id)
    if action == "add":
        new = NewFolderForm(request.POST, auto_id="add-%s")
        if new.is_valid():
            with refusals_in_form(new, "name"):
                return redirect("folder", make_folder(folder, new.cleaned_data["name"]).id)
        return links_page(request, id, add_form=new)
    if action == "rename":
        form = FolderForm(request.POST or None, current={"name": folder.name})
        if form.is_valid():
            with refusals_in_form(form, "name"):
                change_folder(folder, **form.changes)
                return redirect("folder", id)
        return links_page(request, id, rename_form=form)
    with refusals_as_messages(request):
        delete_folder(folder)
        id = folder.parent_id or id
    return redirect("folder", id)


@requires(Role.READER)
@with_notices
def edit_link(request: SignedInRequest, code: str) -> HttpResponseBase:
    link = own_link(request, code)
    form = LinkForm(request.user, request.POST or None, link)
    if form.is_valid():
        with refusals_in_form(form):
            link = actions.change_link(link, by=request.user, **form.changes)
            messages.success(request, _("The link's details are saved."))
            if form.changes.get("private") and still_public(link):
                return redirect("permalink", link.code)  # Its page says where the page is still public.
            return redirect("folder", link.folder_id)
    context = {"link": link, "form": form, "why_not_deletable": actions.why_not_deletable(link, by=request.user)}
    return render(request, "citing/edit.html", context, status=400 if form.errors else 200)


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


def _row(link: Any, tree: dict[int, FolderNode]) -> list[Any]:
    captured = f"{link.captured_at:%Y-%m-%dT%H:%M:%SZ}" if link.captured_at else ""
    node, message = tree.get(link.own_folder), problem_of(link) or " ".join(link.warning_messages)
    placed = ["yes" if link.private else "no", captured, node.full_name if node else ""]
    title = link.own_title or link.name
    return [link.code, link.address, link.url, title, link.outcome, *placed, link.own_notes, link.sha256, message]
