"""The checks of a list's sources: on its author's request, and monthly once it is published."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.access.viewers import viewer_for
from ingest.archive.models import Capture
from ingest.collect.fetch.address_guard import require_fetching
from ingest.collect.fetch.politeness import HostThrottle
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.models import Job
from ingest.jobs.runner import LeaseLost, RunningJob, enqueue
from perma.lists.findings import Cause
from perma.lists.listings import public_sources, published_places
from perma.lists.ordering import hold
from perma.lists.rows import RowState, rows_of
from perma.lists.sources import ArchivedSource, archived_sources
from perma.models import Link, Publication, SourceCheck, SourceList

if TYPE_CHECKING:
    from perma.lists.live_pages import Finding

DAY, MONTH = timedelta(days=1), timedelta(days=30)
LONGEST_OUTAGE = timedelta(days=14)
"""A source is gone when checks at least this far apart, and all between them, have found no server."""
SECONDS_BETWEEN_VISITS = 1.0


def request_check(source_list: SourceList) -> None:
    """Enqueue a check, unless one is under way."""
    require_fetching()
    if not source_list.entries.filter(link__state=Link.State.DONE).exists():
        raise Refusal(_("The list has no finished source to check."))
    with transaction.atomic():
        hold(source_list)
        source_list.refresh_from_db()
        if running_check(source_list) is None:
            source_list.check_job = enqueue("list-check", owner=source_list.author, list_id=source_list.id)
            source_list.save(update_fields=["check_job"])


def running_check(source_list: SourceList) -> Job | None:
    job = source_list.check_job
    return job if job and job.state in (Job.State.WAITING, Job.State.RUNNING) else None


def check_job(job: RunningJob, list_id: int) -> dict[str, int]:
    """Check all that the list's author may read."""
    source_list = SourceList.objects.filter(id=list_id).select_related("author").first()
    if source_list is None:
        return {"sources": 0}
    policy = Policy.load(viewer_for(source_list.author))
    rows = [row for row in rows_of(source_list, policy) if row.state == RowState.DONE]
    sources = archived_sources((row.link for row in rows if row.link), policy)
    readable = {code: source for code, source in sources.items() if source.readable}
    _check_all(job, source_list, readable, since=Job.objects.get(id=job.id).created_at)
    return {"sources": len(readable)}


def monthly_job(job: RunningJob) -> dict[str, int]:
    """Check what readers see of each published list that is due."""
    try:
        require_fetching()
    except Refusal:
        return {"lists": 0}
    count = 0
    while publication := Publication.objects.filter(check_due_at__lte=timezone.now()).order_by("check_due_at").first():
        try:
            if publication.source_list and publication.is_open and publication.check_due_at:
                sources, _dead = public_sources([place.code for place in published_places(publication).values()])
                _check_all(job, publication.source_list, sources, since=publication.check_due_at)
                count += 1
        except (LeaseLost, Unavailable):
            raise
        except Exception:
            _check_again_in(publication, DAY)  # It would otherwise stay first in line, and hold up all others.
            raise
        _check_again_in(publication, MONTH)
    return {"lists": count}


def _check_again_in(publication: Publication, delay: timedelta) -> None:
    still_published = Publication.objects.filter(code=publication.code).exclude(check_due_at=None)
    still_published.update(check_due_at=timezone.now() + delay)


def _check_all(
    job: RunningJob, source_list: SourceList, sources: Mapping[str, ArchivedSource], since: datetime
) -> None:
    """Check each source that has no check `since` then, so that an interrupted job goes on where it was."""
    from perma.lists.live_pages import check_source  # Playwright and the parsers are slow to import.

    quotes, throttle = _quotes_by_link(source_list), HostThrottle(SECONDS_BETWEEN_VISITS)
    fresh = set(source_list.checks.filter(checked_at__gte=since).values_list("link", flat=True))
    for done, (code, source) in enumerate(sources.items()):
        job.report(done, len(sources))
        if code not in fresh:
            with throttle.turn(source.link.url, 0):
                finding = check_source(source, sorted(quotes[code]))
            if not _record(source_list, source, finding):
                return


def _quotes_by_link(source_list: SourceList) -> dict[str, set[str]]:
    """Return the quotations of the entries, and of the published ones, which may be older."""
    cited = list(source_list.entries.values_list("link", "quote"))
    for publication in Publication.objects.filter(source_list=source_list):
        cited += [(place.code, place.quote) for place in published_places(publication).values()]
    quotes = defaultdict(set)
    for code, quote in cited:
        if quote:
            quotes[code].add(quote)
    return quotes


@transaction.atomic
def _record(source_list: SourceList, source: ArchivedSource, finding: "Finding") -> bool:
    """Store a finding, unless its copy was purged or deleted meanwhile. Return whether the list is still there."""
    if not SourceList.objects.select_for_update().filter(id=source_list.id).values_list("id"):
        return False
    if not Capture.objects.filter(id=source.shown.id).exists():
        return True
    now, last = timezone.now(), source_list.checks.filter(link=source.link).first()
    since = None
    if finding.state == SourceCheck.State.UNREACHABLE:
        since = last.failing_since if last and last.failing_since and last.cause == finding.cause else now
        was_gone = last is not None and last.state == SourceCheck.State.GONE
        if finding.cause == Cause.NO_SERVER and (was_gone or now - since >= LONGEST_OUTAGE):
            finding = replace(finding, state=SourceCheck.State.GONE)
    values = asdict(finding) | {"checked_at": now, "failing_since": since}
    SourceCheck.objects.update_or_create(source_list=source_list, link=source.link, defaults=values)
    return True
