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
from ingest.archive.models import TITLE_START, Collection
from ingest.describe.records.sites import sites_containing
from ingest.summaries.visible_counts import PageCount, VisibleCounts
from ingest.warc.urls import readable_host
from perma.links.actions import set_published
from portal.common import charts
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest, SignedInRequest, requires
from portal.reading.forms import CollectionForm
from portal.reading.page_counts import archive_counts, collections_by_size, site_list, site_named
from portal.reading.search_paths import search_path
from portal.reading.views.search import hits_page
from search.query.builder import term

COLLECTIONS_ON_HOME_PAGE = 6


def home(request: PortalRequest) -> HttpResponse:
    counts = VisibleCounts(request.policy)
    context = _overview(counts, "") | {"collections": collections_by_size(counts)[:COLLECTIONS_ON_HOME_PAGE]}
    return render(request, "reading/home.html", context)


def collections(request: PortalRequest) -> HttpResponse:
    counts = VisibleCounts(request.policy)
    context = {"page": page_of(request, collections_by_size(counts), 48), "recounting": not counts.is_complete}
    return render(request, "reading/collections.html", context)


def collection(request: PortalRequest, name: str) -> HttpResponse:
    found = get_object_or_404(request.policy.collections(), name=name)
    context: dict[str, Any] = {"collection": found, "opens": 0 if found.published else opened_by_release(found)}
    context["embargo_ends"] = request.policy.embargoes.get(found.id)
    scope = term("collection", found.name)
    if found.outside:
        items = request.policy.documents().filter(outside_collection=found).defer("content", "draft")
        counts = VisibleCounts(request.policy)
        count = counts.by_collection().get(found.id, PageCount()).pages if counts.is_complete else None
        page = page_of(request, items.order_by(TITLE_START, "id"), count=count)
        return render(request, "reading/collection.html", context | {"page": page, "scope": scope})
    context |= _overview(VisibleCounts(request.policy), scope, collection=found) | _listing(request, scope)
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
    by_name, counts = request.GET.get("sort") == "name", VisibleCounts(request.policy)
    rows = site_list(counts, containing=wanted, collection=within, by_name=by_name)
    context = {"page": page_of(request, rows), "wanted": wanted, "collection": within, "by_name": by_name}
    return render(request, "reading/sites.html", context | {"recounting": not counts.is_complete})


def site(request: PortalRequest, host: str) -> HttpResponse:
    if not (name := site_named(host)):
        raise Http404
    scope = term("host", name)
    context = _overview(VisibleCounts(request.policy), scope, site=name)
    is_counted = context["counts"].amount.pages > 0
    if not (is_counted or context["recounting"]):
        raise Http404
    context |= _listing(request, scope)
    if not (is_counted or context["results"].hits):
        raise Http404
    described = next(iter(sites_containing(f"http://{name}/")), None)
    return render(request, "reading/site.html", context | {"site": name, "described": described})


def _listing(request: PortalRequest, scope: str) -> dict[str, Any]:
    found, page = hits_page(request, scope, "newest")
    return {"scope": scope, "results": found, "page": page}


def _overview(
    visible: VisibleCounts, scope: str, *, collection: Collection | None = None, site: str = ""
) -> dict[str, Any]:
    counts = archive_counts(visible, collection=collection, site=site)
    years = [
        charts.Point(str(year), pages, search_path(f"{scope} from:{year:04} to:{year:04}".strip()) if pages else "")
        for year, pages in counts.years
    ]
    leading = [
        charts.Point(readable_host(row.site), row.pages, reverse("site", args=[row.site]))
        for row in counts.leading_sites
    ]
    return {
        "counts": counts,
        "recounting": not visible.is_complete,
        "years": charts.columns(_("Pages by year of capture"), years) if len(years) > 1 else "",
        "leading_sites": charts.bars(_("The largest sites, in pages"), leading) if len(leading) > 1 else "",
    }
