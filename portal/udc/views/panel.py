"""The panel of UDC classes beside a record under review."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classify.models import Decision
from classify.udc.notation import MAX_LENGTH, digits_of
from classify.udc.scheme import current_scheme
from ingest.access import Policy, Role
from ingest.archive.models import Resource
from ingest.describe.records.described_resources import listed_resources
from ingest.exceptions import Refusal
from portal.common.permissions import PortalRequest, SignedInRequest, requires

if TYPE_CHECKING:
    from classify.udc.decisions import ClassificationCase
    from classify.udc.suggestions import Suggestion

STEPS = ("accept", "reject", "assign", "withdraw")
HISTORY_SHOWN = 20


def resource_for(request: PortalRequest, resource_id: str) -> Resource:
    return get_object_or_404(listed_resources(request.policy), id=resource_id)


def panel_of(resource: Resource, policy: Policy) -> dict[str, Any]:
    from classify.udc.decisions import case_of

    case = case_of(resource, policy)
    history = resource.decisions.order_by("-id")[:HISTORY_SHOWN]
    return {"case": case, "history": history, "max_length": MAX_LENGTH} | suggestions_context(case.suggestions, policy)


def suggestions_context(suggestions: Sequence["Suggestion"], policy: Policy) -> dict[str, Any]:
    auxiliaries = suggestions[0].auxiliaries if suggestions else ()
    return {"suggestions": with_similar(suggestions, policy), "auxiliaries": auxiliaries}


def with_similar(suggestions: Sequence["Suggestion"], policy: Policy) -> list[tuple["Suggestion", list[Any]]]:
    """Pair each suggestion with the similar records that the viewer may see. Only librarians see any."""
    if policy.viewer.role < Role.LIBRARIAN:
        return [(suggestion, []) for suggestion in suggestions]
    ids = {record.resource_id for suggestion in suggestions for record in suggestion.similar} - {None}
    visible_ids = {None, *listed_resources(policy).filter(id__in=ids).values_list("id", flat=True)}
    return [
        (suggestion, [record for record in suggestion.similar if record.resource_id in visible_ids])
        for suggestion in suggestions
    ]


def apply_step(case: "ClassificationCase", step: str, notation: str, auxiliaries: Sequence[str], by: User) -> Decision:
    from classify.udc import decisions

    if step == "accept":
        return decisions.accept(case, notation, auxiliaries, by=by)
    action = {"reject": decisions.reject, "assign": decisions.assign, "withdraw": decisions.withdraw}[step]
    return action(case, notation, by=by)


@require_POST
@requires(Role.LIBRARIAN)
def decide(request: SignedInRequest, resource_id: str) -> HttpResponse:
    """Record a decision. The panel's script gets only the panel back, so that unsaved edits to the record survive."""
    from classify.udc.decisions import case_of

    resource = resource_for(request, resource_id)
    step = next((step for step in STEPS if step in request.POST), "assign")
    notation, failed = request.POST.get(step, ""), False
    try:
        case = case_of(resource, request.policy)
        notice = _notice_for(apply_step(case, step, notation, request.POST.getlist("auxiliary"), request.user))
    except Refusal as refusal:
        notice, failed = str(refusal), True
    back = request.POST.get("next", "")
    back = back if url_has_allowed_host_and_scheme(back, None) else ""
    if request.headers.get("X-Part") == "panel":
        typed = notation[:MAX_LENGTH].replace("\0", "") if failed and step == "assign" else ""
        context = {"panel": panel_of(resource, request.policy), "notice": notice, "failed": failed, "typed": typed}
        return render(request, "udc/panel_body.html", context | {"back": back}, status=400 if failed else 200)
    messages.add_message(request, messages.ERROR if failed else messages.SUCCESS, notice)
    return redirect(back if back.startswith("/") else "udc-review")


def _notice_for(decision: Decision) -> str:
    notice = f"{decision.notation}: {decision.get_verdict_display()}."
    assigned = decision.verdict in (Decision.Verdict.ADDED, Decision.Verdict.CORRECTED)
    if assigned and not current_scheme().path(digits_of(decision.notation)):
        notice += " " + _("The scheme has no class that begins so.")
    return notice
