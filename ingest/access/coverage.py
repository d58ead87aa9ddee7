"""What a rule covers: its captures, and the exceptions inside it."""

from collections.abc import Iterable, Iterator

from django.db.models import Q, QuerySet

from ingest.access.filters import captures_in, items_in
from ingest.access.restrictions import AccessSubject, RuleTarget, has_ended, target_of
from ingest.archive.fields import begins_with
from ingest.archive.models import Capture, Collection, Document, Resource, Rule


def rule_target(rule: Rule) -> RuleTarget:
    """Return what a rule names. That is nothing, if its collection is removed."""
    named = Collection.objects.filter(name=rule.target) if rule.scope == Rule.Scope.COLLECTION else None
    return target_of(rule, dict(named.values_list("name", "id")) if named else {}) or RuleTarget((0, 0))


def covered_captures(target: RuleTarget) -> QuerySet[Capture]:
    """Return the captures that a target covers, found through an index."""
    if target.collection_id:
        return Capture.objects.filter(memberships__collection=target.collection_id)
    return Capture.objects.filter(_key_ranges(target) | Q(id=target.capture_id), captures_in([target]))


def covered_items(target: RuleTarget) -> QuerySet[Document]:
    """Return the external items that a target covers."""
    if target.collection_id:
        return Document.objects.filter(outside_collection=target.collection_id)
    resources = Resource.objects.filter(_key_ranges(target))
    return Document.objects.filter(items_in([target]), resource__in=resources).exclude(outside_collection=None)


def count_covered(rule: Rule) -> int:
    """Count a rule's captures and external items. Private captures are left out, since staff may not know of them."""
    target = rule_target(rule)
    return covered_captures(target).exclude(owner__isnull=False).count() + covered_items(target).count()


def exceptions_inside(rule: Rule) -> list[Rule]:
    """Return the `allow` rules that would keep a part of a closing rule open."""
    if rule.effect == Rule.Effect.ALLOW:
        return []
    target, exceptions = rule_target(rule), Rule.objects.filter(effect=Rule.Effect.ALLOW).order_by("id")
    narrower = [(other, inner) for other, inner in _in_force(exceptions) if inner.specificity > target.specificity]
    named = Capture.objects.filter(
        captures_in([target]), id__in=[inner.capture_id for _other, inner in narrower if inner.capture_id]
    )
    covered_ids = set(named.values_list("id", flat=True))
    return [
        other
        for other, inner in narrower
        if (inner.capture_id in covered_ids if inner.capture_id else _is_inside_any(inner, [target]))
    ]


def has_wider_rule(exception: Rule) -> bool:
    """Tell whether there is a closing rule to which an `allow` rule makes an exception."""
    target, closing = rule_target(exception), Rule.objects.exclude(effect=Rule.Effect.ALLOW)
    return _is_inside_any(
        target, [outer for _rule, outer in _in_force(closing) if outer.specificity < target.specificity]
    )


def _in_force(rules: Iterable[Rule]) -> Iterator[tuple[Rule, RuleTarget]]:
    return ((rule, rule_target(rule)) for rule in rules if not has_ended(rule))


def _is_inside_any(inner: RuleTarget, wider: list[RuleTarget]) -> bool:
    """Tell whether a target lies inside a wider one. Only the archive can tell that of a capture or a collection."""
    subjects = [AccessSubject("", key, "GET", None, ()) for key in inner.key_prefixes]
    if any(outer.covers(subject) for outer in wider for subject in subjects):
        return True
    asked = [outer for outer in wider if inner.capture_id or outer.collection_id]
    return bool(asked) and (
        covered_captures(inner).filter(captures_in(asked)).exists()
        or covered_items(inner).filter(items_in(asked)).exists()
    )


def _key_ranges(target: RuleTarget) -> Q:
    return Q(Q(pk__in=[]), *map(begins_with, target.key_prefixes), _connector=Q.OR)
