"""What a librarian does to a record. Every step is kept, with who and when, and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.describe.records.described_resources import DescribedResource, described_resources, listed_resources
from ingest.describe.records.models import Review, Revision
from ingest.describe.records.record_fields import (
    ADDRESSES,
    NUMBER,
    Fields,
    digest,
    elements_of,
    field_label,
    fields_of,
    record_digest,
    texts_of,
)
from ingest.describe.records.record_values import mark_decided
from ingest.describe.records.review_queue import new_review
from ingest.describe.records.sites import set_addresses
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element, Statement, to_json

Action = Revision.Action
MAX_AT_ONCE = 500
STATE_AFTER = {Action.APPROVE: Review.State.APPROVED, Action.SKIP: Review.State.SKIPPED}
STATE = "state"


class EditConflict(Refusal):
    """The step would replace or approve values that the librarian has not seen."""


class BadAddresses(Refusal):
    """A site cannot have these addresses."""


@dataclass(frozen=True, slots=True)
class RecordEdit:
    """What a librarian changed, and what they saw. A field that is not given stays as it is."""

    revision: int
    """The revision that the librarian saw."""
    elements: Mapping[Element, Sequence[Statement]] = field(default_factory=dict)
    """All the values of each element given. UDC is not among them."""
    number: str | None = None
    addresses: Sequence[str] | None = None
    seen: Mapping[str, str] = field(default_factory=dict)
    """Each field's `digest` as the librarian saw it. Drafts change without a new revision."""
    record_digest: str = ""
    """The whole record's digest as it was seen, for a program that approves it."""

    @property
    def fields(self) -> Fields:
        fields = {key.value: texts_of(values) for key, values in self.elements.items()}
        if self.number is not None:
            fields[NUMBER] = [self.number]
        if self.addresses is not None:
            fields[ADDRESSES] = list(self.addresses)
        return fields


@dataclass(frozen=True, slots=True)
class UndoResult:
    undone: list[str]
    """The ids of the records that were reverted."""
    refusals: list[str]
    """Why each of the others was not."""


@transaction.atomic
def decide(resource_id: str, action: Action, edit: RecordEdit, *, by: str, policy: Policy) -> UUID:
    """Edit, approve or skip one record, merging with changes to other fields. Return the batch id that `undo` takes."""
    locked = _locked([resource_id], policy)
    if not locked:
        raise Refusal(_("There is no such record."))
    [(described, review)], batch = locked, uuid4()
    _check_seen(described, review, action, edit)
    _apply_edit(described, review, edit, Revision(action=action, by=by, batch=batch), policy)
    mark_decided([resource_id])
    return batch


@transaction.atomic
def approve_all(seen: Mapping[str, str], *, by: str, policy: Policy) -> tuple[UUID, list[str]]:
    """Approve the records that still have their `seen` digest. Return the batch and their ids."""
    if len(seen) > MAX_AT_ONCE:
        raise Refusal(_("At most %(limit)d records can be approved at once.") % {"limit": MAX_AT_ONCE})
    batch, approved = uuid4(), []
    for described, review in _locked(list(seen), policy):
        if not described.approved and record_digest(described) == seen[review.pk]:
            step = Revision(action=Action.APPROVE, by=by, batch=batch)
            _apply_edit(described, review, RecordEdit(review.revision), step, policy)
            approved.append(review.pk)
    mark_decided(approved)
    return batch, approved


@transaction.atomic
def undo(batch: UUID, *, by: str, policy: Policy, only: str | None = None) -> UndoResult:
    """Revert the batch's steps, or that of `only` one record, except where a later step builds on one."""
    steps = standing_steps().filter(batch=batch)
    steps = steps.filter(review=only) if only else steps
    locked = _locked(list(steps.values_list("review_id", flat=True)), policy)
    standing = {step.review_id: step for step in steps}  # Read again, now that no one else can undo them.
    result, undo_batch = UndoResult([], []), uuid4()
    for described, review in locked:
        if not (step := standing.get(review.pk)):
            continue
        try:
            _revert(described, review, step, Revision(action=Action.UNDO, by=by, batch=undo_batch), policy)
            result.undone.append(review.pk)
        except Refusal as refusal:
            Revision.objects.filter(id=step.id, by=by).update(passed_over=True)
            message = _("The step on “%(title)s” cannot be undone. %(reason)s")
            result.refusals.append(message % {"title": described.title[:100], "reason": refusal})
    if not result.undone and not result.refusals:
        result.refusals.append(_("That step is already undone."))
    mark_decided(result.undone)
    return result


def standing_steps() -> QuerySet[Revision]:
    """Return the steps that are not undone, the newest first."""
    return Revision.objects.filter(undone=False).exclude(action=Action.UNDO).order_by("-id")


def last_step(review: Review) -> Revision | None:
    return standing_steps().filter(review=review).first()


def _locked(resource_ids: Sequence[str], policy: Policy) -> list[tuple[DescribedResource, Review]]:
    missing = [new_review(described) for described in described_resources(resource_ids, policy) if not described.review]
    Review.objects.bulk_create(missing, ignore_conflicts=True)
    reviews = {row.pk: row for row in Review.objects.select_for_update().filter(pk__in=resource_ids).order_by("pk")}
    return [(described, reviews[described.resource.id]) for described in described_resources(resource_ids, policy)]


def _check_seen(described: DescribedResource, review: Review, action: Action, edit: RecordEdit) -> None:
    """Refuse to replace a field that has changed since the librarian saw it, or to approve one."""
    current, given, seen = fields_of(described), edit.fields, dict[str, str]()
    for step in review.history.filter(number__gt=edit.revision).order_by("-number"):
        seen |= {change["element"]: digest(change["before"]) for change in step.changes}
    seen |= edit.seen
    unseen = [
        name
        for name, texts in current.items()
        if seen.get(name, digest(texts)) != digest(texts)
        and (digest(given[name]) != digest(texts) if name in given else action is Action.APPROVE)
    ]
    if unseen:
        values = "; ".join(f"{field_label(name)}: {', '.join(current[name])[:200] or '–'}" for name in unseen)
        raise EditConflict(_("The record has changed since you read it. It now has %(values)s") % {"values": values})
    if action is Action.APPROVE and edit.record_digest not in ("", record_digest(described)):
        raise EditConflict(_("The record has changed since you read it. Read it again before you approve it."))


def _apply_edit(described: DescribedResource, review: Review, edit: RecordEdit, step: Revision, policy: Policy) -> None:
    current = fields_of(described)
    changed = {name: texts for name, texts in edit.fields.items() if name in current and texts != current[name]}
    if ADDRESSES in changed:
        _move_site(described, changed[ADDRESSES], policy)
    fixed = {key: values for key, values in edit.elements.items() if key.value in changed}
    if step.action == Action.APPROVE:
        # Approving fixes every element as it stands, so that no later capture changes the record.
        fixed = {**elements_of(described.statements), **fixed}
    after = {
        STATE: review.state if described.approved else STATE_AFTER.get(Action(step.action), review.state),
        "elements": review.elements | {key.value: to_json(values) for key, values in fixed.items()},
        NUMBER: review.number if edit.number is None else edit.number,
    }
    step.changes = [{"element": name, "before": current[name], "after": texts} for name, texts in changed.items()]
    if changed or after != _review_state(review):
        _save_step(review, after, step)


@transaction.atomic
def _move_site(described: DescribedResource, addresses: Sequence[str], policy: Policy) -> None:
    try:
        set_addresses(described.resource.site, addresses)
    except Refusal as refusal:
        raise BadAddresses(str(refusal)) from None
    # A site without pages is listed nowhere, so nobody could open its record to correct it.
    if not listed_resources(policy).filter(id=described.resource.id).exists():
        raise BadAddresses(_("The archive has no page under any of these addresses."))


def _revert(described: DescribedResource, review: Review, step: Revision, undoing: Revision, policy: Policy) -> None:
    """Put back what one step changed, and leave what others have changed since."""
    touched = _touched_by(step)
    for later in standing_steps().filter(review=review, number__gt=step.number):
        if touched & _touched_by(later):
            message = (
                _("%(name)s has since approved the record.")
                if later.action == Action.APPROVE
                else _("%(name)s has since changed the same part of the record.")
            )
            raise Refusal(message % {"name": later.by})
    undoing.changes = [change | {"before": change["after"], "after": change["before"]} for change in step.changes]
    for change in undoing.changes:
        if change["element"] == ADDRESSES:
            _move_site(described, change["after"], policy)
    elements = {name: values for name, values in review.elements.items() if name not in touched}
    elements |= {name: values for name, values in step.before["elements"].items() if name in touched}
    after = {
        STATE: step.before[STATE] if review.state == STATE_AFTER.get(Action(step.action)) else review.state,
        "elements": elements,
        NUMBER: step.before[NUMBER] if NUMBER in touched else review.number,
    }
    _save_step(review, after, undoing)
    Revision.objects.filter(id=step.id).update(undone=True)


def _touched_by(step: Revision) -> set[str]:
    if step.action == Action.APPROVE:
        return {STATE, NUMBER, ADDRESSES, *Element.values}
    return {change["element"] for change in step.changes} | ({STATE} if step.action == Action.SKIP else set())


def _review_state(review: Review) -> dict[str, Any]:
    return {STATE: review.state, "elements": review.elements, NUMBER: review.number}


def _save_step(review: Review, after: Mapping[str, Any], step: Revision) -> None:
    step.review, step.number, step.before = review, review.revision + 1, _review_state(review)
    step.save()
    Review.objects.filter(pk=review.pk).update(revision=step.number, **after)
