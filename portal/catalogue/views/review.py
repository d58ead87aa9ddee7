"""The page for reviewing one record beside its archived page."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from ingest.access import Role
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.extraction.results import Extraction, Violation
from ingest.describe.records.described_resources import DescribedResource
from ingest.describe.records.models import Revision
from ingest.describe.records.record_fields import field_label
from ingest.describe.records.review import Action, BadAddresses, EditConflict, decide, last_step
from ingest.describe.records.review_queue import MAX_ADDED
from ingest.describe.records.sites import documents_of
from ingest.exceptions import Refusal
from ingest.text.content import Content
from portal.catalogue.review_form import ReviewForm
from portal.catalogue.views.queue import own_last_step, queue_filter_of, url_with_filter
from portal.catalogue.views.records import described_or_404
from portal.common.permissions import SignedInRequest, requires
from portal.replay.frames import ReplayFrame, frame_of
from portal.replay.replay_request import ReplayRequest

STEPS_SHOWN = 50
TEXT_SHOWN = 10_000
ACTIONS = (Action.EDIT, Action.APPROVE, Action.SKIP)


@requires(Role.LIBRARIAN)
@require_http_methods(["GET", "HEAD", "POST"])
def review(request: SignedInRequest, resource_id: str) -> HttpResponse:
    described = described_or_404(request, resource_id)
    queue_filter = queue_filter_of(request)
    waiting = list(queue_filter.reviews(request.policy).values_list("pk", flat=True)[:MAX_ADDED])
    place = waiting.index(resource_id) if resource_id in waiting else -1
    following = [*waiting[place + 1 :], *waiting[: max(0, place)]]
    context: dict[str, Any] = {"review_form": ReviewForm.from_record(described)}
    status = 200
    if request.method == "POST":
        form = ReviewForm.from_post(request.POST, described)
        try:
            action = _decide(request, described, form)
        except Refusal as refusal:
            # The form now shows and carries the current values, so sending it again is a knowing choice.
            described = described_or_404(request, resource_id)
            status = 409 if isinstance(refusal, EditConflict) else 400
            context = {
                "review_form": form.merged_with(described),
                "problem": refusal,
                "is_conflict": isinstance(refusal, EditConflict),
                "bad_addresses": isinstance(refusal, BadAddresses),
            }
        else:
            then = [resource_id] if action is Action.EDIT else following[:1]
            return redirect(url_with_filter(request, "review-record" if then else "review", *then))
    steps = list(described.review.history.order_by("-number")[:STEPS_SHOWN]) if described.review else []
    context |= {
        "form": context["review_form"].record,
        "filter_problem": queue_filter.problem(request.policy),
        "described": described,
        "resource": described.resource,
        "frame": _frame(request, described),
        "text": _text(request, described),
        "violations": _violations(described),
        "place": place + 1,
        "waiting": len(waiting),
        "previous": following[-1] if place > 0 else "",
        "next": following[0] if following else "",
        "history": _with_diffs(steps),
        "undoable": last_step(described.review) if described.review else None,
        "last_step": own_last_step(request),
    }
    return render(request, "catalogue/review.html", context, status=status)


def _decide(request: SignedInRequest, described: DescribedResource, form: ReviewForm) -> Action:
    if (name := request.POST.get("action", "")) not in ACTIONS:
        raise Refusal(_("The form is incomplete. Open the record again."))
    # A record that somebody has approved meanwhile cannot be skipped.
    action = Action.EDIT if name == Action.SKIP and described.approved else Action(name)
    batch = decide(described.resource.id, action, form.edit(), by=request.user.username, policy=request.policy)
    notices = {
        Action.EDIT: _("“%(title)s” is saved."),
        Action.APPROVE: _("“%(title)s” is approved."),
        Action.SKIP: _("“%(title)s” is skipped."),
    }
    notice = notices[action] if Revision.objects.filter(batch=batch).exists() else _("Nothing changed in “%(title)s”.")
    messages.success(request, notice % {"title": described_or_404(request, described.resource.id).title[:100]})
    return action


def _violations(described: DescribedResource) -> list[Violation]:
    violating = StoredExtraction.objects.filter(document=described.document, breaches__gt=0)
    extractions = violating.values_list("extraction", flat=True)
    return [violation for stored in extractions if stored for violation in Extraction.from_stored(stored).breaches]


def _text(request: SignedInRequest, described: DescribedResource) -> str:
    """Return the page's main text, since a page archived without its styles is hard to read in its frame."""
    readable = request.policy.documents(readable=True).filter(id=described.document.id if described.document else "")
    packed = readable.values_list("content", flat=True).first()
    return Content.unpack(packed).main.text[:TEXT_SHOWN] if packed else ""


def _frame(request: SignedInRequest, described: DescribedResource) -> ReplayFrame | None:
    captures = request.policy.captures(readable=True).order_by("-time")
    if described.is_site:
        site = described.resource.site
        documents = documents_of(site, request.policy, readable=True)
        front = documents.filter(resource_id=site.home_id).first() or documents.order_by("key").first()
        capture = captures.filter(document=front).first() if front else None
    else:
        capture = captures.filter(document=described.document).first()
    try:
        return frame_of(ReplayRequest(request), capture) if capture else None
    except Refusal:
        return None


def _with_diffs(steps: Sequence[Revision]) -> list[tuple[Revision, list[dict[str, Any]]]]:
    """Pair each step with the values that it removed and added."""

    def diff(change: dict[str, Any]) -> dict[str, Any]:
        before, after = change["before"], change["after"]
        removed = [value for value in before if value and value not in after]
        added = [value for value in after if value and value not in before]
        return {"label": field_label(change["element"]), "removed": removed, "added": added}

    return [(step, [diff(change) for change in step.changes]) for step in steps]
