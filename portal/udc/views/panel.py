"""The panel of UDC classes beside a record under review."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classify.models import Decision
from classify.udc.notation import MAX_LENGTH, digits_of
from classify.udc.scheme import current_scheme
from ingest.access import Policy, Role
from ingest.archive.models import Resource
from ingest.characters import storable
from ingest.describe.records.described_resources import listed_resources
from ingest.describe.records.models import Revision
from ingest.exceptions import Refusal
from portal.common.permissions import PortalRequest, SignedInRequest, requires

if TYPE_CHECKING:
    from classify.udc.decisions import ClassificationCase
    from classify.udc.suggestions import Suggestion

BUTTONS = ("accept", "reject", "withdraw", "undo")
HISTORY_SHOWN = 20
RECENT = timedelta(days=1)
TICKS = "udc-ticks"
"""The session's key for the auxiliaries that were ticked or unticked, by resource and auxiliary."""
TICKS_KEPT = 100


def resource_for(request: PortalRequest, resource_id: str) -> Resource:
    return get_object_or_404(listed_resources(request.policy), id=resource_id)


def panel_of(resource: Resource, request: PortalRequest) -> dict[str, Any]:
    from classify.udc.decisions import case_of

    case = case_of(resource, request.policy)
    history = list(resource.decisions.order_by("-id")[:HISTORY_SHOWN])
    undoable = next((last for last in history[:1] if last.by == request.user.get_username() and not last.in_bulk), None)
    context, ticks = suggestions_context(case.suggestions, request.policy), request.session.get(TICKS, {})
    # A place is ticked at first, and a language is not.
    ticked = [name for name in context["auxiliaries"] if ticks.get(f"{resource.id} {name}", name.startswith("("))]
    return context | {"case": case, "history": history, "undoable": undoable, "ticked": ticked, "limit": MAX_LENGTH}


def last_step_if_decision(username: str) -> Decision | None:
    """Return a librarian's last decision on a class, unless they have taken a step on a record since."""
    decisions = Decision.objects.filter(by=username, at__gt=timezone.now() - RECENT)
    last = decisions.order_by("-at").first()
    revised = last and Revision.objects.filter(by=username).order_by("-id").values_list("at", flat=True).first()
    return None if last and revised and revised > last.at else last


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
    step = next((step for step in BUTTONS if step in request.POST), "assign")
    given, typed, failed = request.POST.get(step, ""), storable(request.POST.get("assign", "")[:MAX_LENGTH]), False
    _remember_ticks(request, resource)
    try:
        if step == "undo":
            notice = _undo(request, resource, given)
        else:
            case = case_of(resource, request.policy)
            notice = _notice_for(apply_step(case, step, given, request.POST.getlist("auxiliary"), request.user))
            typed = "" if step == "assign" else typed
    except Refusal as refusal:
        notice, failed = storable(str(refusal)), True
    back = request.POST.get("next", "")
    back = back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else ""
    is_part = request.headers.get("X-Part") == "panel"
    if is_part or failed:
        context = {"panel": panel_of(resource, request), "notice": notice, "failed": failed, "typed": typed}
        template = "udc/panel_body.html" if is_part else "udc/panel_page.html"
        return render(request, template, context | {"back": back}, status=400 if failed else 200)
    messages.success(request, notice)
    return redirect(back or "udc-review")


def own_decision(request: SignedInRequest, decision_id: str) -> Decision:
    """Return the viewer's decision that an undo button names."""
    own = Decision.objects.filter(by=request.user.get_username())
    if re.fullmatch(r"[0-9]{1,18}", decision_id) and (decision := own.filter(id=decision_id).first()):
        return decision
    raise Refusal(_("That step is already undone."))


def _undo(request: SignedInRequest, resource: Resource, decision_id: str) -> str:
    from classify.udc.decisions import undo

    decision = own_decision(request, decision_id)
    if not undo(resource.decisions.filter(id=decision.id), request.policy, by=request.user):
        raise Refusal(_("That step cannot be undone, because another decision on this record followed it."))
    return _("Undone: %(step)s") % {"step": f"{decision.notation}: {decision.get_verdict_display()}."}


def _remember_ticks(request: SignedInRequest, resource: Resource) -> None:
    if offered := request.POST.getlist("offered")[:TICKS_KEPT]:
        ticked = request.POST.getlist("auxiliary")
        ticks = {f"{resource.id} {name[:MAX_LENGTH]}": name in ticked for name in offered}
        older = [pair for pair in request.session.get(TICKS, {}).items() if pair[0] not in ticks]
        request.session[TICKS] = dict([*older, *ticks.items()][-TICKS_KEPT:])


def _notice_for(decision: Decision) -> str:
    notice = f"{decision.notation}: {decision.get_verdict_display()}."
    assigned = decision.verdict in (Decision.Verdict.ADDED, Decision.Verdict.CORRECTED)
    if assigned and not current_scheme().path(digits_of(decision.notation)):
        notice += " " + _("The scheme has no class that begins so.")
    return notice
