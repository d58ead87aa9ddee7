"""The records that wait for a class, and how good the suggestions have been."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST, require_safe

from classify.models import Decision, Example, Proposal, Training
from classify.udc import quality as udc_quality
from classify.udc.scheme import current_scheme
from ingest.access import Role
from ingest.characters import storable
from ingest.describe.records.record_values import current_documents
from ingest.jobs.runner import enqueue
from portal.common import charts
from portal.common.error_responses import refusals_as_messages
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.udc.views.panel import own_decision

ORDERS = {"doubt": "score", "confidence": "-score"}
TRAININGS_SHOWN = 10


class BulkForm(forms.Form):
    least = forms.IntegerField(label=gettext_lazy("Lowest score, in per cent"), min_value=1, max_value=100, initial=80)


@require_safe
@requires(Role.LIBRARIAN)
def waiting(request: SignedInRequest) -> HttpResponse:
    from classify.udc import proposals
    from classify.udc.decisions import MAX_IN_BULK, last_in_bulk

    order = "confidence" if request.GET.get("order") == "confidence" else "doubt"
    left = proposals.refresh()
    page = page_of(request, proposals.waiting(request.policy).order_by(ORDERS[order], "resource_id"))
    documents = current_documents([proposal.resource_id for proposal in page], request.policy)
    rows = [(proposal, documents.get(proposal.resource_id)) for proposal in page]
    form, undoable = BulkForm(request.GET if "least" in request.GET else None), last_in_bulk(request.user)
    context = {"page": page, "rows": rows, "order": order, "left": left, "form": form}
    context |= {"last_in_bulk": undoable.first(), "undoable": undoable.count()}
    if form.is_valid():
        confident = proposals.waiting(request.policy).filter(score__gte=form.cleaned_data["least"] / 100)
        counted = [_key(proposal) for proposal in confident.order_by("-score")[:MAX_IN_BULK]]
        context |= {"counted": counted, "beyond": confident.count() - len(counted)}
    return render(request, "udc/waiting.html", context, status=400 if form.errors else 200)


@require_POST
@requires(Role.LIBRARIAN)
def accept_in_bulk(request: SignedInRequest) -> HttpResponse:
    """Accept the suggestions that the page counted, and no others; or undo a bulk acceptance."""
    with refusals_as_messages(request):
        (_undo_bulk if "undo" in request.POST else _accept_counted)(request)
    return redirect("udc-review")


def _key(proposal: Proposal) -> str:
    return f"{proposal.resource_id}|{proposal.notation}"


def _accept_counted(request: SignedInRequest) -> None:
    from classify.udc import proposals
    from classify.udc.decisions import MAX_IN_BULK, accept_proposals

    counted = set(storable(request.POST.get("counted", "")).split()[:MAX_IN_BULK])
    proposals.refresh()
    found = proposals.waiting(request.policy).filter(resource_id__in=[key.partition("|")[0] for key in counted])
    chosen = [proposal for proposal in found if _key(proposal) in counted]
    count = accept_proposals(chosen, request.policy, by=request.user)
    message = ngettext("%(count)d suggestion was accepted.", "%(count)d suggestions were accepted.", count)
    messages.add_message(request, messages.SUCCESS if count else messages.INFO, message % {"count": count})
    _report_passed_over(request, len(counted) - count)


def _undo_bulk(request: SignedInRequest) -> None:
    from classify.udc.decisions import step_of, undo

    step = step_of(own_decision(request, request.POST["undo"]))
    count = undo(step, request.policy, by=request.user)
    message = ngettext("%(count)d acceptance was undone.", "%(count)d acceptances were undone.", count)
    messages.add_message(request, messages.SUCCESS if count else messages.INFO, message % {"count": count})
    _report_passed_over(request, step.count())


def _report_passed_over(request: SignedInRequest, count: int) -> None:
    if count:
        messages.info(request, _("Records left alone, because they have changed since: %(count)d.") % {"count": count})


@require_safe
@requires(Role.LIBRARIAN)
def quality(request: SignedInRequest) -> HttpResponse:
    periods = [charts.Point(period, acceptance.percent) for period, acceptance in udc_quality.over_time().items()]
    trainings = Training.objects.order_by("-id")
    context = {
        "overall": udc_quality.overall(),
        "in_bulk": Decision.objects.filter(in_bulk=True).count(),
        "examples": Example.objects.count(),
        "chart": charts.columns(_("Suggestions accepted"), periods, unit="%") if periods else "",
        "classes": udc_quality.by_class().items(),
        "trainings": trainings[:TRAININGS_SHOWN],
        "in_use": trainings.exclude(file="").first(),
        "edition": current_scheme().edition,
    }
    return render(request, "udc/quality.html", context)


@require_POST
@requires(Role.LIBRARIAN)
def train(request: SignedInRequest) -> HttpResponse:
    return redirect("job", enqueue("udc-train", owner=request.user).id)
