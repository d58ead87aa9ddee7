"""The front page, and the pages of collections and sites."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.access import Role
from ingest.access.exposure import opened_by_release, still_public
from ingest.archive.collections import as_state, describe
from ingest.archive.models import Collection
from ingest.describe.records.sites import sites_containing
from ingest.text.words import fold
from ingest.warc.urls import readable_host
from perma.links.actions import set_published
from portal.common import charts
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest, SignedInRequest, requires
from portal.reading.forms import CollectionForm
from portal.reading.page_counts import ArchiveCounts, archive_counts, collection_counts, site_counts, site_named
from portal.reading.search_paths import search_path
from portal.reading.views.search import hits_page
from search.query.builder import term

COLLECTIONS_ON_HOME_PAGE = 6


def home(request: PortalRequest) -> HttpResponse:
    collections = collection_counts(request.policy)
    context = _overview(archive_counts(request.policy), "") | {"collections": collections[:COLLECTIONS_ON_HOME_PAGE]}
    return render(request, "reading/home.html", context)


def collections(request: PortalRequest) -> HttpResponse:
    page = page_of(request, collection_counts(request.policy), 48)
    return render(request, "reading/collections.html", {"page": page})


def collection(request: PortalRequest, name: str) -> HttpResponse:
    found = get_object_or_404(request.policy.collections(), name=name)
    context: dict[str, Any] = {"collection": found, "opens": 0 if found.published else opened_by_release(found)}
    context["embargo_ends"] = request.policy.embargoes.get(found.id)
    if found.outside:
        items = request.policy.documents().filter(outside_collection=found).defer("content", "draft")
        page = page_of(request, items.order_by("title", "id"))
        return render(request, "reading/collection.html", context | {"page": page})
    scope = term("collection", found.name)
    context |= _overview(archive_counts(request.policy, collection=found), scope) | _listing(request, scope)
    return render(request, "reading/collection.html", context)


@requires(Role.LIBRARIAN)
def edit_collection(request: SignedInRequest, name: str) -> HttpResponse:
    found = get_object_or_404(Collection, name=name)
    if "published" in request.POST:
        set_published(found, request.POST["published"] == "yes", by=request.user.username)
        done = _("The collection is public.") if found.published else _("Only staff see the collection now.")
        messages.success(request, done)
        if not found.published and (notice := still_public(found.captures.all()).notice):
            messages.warning(request, notice)
        return redirect("collection", found.name)
    form = CollectionForm(request.POST or None, current=as_state(found))
    if form.is_valid():
        with refusals_in_form(form, "title"):
            describe(found, by=request.user.username, **form.changes)
            messages.success(request, _("The collection is saved."))
            return redirect("collection", found.name)
    context = {"form": form, "collection": found, "opens": opened_by_release(found)}
    return render(request, "reading/edit_collection.html", context, status=400 if form.errors else 200)


def sites(request: PortalRequest) -> HttpResponse:
    wanted, name = request.GET.get("q", "").strip(), request.GET.get("collection")
    within = get_object_or_404(request.policy.collections(), name=name) if name else None
    by_name = request.GET.get("sort") == "name"
    rows = site_counts(request.policy, containing=wanted, collection=within)
    if by_name:
        rows.sort(key=lambda row: fold(readable_host(row["site"])))
    context = {"page": page_of(request, rows), "wanted": wanted, "collection": within, "by_name": by_name}
    return render(request, "reading/sites.html", context)


def site(request: PortalRequest, host: str) -> HttpResponse:
    name = site_named(host)
    counts = archive_counts(request.policy, site=name) if name else None
    if not (counts and counts.amount.pages):
        raise Http404
    scope = term("host", name)
    described = next(iter(sites_containing(f"http://{name}/")), None)
    context = _overview(counts, scope) | _listing(request, scope) | {"site": name, "described": described}
    return render(request, "reading/site.html", context)


def _listing(request: PortalRequest, scope: str) -> dict[str, Any]:
    found, page = hits_page(request, scope, "newest")
    return {"scope": scope, "results": found, "page": page}


def _overview(counts: ArchiveCounts, scope: str) -> dict[str, Any]:
    years = [
        charts.Point(str(year), pages, search_path(f"{scope} from:{year:04} to:{year:04}".strip()) if pages else "")
        for year, pages in counts.years
    ]
    leading = [
        charts.Point(readable_host(row["site"]), row["pages"], reverse("site", args=[row["site"]]))
        for row in counts.leading_sites
    ]
    return {
        "counts": counts,
        "years": charts.columns(_("Pages by year of capture"), years) if len(years) > 1 else "",
        "leading_sites": charts.bars(_("The largest sites, in pages"), leading) if len(leading) > 1 else "",
    }
