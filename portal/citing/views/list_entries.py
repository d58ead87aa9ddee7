"""A list's entries: adding, editing, mending, moving and removing them."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.exceptions import Refusal
from perma.links.lookup import open_to
from perma.links.own_citations import correct_citation
from perma.lists import editing
from perma.lists.copies import lacks_place, lacks_quote
from perma.lists.listings import listed_rows
from perma.lists.ordering import MAX_ENTRIES
from perma.lists.rows import ListRow, offers_for, rows_of
from perma.models import ListEntry, SourceList
from portal.citing.list_forms import CORRECTED, AddToListForm, EntryForm, SourcesForm
from portal.citing.views.lists import own_list
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.permissions import SignedInRequest, requires
from portal.replay.paths import replay_path


def find_row(request: SignedInRequest, source_list: SourceList, entry_id: int) -> tuple[ListRow, int]:
    """Return an entry's row and its place, counted from 1."""
    for place, row in enumerate(rows_of(source_list, request.policy), 1):
        if row.entry.id == entry_id:
            return row, place
    raise Http404


@requires(Role.READER)
def add_sources(request: SignedInRequest, id: int) -> HttpResponseBase:
    found = own_list(request, id)
    form = SourcesForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_in_form(form, "addresses"):
            return _add(request, found, editing.entries_in(form.cleaned_data["addresses"]))
    return render(
        request, "citing/list_sources.html", {"list": found, "form": form}, status=400 if form.errors else 200
    )


@requires(Role.READER)
def add_links(request: SignedInRequest) -> HttpResponseBase:
    """Put the links that `?code=` names into a list."""
    codes = [code for code in request.GET.getlist("code")[:MAX_ENTRIES] if code.isprintable()]
    known = open_to(request.policy).in_bulk(codes)
    if not (links := [known[code] for code in dict.fromkeys(codes) if code in known]):
        messages.error(request, _("Tick the links that you want to add to a list."))
        return redirect("my-links")
    initial = {"pinpoint": request.GET.get("at", ""), "quote": request.GET.get("quote", "")}
    data = request.POST if request.method == "POST" else None
    form = AddToListForm(request.user, data, initial, one_link=len(links) == 1)
    if form.is_valid():
        with refusals_in_form(form):
            given = form.cleaned_data
            entries = [
                editing.new_entry(link.address, given.get("pinpoint", ""), given.get("quote", "")) for link in links
            ]
            target = editing.make_list(request.user, given["name"]) if given["name"] else given["source_list"]
            return _add(request, target, entries)
    return render(request, "citing/list_add.html", {"links": links, "form": form}, status=400 if form.errors else 200)


@requires(Role.READER)
def edit(request: SignedInRequest, id: int, entry: int) -> HttpResponseBase:
    found = own_list(request, id)
    row, place = find_row(request, found, entry)
    source = listed_rows(found, [row], request.policy).get(entry)
    form = EntryForm(request.POST or None, row, source.work if source else None, place)
    if form.is_valid():
        with refusals_in_form(form, "url"):
            row = editing.edit_entry(row, request.policy, **form.changed("url", "pinpoint", "quote", "place"))
            if row.link:
                correct_citation(request.user, row.link, **form.changed(*CORRECTED))
            if "quote" in form.changes or "pinpoint" in form.changes:
                _warn_of_passage(request, row)
            return _back_to(request, id, entry)
    offer = offers_for(found, [row]).get(entry)
    context = {
        "list": found,
        "row": row,
        "source": source,
        "form": form,
        "offer": offer,
        "offer_path": offer and replay_path(offer),
    }
    return render(request, "citing/list_entry.html", context, status=400 if form.errors else 200)


@require_POST
@requires(Role.READER)
def act(request: SignedInRequest, id: int, entry: int, action: str) -> HttpResponseBase:
    found = own_list(request, id)
    with refusals_as_messages(request):
        if not found.entries.filter(id=entry).exists():
            raise Refusal(_("That source is no longer in the list."))
        row, place = find_row(request, found, entry)
        if action in ("up", "down"):
            editing.move_entry(row.entry, place - 1 if action == "up" else place + 1)
        elif action == "retry":
            editing.retry_rows([row])
        elif action == "capture":
            editing.take_capture(row, request.POST.get("capture", ""))
        else:
            editing.remove_entry(row.entry)
            messages.success(request, _("%(url)s is taken out of the list.") % {"url": row.url[:200]})
            return redirect("source-list", id)
        return _back_to(request, id, entry)
    return redirect("source-list", id)


def _add(request: SignedInRequest, source_list: SourceList, entries: Sequence[ListEntry]) -> HttpResponseBase:
    added = editing.add_entries(source_list, entries, request.policy)
    if len(added) < len(entries):
        messages.info(request, _("Already in the list, and not added again: %d.") % (len(entries) - len(added)))
    elif len(added) == 1 and (added[0].quote or added[0].pinpoint):
        _warn_of_passage(request, find_row(request, source_list, added[0].id)[0])
    return redirect("source-list", source_list.id)


def _warn_of_passage(request: SignedInRequest, row: ListRow) -> None:
    if row.link and row.pinpoint and lacks_place(row.link, row.pinpoint, request.policy):
        message = _("The pinpoint is saved, but the copy has no place of that name. A quotation can mark any place.")
        messages.warning(request, message)
    if row.link and row.entry.quote and lacks_quote(row.link, row.entry.quote, request.policy):
        messages.warning(request, _("The quotation is saved, but it was not found in the copy. Check its wording."))


def _back_to(request: SignedInRequest, list_id: int, entry_id: int) -> HttpResponseBase:
    """Go to the entry in its list, or to the top if a message waits there."""
    fragment = None if len(messages.get_messages(request)) else f"entry-{entry_id}"
    return redirect(reverse("source-list", args=[list_id], fragment=fragment))
