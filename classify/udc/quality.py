"""Acceptance rates of suggestions. Bulk acceptances are left out, because nobody judged them one by one."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Concat, TruncDate

from classify.models import Decision
from classify.udc.notation import cut

MAX_DAYS = 60
"""Over a longer time, decisions are counted by month."""


@dataclass(slots=True)
class AcceptanceCount:
    judged: int = 0
    accepted: int = 0

    @property
    def percent(self) -> int:
        return round(100 * self.accepted / self.judged)


def overall() -> AcceptanceCount:
    return AcceptanceCount(**_judged().aggregate(**_COUNTS))


def over_time() -> dict[str, AcceptanceCount]:
    """Return the counts by day (`2026-12-25`) or month (`2026-12`), in order."""
    days = _counted(TruncDate("at"))
    span = (max(days)[0] - min(days)[0]).days if days else 0
    length = 7 if span > MAX_DAYS else 10
    return _summed([(day.isoformat()[:length], judged, accepted) for day, judged, accepted in days])


def by_class() -> dict[str, AcceptanceCount]:
    """Return the counts by the suggestion's first two digits, in order."""
    rows = _counted(F("suggested"))
    return _summed([(cut(suggested, 2), judged, accepted) for suggested, judged, accepted in rows])


def _judged() -> QuerySet[Decision]:
    """Return the last judgement of each suggestion for each resource."""
    judged_again = _LATER.filter(suggested=OuterRef("suggested"), in_bulk=False)
    return Decision.objects.filter(in_bulk=False).exclude(suggested="").exclude(Exists(judged_again))


def _followed_by(sign: str) -> Q:
    return Q(notation__startswith=Concat("suggested", Value(sign), output_field=TextField()))


_LATER = Decision.objects.filter(resource=OuterRef("resource"), id__gt=OuterRef("id"))
_WITHDRAWN = Exists(_LATER.filter(verdict=Decision.Verdict.WITHDRAWN, notation=OuterRef("notation")))
# Release 1 stored a narrower notation as an acceptance too.
_AS_SUGGESTED = Q(notation=F("suggested")) | _followed_by("(") | _followed_by("=")
_ACCEPTED = Q(verdict=Decision.Verdict.ACCEPTED) & _AS_SUGGESTED & ~Q(_WITHDRAWN)
_COUNTS = {"judged": Count("id"), "accepted": Count("id", filter=_ACCEPTED)}


def _counted(by: Combinable) -> list[tuple[Any, int, int]]:
    groups: Any = _judged().values(group=by)
    return list(groups.annotate(**_COUNTS).values_list("group", "judged", "accepted"))


def _summed(rows: list[tuple[str, int, int]]) -> dict[str, AcceptanceCount]:
    counts: dict[str, AcceptanceCount] = defaultdict(AcceptanceCount)
    for name, judged, accepted in sorted(rows):
        counts[name].judged += judged
        counts[name].accepted += accepted
    return dict(counts)
