"""Counting pages again after the rules about them changed, in short steps, and counting the whole archive anew."""

import time
from collections.abc import Iterator
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import Count, QuerySet

from ingest.archive.models import Capture, Collection, Document, Membership, Resource
from ingest.bulk import batched
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.summaries import locks
from ingest.summaries.counted_rules import ListingRule, RuleBook, RulesInForce, count_under, counted_stamp, rule_book
from ingest.summaries.models import CountedRules, PageShare, Recount, SiteSummary, Tally, Total, WaitingDelta
from ingest.summaries.page_shares import count_pages
from ingest.summaries.sums import add_waiting_deltas
from ingest.summaries.totals import count_captures

PAGES_IN_A_STEP = 500
RECOUNTS_IN_A_STEP = 100
SECONDS_IN_A_REQUEST = 2
SECONDS_IN_A_JOB = 10
AFTER_ALL_KEYS = "\x7f"
AFTER = "\x01"
"""Added to a text, it gives the next one in their order."""


def unfinished_recounts(rules: RulesInForce) -> list[Recount]:
    """Prepare the sums for reading, and return the recounts that they still lack.

    Each new recount gets its first step at once, which is all that most rules need.
    """
    try:
        _follow(rules)
        recounts = list(Recount.objects.all())
        if any(not recount.steps for recount in recounts):
            _work(Recount.objects.filter(steps=0), SECONDS_IN_A_REQUEST)
            recounts = list(Recount.objects.all())
        add_waiting_deltas()
    except OperationalError:
        # A database that cannot be written, as on a full disk, can still be read. If not, this raises again.
        book = rule_book()
        return [*Recount.objects.all(), *(_recounts_between(book, rules) if book else ())]
    return recounts


def recount_job(job: RunningJob) -> dict[str, Any]:
    """Work for some seconds, and leave the rest to another job, so that other short work has its turn."""
    _follow(RulesInForce.load())
    _work(Recount.objects.all(), SECONDS_IN_A_JOB)
    add_waiting_deltas()
    if left := Recount.objects.count():
        enqueue_once("recount")
    return {"left": left}


def finish_recounts() -> None:
    _follow(RulesInForce.load())
    _work(Recount.objects.all(), float("inf"))
    add_waiting_deltas()


def recount_archive() -> None:
    """Count everything anew. If this is cut off, the `recount` job finishes it."""
    with transaction.atomic():
        locks.take_rules()
        _begin(RulesInForce.load())
    finish_recounts()


def _follow(rules: RulesInForce) -> None:
    """Count under the rules in force from now on, and note what must be counted again."""
    if counted_stamp() == rules.stamp:
        return
    with transaction.atomic():
        locks.take_rules()
        rules = RulesInForce.load()  # Another process may have followed newer ones meanwhile.
        if (book := rule_book()) is None:
            _begin(rules)
        elif book.stamp != rules.stamp:
            Recount.objects.bulk_create(_recounts_between(book, rules), batch_size=100)
            count_under(rules)


def _begin(rules: RulesInForce) -> None:
    locks.take_sums()
    for model in (PageShare, Tally, SiteSummary, Total, WaitingDelta, Recount, CountedRules):
        model.objects.all().delete()
    count_under(rules)
    captures = Capture.objects.values_list("site", "media_type").annotate(count=Count("*")).order_by()
    for rows in batched(captures.iterator(), 5000):
        count_captures({(site, media_type): count for site, media_type, count in rows})
        add_waiting_deltas()
    Recount.objects.create(source=Recount.Source.KEYS, target=AFTER_ALL_KEYS)


def _recounts_between(book: RuleBook, rules: RulesInForce) -> Iterator[Recount]:
    in_force = rules.listing_rules()
    for rule in in_force ^ book.rules:
        yield _recount_for(rule, closes=(rule in in_force) != rule.is_exception)
    if rules.day > book.day and PageShare.objects.filter(opens__lte=rules.day).exists():
        yield Recount(source=Recount.Source.EMBARGOES)


def _recount_for(rule: ListingRule, *, closes: bool) -> Recount:
    where, recount = rule.where, Recount(closes=closes, prefixes=rule.where.reach)
    if where.collection_id:
        recount.source, recount.target = Recount.Source.COLLECTION, str(where.collection_id)
    elif where.capture_id:
        recount.source, recount.target = Recount.Source.CAPTURE, where.capture_id
    else:
        # One range for all its keys may take in a few neighbours, which does no harm.
        prefixes = [*where.prefixes, *where.site_prefixes]
        ends = [prefix + AFTER_ALL_KEYS for prefix in prefixes] + [where.key + AFTER]
        recount.source, recount.target = Recount.Source.KEYS, max(ends)
        recount.position = min(filter(None, [where.key, *prefixes]))
    return recount


def _work(recounts: QuerySet[Recount], seconds: float) -> None:
    """Take steps of these recounts in turn, so that a small one never waits for a large one."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and recounts.exists():
        with transaction.atomic():
            locks.take_rules()
            pages: set[str] = set()
            for recount in recounts.order_by("steps", "id")[:RECOUNTS_IN_A_STEP]:
                found, position = _next_pages(recount)
                pages |= found
                if position is None:
                    recount.delete()
                else:
                    recount.position, recount.steps = position, recount.steps + 1
                    recount.save(update_fields=["position", "steps"])
                if len(pages) >= PAGES_IN_A_STEP:
                    break
            count_pages(pages)


def _next_pages(recount: Recount) -> tuple[set[str], str | None]:
    """Return the resource ids of a recount's next step, and the position of the step after it, if there is one."""
    if recount.source == Recount.Source.CAPTURE:
        return _pages_of(Capture.objects.filter(id=recount.target)), None
    if recount.source == Recount.Source.EMBARGOES:
        due = PageShare.objects.filter(opens__lte=CountedRules.objects.values("day")[:1])
        pages = list(due.values_list("resource_id", flat=True)[:PAGES_IN_A_STEP])
        return set(pages), "" if len(pages) == PAGES_IN_A_STEP else None
    if recount.source == Recount.Source.COLLECTION:
        return _next_in_collection(int(recount.target), recount.position)
    resources = Resource.objects.filter(key__gte=recount.position)
    last = resources.filter(key__lt=recount.target).order_by("key").values_list("key", flat=True)[PAGES_IN_A_STEP:][:1]
    end = last[0] + AFTER if last else recount.target
    # A page's captures nearly always have its key. Those of `www.www2.x.si` and `www2.x.si` do not.
    captured = _pages_of(Capture.objects.filter(key__gte=recount.position, key__lt=end))
    return captured | set(resources.filter(key__lt=end).values_list("id", flat=True)), end if last else None


def _next_in_collection(collection_id: int, position: str) -> tuple[set[str], str | None]:
    rows: QuerySet[Any, tuple[Any, Any]]
    if Collection.objects.filter(id=collection_id, outside=True).exists():
        rows = Document.objects.filter(outside_collection=collection_id, id__gt=position).values_list("id", "resource")
    else:
        members = Membership.objects.filter(collection=collection_id, id__gt=int(position or 0))
        rows = members.values_list("id", "capture__document__resource")
    found = list(rows.order_by("id")[:PAGES_IN_A_STEP])
    return {page for _id, page in found if page}, str(found[-1][0]) if len(found) == PAGES_IN_A_STEP else None


def _pages_of(captures: QuerySet[Capture]) -> set[str]:
    return set(filter(None, captures.values_list("document__resource", flat=True).distinct()))
