"""An author's source lists: their pages and files, and what is done to a whole list."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from ingest.access import Role
from ingest.archive import ledger
from perma.citations.exports import EXPORTS
from perma.links.lookup import base_is_local
from perma.lists import editing, publishing
from perma.lists.checks import request_check, running_check
from perma.lists.listings import ListedSource, listed_rows, own_listing
from perma.lists.ordering import lists_of
from perma.lists.paper_copies import paper_name, paper_with_links
from perma.lists.rows import ListRow, RowState, offers_for, rows_of
from perma.models import ListPaper, SourceList
from portal.accounts.rate_limits import RateLimit, client_key
from portal.citing.list_downloads import bibliography_context, bibliography_file
from portal.citing.list_forms import ListForm, NewListForm
from portal.common.downloads import csv_download, download
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.replay.paths import replay_path

CHECKING = RateLimit("list checks", 30, timedelta(days=1))
PUBLISHING = RateLimit("list publishing", 100, timedelta(days=1))
"""Each time puts the whole list into the ledger, for good."""
COLUMNS = (
    "url",
    "link",
    "title",
    "status",
    "message",
    "pinpoint",
    "quote",
    "check",
    "checked",
    "moved_to",
    "quotation",
)


def own_list(request: SignedInRequest, id: int) -> SourceList:
    ledger.catch_up()
    return get_object_or_404(SourceList.objects.select_related("author", "check_job"), id=id, author=request.user)


def start_check(request: SignedInRequest, source_list: SourceList) -> None:
    if running_check(source_list) is None:
        CHECKING.spend(client_key(request))
        request_check(source_list)


def publish_within_limit(request: SignedInRequest, source_list: SourceList, announced: str | None = None) -> None:
    PUBLISHING.spend(client_key(request))
    publishing.publish(source_list, request.policy, announced=announced)


@requires(Role.READER)
def lists(request: SignedInRequest) -> HttpResponseBase:
    ledger.catch_up()
    form = NewListForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_in_form(form, "name"):
            return redirect("source-list", editing.make_list(request.user, form.cleaned_data["name"]).id)
    context = {"form": form, "page": page_of(request, lists_of(request.user))}
    return render(request, "citing/lists.html", context, status=400 if form.errors else 200)


@require_safe
@requires(Role.READER)
def source_list(request: SignedInRequest, id: int) -> HttpResponseBase:
    found = own_list(request, id)
    rows = rows_of(found, request.policy)
    sources, offers = listed_rows(found, rows, request.policy), offers_for(found, rows)
    paths = {pk: replay_path(capture) for pk, capture in offers.items()}
    states = Counter(row.state for row in rows)
    publication = publishing.publication_of(found)
    is_open = publication is not None and publication.is_open
    context = {
        "list": found,
        "rows": [(row, *(known.get(row.entry.id) for known in (sources, offers, paths))) for row in rows],
        "states": [(state, states[state]) for state in RowState if states[state]],
        "findings": Counter(item.check.found.get_state_display() for item in sources.values() if item.check).items(),
        "waiting": states[RowState.PENDING],
        "ended": len(rows) - states[RowState.PENDING],
        "can_retry": any(row.has_failed for row in rows),
        "has_sources": bool(sources),
        "checking": running_check(found),
        "publication": publication,
        "outdated": publication
        and is_open
        and publishing.is_outdated(publication, publishing.plan_publishing(found, rows)),
        "paper": paper_name(found),
        "exports": EXPORTS,
        "base_is_local": base_is_local(),
    }
    response = render(request, "citing/list.html", context)
    if context["waiting"] or context["checking"]:
        response["Refresh"] = "5"
    return response


@require_safe
@requires(Role.READER)
def table(request: SignedInRequest, id: int) -> HttpResponseBase:
    found = own_list(request, id)
    rows = rows_of(found, request.policy)
    sources = listed_rows(found, rows, request.policy)
    return csv_download(f"sources-{id}.csv", COLUMNS, [_cells(row, sources.get(row.entry.id)) for row in rows])


@require_safe
@requires(Role.READER)
def bibliography(request: SignedInRequest, id: int, extension: str = "") -> HttpResponseBase:
    found = own_list(request, id)
    listing = own_listing(found, rows_of(found, request.policy), request.policy)
    if extension:
        return bibliography_file(listing, found.name or f"list-{id}", extension)
    context = bibliography_context(request, listing) | {"list": found, "base_is_local": base_is_local()}
    return render(request, "citing/list_bibliography.html", context)


@require_safe
@requires(Role.READER)
def paper(request: SignedInRequest, id: int) -> HttpResponseBase:
    found = own_list(request, id)
    stored = get_object_or_404(ListPaper, source_list=found)
    return download(*paper_with_links(stored, rows_of(found, request.policy)))


@requires(Role.READER)
def edit(request: SignedInRequest, id: int) -> HttpResponseBase:
    found = own_list(request, id)
    form = ListForm(request.POST or None, found)
    if form.is_valid():
        with refusals_in_form(form):
            editing.change_list(found, **form.changes)
            messages.success(request, _("The list's details are saved."))
            return redirect("source-list", id)
    context = {"list": found, "form": form, "paper": paper_name(found), "publication": publishing.publication_of(found)}
    return render(request, "citing/list_edit.html", context, status=400 if form.errors else 200)


@requires(Role.READER)
def publish(request: SignedInRequest, id: int) -> HttpResponseBase:
    """Say what publishing would show, and publish only that."""
    found = own_list(request, id)
    if request.method == "POST":
        with refusals_as_messages(request):
            publish_within_limit(request, found, request.POST.get("announced", ""))
            messages.success(request, _("The list is published. Anybody with its link can open it."))
            return redirect("source-list", id)
        return redirect("publish-list", id)
    rows = rows_of(found, request.policy)
    plan, sources = publishing.plan_publishing(found, rows), listed_rows(found, rows, request.policy)
    context = {
        "list": found,
        "plan": plan,
        "shown": [(row, sources.get(row.entry.id)) for row in plan.shown],
        "publication": publishing.publication_of(found),
        "base_is_local": base_is_local(),
    }
    return render(request, "citing/list_publish.html", context)


@require_POST
@requires(Role.READER)
def act(request: SignedInRequest, id: int, action: str) -> HttpResponseBase:
    found = own_list(request, id)
    with refusals_as_messages(request):
        if action == "check":
            start_check(request, found)
        elif action == "retry":
            editing.retry_rows([row for row in rows_of(found, request.policy) if row.has_failed])
        elif action == "unpublish":
            publishing.unpublish(found)
            messages.success(request, _("The list is no longer published. Its code shows a notice."))
        elif action == "delete-paper":
            ListPaper.objects.filter(source_list=found).delete()
            messages.success(request, _("The paper's file is deleted."))
        else:
            publishing.delete_list(found)
            messages.success(request, _("The list is deleted. Its links are still among your links."))
            return redirect("source-lists")
    return redirect("source-list", id)


def _cells(row: ListRow, source: ListedSource | None) -> list[Any]:
    link = row.link if row.state == RowState.DONE else None
    title = source.work.title if source else link.name if link else ""
    cells = [row.url, row.cited_link, title, row.state, row.message, row.pinpoint, row.entry.quote]
    if not (check := source and source.check):
        return [*cells, "", "", "", ""]
    checked = f"{check.found.checked_at:%Y-%m-%dT%H:%M:%SZ}"
    return [*cells, check.found.state, checked, check.found.moved_to, check.quote_state or ""]
