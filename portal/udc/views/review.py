"""The records that wait for a class, and how good the suggestions have been."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST, require_safe

from classify.models import Decision, Example, Training
from classify.udc import quality as udc_quality
from classify.udc.scheme import current_scheme
from ingest.access import Role
from ingest.describe.records.record_values import current_documents
from ingest.jobs.runner import enqueue
from portal.common import charts
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires

ORDERS = {"doubt": "score", "confidence": "-score"}
TRAININGS_SHOWN = 10


class BulkForm(forms.Form):
    least = forms.IntegerField(label=gettext_lazy("Lowest score, in per cent"), min_value=1, max_value=100, initial=80)


@require_safe
@requires(Role.LIBRARIAN)
def waiting(request: SignedInRequest) -> HttpResponse:
    from classify.udc import proposals

    order = "confidence" if request.GET.get("order") == "confidence" else "doubt"
    left = proposals.refresh()
    page = page_of(request, proposals.waiting(request.policy).order_by(ORDERS[order], "resource_id"))
    documents = current_documents([proposal.resource_id for proposal in page], request.policy)
    rows = [(proposal, documents.get(proposal.resource_id)) for proposal in page]
    context = {"page": page, "rows": rows, "order": order, "left": left, "form": BulkForm()}
    return render(request, "udc/waiting.html", context)


@require_POST
@requires(Role.LIBRARIAN)
def accept_in_bulk(request: SignedInRequest) -> HttpResponse:
    from classify.udc import proposals
    from classify.udc.decisions import MAX_IN_BULK, accept_proposals

    form = BulkForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("The lowest score is a whole number from 1 to 100."))
        return redirect("udc-review")
    proposals.refresh()
    confident = proposals.waiting(request.policy).filter(score__gte=form.cleaned_data["least"] / 100).order_by("-score")
    chosen = list(confident[:MAX_IN_BULK])
    count = accept_proposals(chosen, request.policy, by=request.user)
    message = ngettext("%(count)d suggestion was accepted.", "%(count)d suggestions were accepted.", count)
    messages.success(request, message % {"count": count})
    if len(chosen) == MAX_IN_BULK:
        messages.info(request, _("That is the most at one time. Accept again for the rest."))
    return redirect("udc-review")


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
