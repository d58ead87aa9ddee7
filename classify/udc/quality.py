"""How librarians judged the suggestions, one by one. What was accepted in bulk was not judged, and is left out."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.functions import TruncDate

from classify.models import Decision
from classify.udc.notation import cut

MOST_DAYS = 60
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
    """By `2026-12-25` or `2026-12`, in order."""
    days = _counted(TruncDate("at"))
    span = (max(days)[0] - min(days)[0]).days if days else 0
    return _summed([(day.isoformat()[: 7 if span > MOST_DAYS else 10], judged, good) for day, judged, good in days])


def by_class() -> dict[str, AcceptanceCount]:
    """By the first two digits of what was suggested, in order."""
    rows = _counted(F("suggested"))
    return _summed([(cut(suggested, 2), judged, accepted) for suggested, judged, accepted in rows])


_COUNTS = {"judged": Count("id"), "accepted": Count("id", filter=Q(verdict=Decision.Verdict.ACCEPTED))}


def _judged() -> QuerySet[Decision]:
    return Decision.objects.filter(in_bulk=False).exclude(suggested="")


def _counted(by: Combinable) -> list[tuple[Any, int, int]]:
    groups: Any = _judged().values(group=by)
    return list(groups.annotate(**_COUNTS).values_list("group", "judged", "accepted"))


def _summed(rows: list[tuple[str, int, int]]) -> dict[str, AcceptanceCount]:
    tallies: dict[str, AcceptanceCount] = defaultdict(AcceptanceCount)
    for name, judged, accepted in sorted(rows):
        tallies[name].judged += judged
        tallies[name].accepted += accepted
    return dict(tallies)
