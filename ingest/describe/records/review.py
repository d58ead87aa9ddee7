"""What a librarian does to a record. Every step is kept, with who and when, and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.describe.records.described_resources import DescribedResource, described_resources
from ingest.describe.records.models import Review, Revision
from ingest.describe.records.record_values import mark_decided
from ingest.describe.records.review_queue import new_review
from ingest.exceptions import Refusal
from ingest.metadata.statements import UDC, Element, Statement, to_json

Action = Revision.Action
MAX_AT_ONCE = 500
STATE_AFTER = {Action.APPROVE: Review.State.APPROVED, Action.SKIP: Review.State.SKIPPED}


class EditConflict(Refusal):
    """Somebody else has changed the record since this librarian opened it."""

    def __init__(self, steps: Sequence[Revision]) -> None:
        self.steps = steps
        super().__init__(_("%(name)s changed this record after you opened it.") % {"name": steps[-1].by})


@dataclass(frozen=True, slots=True)
class RecordEdit:
    revision: int
    """The revision that the librarian saw."""
    elements: Mapping[Element, Sequence[Statement]] = field(default_factory=dict)
    """All the values of each element given. UDC is not among them."""
    number: str | None = None


def elements_of(statements: Sequence[Statement]) -> dict[Element, list[Statement]]:
    return {key: [value for value in statements if value.element is key and value.scheme != UDC] for key in Element}


@transaction.atomic
def decide(resource_id: str, action: Action, edit: RecordEdit, *, by: str, policy: Policy) -> UUID:
    """Edit, approve or skip one record. Return the batch id that `undo` takes."""
    locked = _locked([resource_id], policy)
    if not locked:
        raise Refusal(_("There is no such record."))
    batch = uuid4()
    _apply_edit(*locked[0], action, edit, by, batch)
    mark_decided([resource_id])
    return batch


@transaction.atomic
def approve_all(seen: Mapping[str, int], *, by: str, policy: Policy) -> tuple[UUID, list[str]]:
    """Approve records as they stand, except any changed since its `seen` revision. Return the batch and their ids."""
    if len(seen) > MAX_AT_ONCE:
        raise Refusal(_("At most %(limit)d records can be approved at once.") % {"limit": MAX_AT_ONCE})
    batch, approved = uuid4(), []
    for described, review in _locked(list(seen), policy):
        if not described.approved and not _steps_since(review, seen[review.pk]):
            _apply_edit(described, review, Action.APPROVE, RecordEdit(review.revision), by, batch)
            approved.append(review.pk)
    mark_decided(approved)
    return batch, approved


@transaction.atomic
def undo(batch: UUID, *, by: str, policy: Policy, only: str | None = None) -> list[str]:
    """Revert the batch's records, or `only` one, except any changed since. Return the ids of those reverted."""
    steps = Revision.objects.filter(batch=batch).exclude(action=Action.UNDO)
    undone, undo_batch = [], uuid4()
    ids = [key for key in steps.values_list("review_id", flat=True) if only in (None, key)]
    for _described, review in _locked(ids, policy):
        last = last_step(review)
        if last and last.batch == batch:
            changes = [change | {"before": change["after"], "after": change["before"]} for change in last.changes]
            _save_step(review, last.before, Revision(action=Action.UNDO, changes=changes, by=by, batch=undo_batch))
            Revision.objects.filter(id=last.id).update(undone=True)
            undone.append(review.pk)
    if not undone:
        raise Refusal(_("That step is already undone, or the record has been changed since."))
    mark_decided(undone)
    return undone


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


def _steps_since(review: Review, seen: int) -> list[Revision]:
    if seen == review.revision:
        return []
    return list(review.history.filter(number__gt=seen).exclude(action=Action.SKIP).order_by("number"))


def _apply_edit(
    described: DescribedResource, review: Review, action: Action, edit: RecordEdit, by: str, batch: UUID
) -> None:
    if missed := _steps_since(review, edit.revision):
        raise EditConflict(missed)
    shown = elements_of(described.statements)
    changed = {key: values for key, values in edit.elements.items() if _texts(values) != _texts(shown[key])}
    # Approving fixes every element as it stands, so that no later capture changes the record.
    fixed = shown | changed if action is Action.APPROVE else changed
    after = {
        "state": review.state if described.approved else STATE_AFTER.get(action, review.state),
        "elements": review.elements | {key.value: to_json(values) for key, values in fixed.items()},
        "number": review.number if edit.number is None else edit.number,
    }
    changes = [{"element": key.value, "before": _texts(shown[key]), "after": _texts(changed[key])} for key in changed]
    if after["number"] != review.number:
        changes.append({"element": "number", "before": [review.number], "after": [after["number"]]})
    if after != _review_state(review):
        _save_step(review, after, Revision(action=action, changes=changes, by=by, batch=batch))


def _texts(values: Sequence[Statement]) -> list[str]:
    return [f"{statement.value} <{statement.uri}>" if statement.uri else statement.value for statement in values]


def _review_state(review: Review) -> dict[str, Any]:
    return {"state": review.state, "elements": review.elements, "number": review.number}


def _save_step(review: Review, after: Mapping[str, Any], step: Revision) -> None:
    step.review, step.number, step.before = review, review.revision + 1, _review_state(review)
    step.save()
    Review.objects.filter(pk=review.pk).update(revision=step.number, **after)
