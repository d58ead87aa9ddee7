"""A librarian's decisions on a resource's classes. Each is recorded, published and learnt from at once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classify.learning.resource_texts import texts_of
from classify.learning.texts import ClassifierText
from classify.models import Decision, Example, Proposal
from classify.udc.current_classifier import current_classifier
from classify.udc.drafts import STEP, rejected_for
from classify.udc.examples import store
from classify.udc.methods.neighbours import LabelledText
from classify.udc.notation import digits_of, parse
from classify.udc.scheme import current_scheme
from classify.udc.suggestions import LIMIT, Suggestion, SuggestOptions, suggest
from ingest.access import Policy
from ingest.archive.audit_log import log
from ingest.archive.models import Resource
from ingest.describe.records.described_resources import listed_resources
from ingest.describe.records.models import Review
from ingest.describe.records.record_values import set_classes
from ingest.exceptions import Refusal
from ingest.metadata.statements import UDC, Element, Source, Statement, from_json
from ingest.pipeline.enrichment.sweeps import redo

MAX_CLASSES = 20
MAX_IN_BULK = 1000
BULK_UNDO_OFFERED = timedelta(days=7)
PLACES_AND_LANGUAGES = re.compile(r"(\([^()]*\)|=[\d.]+)*")
Verdict = Decision.Verdict


@dataclass(frozen=True, slots=True)
class ClassificationCase:
    """A resource with its approved classes and open suggestions, as one librarian sees it."""

    resource: Resource
    text: ClassifierText | None
    approved: list[Statement]
    suggestions: list[Suggestion]
    """The suggestions that are neither rejected nor implied by an approved class."""
    model: int | None

    def suggestion(self, notation: str) -> Suggestion:
        for suggestion in self.suggestions:
            if suggestion.notation == notation:
                return suggestion
        raise Refusal(_("%(notation)s is no longer among the suggestions.") % {"notation": notation[:40]})


def case_of(resource: Resource, policy: Policy) -> ClassificationCase:
    classifier, approved = current_classifier(), _approved(resource)
    text = texts_of([resource], policy).get(resource.id)
    rejected = rejected_for([resource.id])[resource.id]
    options = SuggestOptions(LIMIT + len(approved), resource_id=resource.id, ruled_out=rejected)
    found = suggest(classifier, text, options) if text else []
    still_open = [
        suggestion for suggestion in found if not any(_within(given.value, suggestion.notation) for given in approved)
    ]
    return ClassificationCase(resource, text, approved, still_open[:LIMIT], classifier.version)


@transaction.atomic
def accept(case: ClassificationCase, notation: str, auxiliaries: Iterable[str] = (), *, by: User) -> Decision:
    suggestion, wanted = case.suggestion(notation), set(auxiliaries)
    full = notation + "".join(auxiliary for auxiliary in suggestion.auxiliaries if auxiliary in wanted)
    _approve(case.resource, full, case.text)
    return _record_decision(case, Verdict.ACCEPTED, full, suggestion, by)


@transaction.atomic
def reject(case: ClassificationCase, notation: str, *, by: User) -> Decision:
    decision = _record_decision(case, Verdict.REJECTED, notation, case.suggestion(notation), by)
    redo(STEP, case.resource.documents.values_list("id", flat=True), interactive=True)
    return decision


@transaction.atomic
def assign(case: ClassificationCase, typed: str, *, by: User) -> Decision:
    """Approve a typed notation. It accepts the suggestion that it repeats, and corrects one that it narrows.

    As a resource's first decision, any other notation corrects the first suggestion.
    """
    notation = parse(typed)
    if not digits_of(notation.text):
        raise Refusal(_("A notation must begin with a main number, such as 638.1."))
    repeated = [suggestion for suggestion in case.suggestions if _repeats(notation.text, suggestion.notation)]
    narrowed = [suggestion for suggestion in case.suggestions if _within(notation.text, suggestion.notation)]
    judged = next(iter(repeated or narrowed or ([] if case.resource.decisions.exists() else case.suggestions)), None)
    verdict = Verdict.ACCEPTED if repeated else Verdict.CORRECTED if judged else Verdict.ADDED
    _approve(case.resource, notation.text, case.text)
    return _record_decision(case, verdict, notation.text, judged, by)


@transaction.atomic
def withdraw(case: ClassificationCase, notation: str, *, by: User) -> Decision:
    """Take back an approved class."""
    approved = _approved_for_update(case.resource)
    if notation not in [statement.value for statement in approved]:
        raise Refusal(_("%(notation)s is not among the approved classes.") % {"notation": notation[:40]})
    _publish(case.resource, [statement for statement in approved if statement.value != notation], case.text)
    return _record_decision(case, Verdict.WITHDRAWN, notation, None, by)


def accept_proposals(proposals: Sequence[Proposal], policy: Policy, *, by: User) -> int:
    """Accept the proposals that nobody has decided on meanwhile, and return how many were accepted."""
    texts, accepted = texts_of([proposal.resource for proposal in proposals], policy), 0
    now = timezone.now()
    for proposal in proposals:
        with transaction.atomic():
            if proposal.notation and not _approved_for_update(proposal.resource) and not _is_rejected(proposal):
                _approve(proposal.resource, proposal.notation, texts.get(proposal.resource_id))
                Decision.objects.create(
                    resource=proposal.resource,
                    verdict=Verdict.ACCEPTED,
                    notation=proposal.notation,
                    edition=current_scheme().edition,
                    suggested=proposal.notation,
                    score=proposal.score,
                    model=proposal.model,
                    in_bulk=True,
                    by=by.get_username(),
                    at=now,
                )
                accepted += 1
    return accepted


def last_in_bulk(by: User) -> QuerySet[Decision]:
    """Return what can still be undone of a librarian's last bulk acceptance, if that was recent."""
    own = Decision.objects.filter(in_bulk=True, by=by.get_username(), at__gt=timezone.now() - BULK_UNDO_OFFERED)
    last = own.order_by("-at").first()
    return _not_followed(step_of(last)) if last else own.none()


def step_of(decision: Decision) -> QuerySet[Decision]:
    """Return the decisions that were made as one step with this one."""
    if decision.in_bulk:
        return Decision.objects.filter(in_bulk=True, by=decision.by, at=decision.at)
    return Decision.objects.filter(id=decision.id)


def undo(step: QuerySet[Decision], policy: Policy, *, by: User) -> int:
    """Take back a librarian's own decisions, and return how many. A record that was decided on since is left alone."""
    listed = listed_resources(policy).filter(id=OuterRef("resource_id"))
    own = list(step.filter(Exists(listed), by=by.get_username()).select_related("resource"))
    texts = texts_of([decision.resource for decision in own], policy)
    undone = [decision.notation for decision in own if _take_back(decision, texts.get(decision.resource_id))]
    if undone:
        log("classing undone", by=by.get_username(), count=len(undone), notations=" ".join(sorted(set(undone))))
    return len(undone)


@transaction.atomic
def _take_back(decision: Decision, text: ClassifierText | None) -> bool:
    resource, approved = decision.resource, _approved_for_update(decision.resource)
    if not _not_followed(Decision.objects.filter(id=decision.id)).exists():
        return False
    Decision.objects.filter(id=decision.id).delete()
    if decision.verdict == Verdict.REJECTED:
        redo(STEP, resource.documents.values_list("id", flat=True), interactive=True)
    elif decision.verdict == Verdict.WITHDRAWN:
        approval = resource.decisions.filter(notation=decision.notation).order_by("id").last()
        _approve(resource, decision.notation, text, approval.edition if approval else "")
    else:
        _publish(resource, [statement for statement in approved if statement.value != decision.notation], text)
    Proposal.objects.filter(resource=resource).delete()
    return True


def _not_followed(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    return decisions.exclude(Exists(Decision.objects.filter(resource=OuterRef("resource"), id__gt=OuterRef("id"))))


def _repeats(notation: str, suggested: str) -> bool:
    return notation.startswith(suggested) and bool(PLACES_AND_LANGUAGES.fullmatch(notation, len(suggested)))


def _is_rejected(proposal: Proposal) -> bool:
    rejected = rejected_for([proposal.resource_id])[proposal.resource_id]
    return any(_within(proposal.notation, notation) for notation in rejected)


def _within(notation: str, wider: str) -> bool:
    return digits_of(notation).startswith(digits_of(wider))


def _approved(resource: Resource) -> list[Statement]:
    return from_json(Review.objects.filter(resource=resource).values_list("classes", flat=True).first() or [])


def _approved_for_update(resource: Resource) -> list[Statement]:
    """Lock the resource until the transaction ends, and return its approved classes."""
    Resource.objects.select_for_update().get(id=resource.id)
    return _approved(resource)


def _approve(resource: Resource, notation: str, text: ClassifierText | None, edition: str = "") -> None:
    approved, scheme = _approved_for_update(resource), current_scheme()
    if notation in [statement.value for statement in approved]:
        raise Refusal(_("%(notation)s is already approved.") % {"notation": notation})
    if len(approved) >= MAX_CLASSES:
        raise Refusal(_("A record has at most %(limit)d classes.") % {"limit": MAX_CLASSES})
    edition = edition or scheme.edition
    uri = scheme.entries[notation].uri if notation in scheme.entries and edition == scheme.edition else ""
    added = Statement(Element.SUBJECT, notation, Source.LIBRARIAN, UDC, uri, edition)
    _publish(resource, [*approved, added], text)


def _publish(resource: Resource, approved: Sequence[Statement], text: ClassifierText | None) -> None:
    set_classes(resource, approved or None)
    if approved and text and not text.too_short:
        store([LabelledText(resource.id, text.pack(), [statement.value for statement in approved], resource.id)])
    else:
        Example.objects.filter(resource=resource).delete()


def _record_decision(
    case: ClassificationCase, verdict: Decision.Verdict, notation: str, judged: Suggestion | None, by: User
) -> Decision:
    Proposal.objects.filter(resource=case.resource).delete()
    return Decision.objects.create(
        resource=case.resource,
        verdict=verdict,
        notation=notation,
        edition=current_scheme().edition,
        suggested=judged.notation if judged else "",
        score=judged.score if judged else None,
        model=case.model,
        by=by.get_username(),
    )
