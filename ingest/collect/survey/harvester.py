"""The harvest job: many threads fetch domains, and one writes the WARC files and the database."""

import hashlib
import threading
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from queue import Empty, Full, Queue
from typing import Any

from django.db import transaction
from django.db.models import Count, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.archive.models import Collection
from ingest.collect.fetch.address_guard import require_fetching
from ingest.collect.fetch.exchanges import Exchange
from ingest.collect.fetch.politeness import CrawlStopped, HostThrottle, PoliteFetcher
from ingest.collect.survey.domain_visitor import DomainVisitor
from ingest.collect.survey.domains import domain_of
from ingest.collect.survey.models import DomainVisit, Harvest
from ingest.collect.survey.parked_pages import mark_parked
from ingest.collect.survey.seed_lists import SkippedLine
from ingest.collect.survey.verdicts import DomainFinding, DomainState, Verdict
from ingest.collect.survey.warc_parts import WarcParts
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.jobs.runner import RunningJob

DEFAULT_COLLECTION = "survey"
MAX_DEPTH, MAX_PAGES, MAX_HOSTS, MAX_DELAY = 3, 1_000, 256, 60
QUEUE_SIZE = 64
SKIPPED_KEPT = 200
FINDING_FIELDS = ("cause", "detail", "home", "pages", "subdomains", "sketch", "at")

Event = Exchange | DomainVisit


@dataclass(frozen=True, slots=True)
class HarvestLimits:
    depth: int = 1
    pages: int = 100
    """Per domain."""
    hosts: int = 32
    """Domains that are visited at once."""
    delay: float = 1
    """Seconds between requests to one host."""

    def __post_init__(self) -> None:
        if not 0 <= self.depth <= MAX_DEPTH:
            message = _("The depth is from 0 to %(limit)d. For a deep crawl use a crawler, and ingest its files.")
            raise Refusal(message % {"limit": MAX_DEPTH})
        if not (1 <= self.pages <= MAX_PAGES and 1 <= self.hosts <= MAX_HOSTS and 0 <= self.delay <= MAX_DELAY):
            message = _(
                "A harvest takes 1 to %(pages)d pages of a domain, from 1 to %(hosts)d hosts at once, "
                "with a delay of 0 to %(delay)d seconds."
            )
            raise Refusal(message % {"pages": MAX_PAGES, "hosts": MAX_HOSTS, "delay": MAX_DELAY})


@transaction.atomic
def plan_harvest(starts: Sequence[str], collection: Collection, limits: HarvestLimits) -> Harvest:
    """Create a harvest of these home pages, or return the same harvest if it is unfinished."""
    require_fetching()
    digest = hashlib.sha256(repr((sorted(starts), limits.depth, limits.pages)).encode()).hexdigest()
    if unfinished := collection.harvests.filter(digest=digest, finished_at=None).first():
        return unfinished
    harvest = Harvest.objects.create(collection=collection, digest=digest)
    visits = [DomainVisit(harvest=harvest, domain=domain_of(start), start=start) for start in starts]
    DomainVisit.objects.bulk_create(visits, batch_size=500)
    return harvest


def job_arguments(harvest: Harvest, limits: HarvestLimits, skipped: Sequence[SkippedLine] = ()) -> dict[str, Any]:
    """Return the job's arguments. The lines that were left out of the list travel with it, for its page to show."""
    kept = sorted(skipped, key=lambda line: line.is_title)[:SKIPPED_KEPT]
    notes = {"skipped": kept, "more_skipped": len(skipped) - len(kept)} if skipped else {}
    return {"harvest_id": harvest.id, **asdict(limits), **notes}


def harvest_job(
    job: RunningJob, harvest_id: int, depth: int, pages: int, hosts: int, delay: float, by: str = "", **notes: Any
) -> dict[str, object]:
    with lock(f"harvest-{harvest_id}"):
        harvest = Harvest.objects.filter(id=harvest_id).select_related("collection").first()
        if harvest is None:
            raise Refusal(_("The harvest's collection has been removed."))
        if harvest.finished_at is None:
            require_fetching()
            _fetch_all(harvest, HarvestLimits(depth, pages, hosts, delay), job)
            mark_parked(harvest)
            Harvest.objects.filter(id=harvest_id).update(finished_at=timezone.now())
            log("domains harvested", by=by, collection=harvest.collection.name, domains=harvest.visits.count())
    states: Counter[str] = Counter()
    for cause, count in harvest.visits.values_list("cause").annotate(Count("id")):
        states[Verdict(cause).state.value] += count
    bad_lines = sum(not SkippedLine(*line).is_title for line in notes.get("skipped", []))
    return {
        "collection": harvest.collection.name,
        "domains": states.total(),
        "pages": harvest.visits.aggregate(total=Sum("pages"))["total"] or 0,
        "states": {state: states[state] for state in DomainState.values},
        "missed": states[DomainState.ERROR] + states[DomainState.UNREACHABLE] + bad_lines,
    }


def _fetch_all(harvest: Harvest, limits: HarvestLimits, job: RunningJob) -> None:
    parts, total = WarcParts(harvest), harvest.visits.count()
    waiting = list(harvest.visits.filter(cause="").order_by("id"))
    done, visited = total - len(waiting), list[DomainVisit]()

    def checkpoint() -> None:
        # A visit counts as done only once its records are on the disk.
        parts.seal()
        DomainVisit.objects.bulk_update(visited, FINDING_FIELDS, batch_size=50)
        visited.clear()
        parts.ingest()

    checkpoint()
    with closing(_events(waiting, limits)) as events:
        for event in events:
            if isinstance(event, Exchange):
                parts.write(event)
            elif event:
                visited.append(event)
                done += 1
            job.report(done, total)
            if parts.is_due:
                checkpoint()
    checkpoint()


def _events(visits: list[DomainVisit], limits: HarvestLimits) -> Generator[Event | None, None, None]:
    """Visit the domains in threads. Yield each exchange, each finished visit, and None after an idle second."""
    events: Queue[Event] = Queue(QUEUE_SIZE)
    throttle, left, unstarted = HostThrottle(limits.delay), len(visits), iter(visits)

    def send(event: Event) -> None:
        while not throttle.stopping.is_set():
            with suppress(Full):
                return events.put(event, timeout=0.2)
        raise CrawlStopped

    def work() -> None:
        with suppress(CrawlStopped):
            for visit in unstarted:
                fetcher = PoliteFetcher(throttle, send)
                visitor = DomainVisitor(visit.domain, fetcher, depth=limits.depth, max_pages=limits.pages)
                send(_with_finding(visit, visitor.visit(visit.start)))

    for _number in range(min(limits.hosts, left)):
        threading.Thread(target=work, daemon=True).start()
    try:
        while left:
            try:
                event = events.get(timeout=1)
            except Empty:
                yield None
                continue
            left -= isinstance(event, DomainVisit)
            yield event
    finally:
        throttle.stopping.set()


def _with_finding(visit: DomainVisit, finding: DomainFinding) -> DomainVisit:
    visit.cause, visit.detail, visit.at = finding.verdict.cause, finding.verdict.detail, timezone.now()
    visit.home, visit.pages, visit.sketch = finding.home, finding.pages, finding.sketch
    visit.subdomains = list(finding.subdomains)
    return visit
