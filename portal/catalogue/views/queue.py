"""The review queue's page, and the actions on many records at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy
from django.views.decorators.http import require_POST, require_safe

from ingest.access import Policy, Role
from ingest.archive.models import Document
from ingest.bulk import batched
from ingest.describe.records import review
from ingest.describe.records.described_resources import described_resources, listed_resources
from ingest.describe.records.models import Review
from ingest.describe.records.record_fields import field_label, record_digest
from ingest.describe.records.review_queue import MAX_ADDED, QueueFilter, add_to_queue, resource_at
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element, values_of
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from search.results.scopes import documents_in

MAX_ADDRESSES = 1000
PROBLEMS_SHOWN = 10
ORDERS = {
    "added": gettext_lazy("as added"),
    "sure": gettext_lazy("surest first"),
    "doubtful": gettext_lazy("most doubtful first"),
    "site": gettext_lazy("by site"),
}
TABS = {
    Review.State.QUEUED: pgettext_lazy("records", "Waiting"),
    Review.State.SKIPPED: pgettext_lazy("records", "Skipped"),
    Review.State.APPROVED: pgettext_lazy("records", "Approved"),
    Review.State.DRAFT: pgettext_lazy("records", "Edited outside the queue"),
}


class AddForm(forms.Form):
    addresses = forms.CharField(
        label=gettext_lazy("Addresses, one on a line"), required=False, widget=forms.Textarea(attrs={"rows": 3})
    )
    query = forms.CharField(
        label=gettext_lazy("Or everything that a search finds"),
        required=False,
        help_text=gettext_lazy("For example site:gov.si type:pdf"),
    )
    sites = forms.BooleanField(label=gettext_lazy("One record for each whole site"), required=False)


@dataclass(frozen=True, slots=True)
class LastStep:
    batch: UUID
    description: str


def queue_filter_of(request: SignedInRequest) -> QueueFilter:
    names = ("state", "collection", "site", "order")
    state, collection, site, order = (request.GET.get(name, "").strip() for name in names)
    return QueueFilter(state or Review.State.QUEUED, collection, site, order or "added")


def url_with_filter(request: SignedInRequest, route: str, *arguments: str) -> str:
    """Return a route's URL with the request's queue filter kept in its query string."""
    query = request.GET.urlencode()
    return reverse(route, args=arguments) + (f"?{query}" if query else "")


def own_last_step(request: SignedInRequest) -> LastStep | None:
    """Return the step that this librarian would undo next, in words."""
    mine = review.standing_steps().filter(by=request.user.username, passed_over=False)
    mine = mine.filter(Exists(listed_resources(request.policy).filter(id=OuterRef("review"))))
    if not (step := mine.first()):
        return None
    if (count := mine.filter(batch=step.batch).count()) > 1:
        message = ngettext("Undo my approval of %(count)d record", "Undo my approval of %(count)d records", count)
        return LastStep(step.batch, message % {"count": count})
    descriptions: dict[str, str] = {
        review.Action.EDIT: _("Undo my edit of “%(title)s” (%(fields)s)"),
        review.Action.APPROVE: _("Undo my approval of “%(title)s”"),
        review.Action.SKIP: _("Undo my skipping of “%(title)s”"),
    }
    title = next((described.title for described in described_resources([step.review_id], request.policy)), "")
    fields = ", ".join(field_label(change["element"]).lower() for change in step.changes)
    return LastStep(step.batch, descriptions[step.action] % {"title": Truncator(title).chars(40), "fields": fields})


@requires(Role.LIBRARIAN)
@require_safe
def queue(request: SignedInRequest) -> HttpResponse:
    return _queue_page(request, AddForm(initial={"query": request.GET.get("q", "")}))


def _queue_page(request: SignedInRequest, form: AddForm) -> HttpResponse:
    queue_filter = queue_filter_of(request)
    page = page_of(request, queue_filter.reviews(request.policy).values_list("pk", flat=True))
    rows = []
    for described in described_resources(list(page), request.policy):
        creators, dates = (values_of(described.statements, element) for element in (Element.CREATOR, Element.DATE))
        rows.append((described, ", ".join(creators), dates[0] if dates else "", record_digest(described)))
    problem = queue_filter.problem(request.policy)
    context = {
        "queue_filter": queue_filter,
        "filter_problem": problem,
        "state": queue_filter.state if queue_filter.state in TABS else "",
        "page": page,
        "rows": rows,
        "form": form,
        "tabs": TABS.items(),
        "orders": ORDERS.items(),
        "collections": request.policy.collections().order_by("title"),
        "last_step": own_last_step(request),
    }
    return render(request, "catalogue/queue.html", context, status=400 if form.errors or problem else 200)


def queue_all(addresses: Sequence[str], query: str, policy: Policy, *, sites: bool) -> tuple[int, list[str]]:
    """Queue these addresses and the query's results. Return the number added and a message for each failure."""
    if len(addresses) > MAX_ADDRESSES:
        raise Refusal(_("At most %(limit)d addresses can be added at once.") % {"limit": MAX_ADDRESSES})
    if not addresses and not query.strip():
        raise Refusal(_("Give an address or a search."))
    found = documents_in(query, policy, MAX_ADDED + 1) if query.strip() else []
    if len(found) > MAX_ADDED and not sites:
        raise Refusal(_("The search finds more than %(limit)d pages. Narrow it.") % {"limit": MAX_ADDED})
    documents = Document.objects.values_list("resource_id", "url")
    pages = [row for part in batched(found) for row in documents.filter(id__in=part)]
    fronts = sorted({"/".join(url.split("/", 3)[:3]) for _key, url in pages}) if sites else []
    ids, problems = [] if sites else [key for key, _url in pages], []
    if len(found) > MAX_ADDED:
        message = _("Only the sites of the first %(limit)d pages that the search finds were added. Narrow it.")
        problems.append(message % {"limit": MAX_ADDED})
    for address in (*addresses, *fronts):
        try:
            ids.append(resource_at(address, policy, whole_site=sites))
        except Refusal as refusal:
            problems.append(str(refusal))
    return add_to_queue(ids, policy), problems


@requires(Role.LIBRARIAN)
@require_POST
def add(request: SignedInRequest) -> HttpResponse:
    form = AddForm(request.POST)
    if not form.is_valid():
        return _queue_page(request, form)
    typed = form.cleaned_data
    addresses = [address for line in typed["addresses"].splitlines() if (address := line.strip(" \t,;\"'\ufeff"))]
    try:
        added, problems = queue_all(addresses, typed["query"], request.policy, sites=typed["sites"])
    except Refusal as refusal:
        added, problems = 0, [str(refusal)]
    if added or not problems:
        message = ngettext(
            "%(count)d record was added to the queue.", "%(count)d records were added to the queue.", added
        )
        messages.success(request, message % {"count": added})
    field = None if addresses and typed["query"] else "query" if typed["query"] else "addresses"
    for problem in _first_of(problems):
        form.add_error(field, problem)
    return _queue_page(request, form) if problems else redirect(url_with_filter(request, "review"))


def _first_of(problems: list[str]) -> list[str]:
    more = len(problems) - PROBLEMS_SHOWN
    return problems[:PROBLEMS_SHOWN] + ([_("Further problems: %(count)d.") % {"count": more}] if more > 0 else [])


@requires(Role.LIBRARIAN)
@require_POST
def approve_many(request: SignedInRequest) -> HttpResponse:
    pairs = (value.partition(":") for value in request.POST.getlist("listed" if "all" in request.POST else "record"))
    seen = {key: digest for key, _colon, digest in pairs}
    if not seen:
        messages.warning(request, _("No record was selected."))
        return redirect(url_with_filter(request, "review"))
    _batch, approved = review.approve_all(seen, by=request.user.username, policy=request.policy)
    message = ngettext("%(count)d record was approved.", "%(count)d records were approved.", len(approved))
    if approved:
        messages.success(request, message % {"count": len(approved)})
    if left := len(seen) - len(approved):
        message = _("Left alone, because they changed or were approved after this list was shown: %(count)d.")
        messages.warning(request, message % {"count": left})
    return redirect(url_with_filter(request, "review"))


@requires(Role.LIBRARIAN)
@require_POST
def undo(request: SignedInRequest) -> HttpResponse:
    try:
        batch = UUID(request.POST.get("batch", ""))
    except ValueError:
        raise Refusal(_("There is no such step.")) from None
    result = review.undo(batch, by=request.user.username, policy=request.policy, only=request.POST.get("only"))
    if count := len(result.undone):
        message = ngettext(
            "The step was undone in %(count)d record.", "The step was undone in %(count)d records.", count
        )
        messages.success(request, message % {"count": count})
    for refusal in _first_of(result.refusals):
        messages.warning(request, refusal)
    route = ("review-record", *result.undone) if count == 1 else ("review",)
    return redirect(url_with_filter(request, *route))
