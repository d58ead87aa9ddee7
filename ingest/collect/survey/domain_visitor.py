"""One domain's visit: its home page, what that is, and the pages that it links to. It touches no database."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from ingest.collect.fetch.client import MAX_REDIRECTS
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.collect.fetch.politeness import CrawlStopped, PoliteFetcher, RobotsDisallowed
from ingest.collect.survey.domains import is_ip, is_within, registered_domain
from ingest.collect.survey.near_duplicates import are_alike, sketch_of
from ingest.collect.survey.page_outline import MAX_LINK_LENGTH, PageOutline, outline_of
from ingest.collect.survey.placeholder_text import BROKERS, placeholder_wording
from ingest.collect.survey.verdicts import DomainFinding, DomainState, Verdict
from ingest.warc.urls import address_of, host_of, site_of, typed_url

logger = logging.getLogger(__name__)

MAX_EMBEDS = 100
MAX_SUBDOMAINS = 500
FAILURES_IN_A_ROW = 3
OVERLOADED = (429, 503)


@dataclass(frozen=True, slots=True)
class VisitedPage:
    """Where an address led."""

    verdict: Verdict
    url: str = ""
    outline: PageOutline | None = None
    """Set if a page was fetched."""


class DomainVisitor:
    def __init__(self, domain: str, crawler: PoliteFetcher, *, depth: int, most_pages: int) -> None:
        self.domain, self.crawler, self.depth, self.most_pages = domain, crawler, depth, most_pages
        self._seen: set[str] = set()
        self._hosts: set[str] = set()
        self._failures = 0

    def visit(self, start: str) -> DomainFinding:
        try:
            return self._visit(start)
        except CrawlStopped:
            raise
        except Exception:
            # Otherwise one odd server would end a harvest of thousands, and end it again at each new start.
            logger.exception("The visit to %s failed.", self.domain)
            return DomainFinding(Verdict(FailureCause.BAD_ANSWER))

    def _visit(self, start: str) -> DomainFinding:
        home = self._home(start)
        if home.outline is None:
            return DomainFinding(home.verdict)
        if home.outline.is_blank:
            return DomainFinding(Verdict("empty"), home.url, 1)
        if words := placeholder_wording(home.outline.title, home.outline.text):
            return DomainFinding(Verdict("wording", words), home.url, 1)
        self._failures, sketch = 0, sketch_of(home.outline.text, self.domain)
        pages, embeds, is_lone = 1, list(home.outline.embeds), True
        for outline in self._inner_pages(home.outline):
            is_lone = is_lone and outline is not None and are_alike(sketch, sketch_of(outline.text, self.domain))
            if outline:
                pages += 1
                embeds += outline.embeds
        self._fetch_embeds(embeds)
        subdomains = sorted(self._hosts - {site_of(start)})[:MAX_SUBDOMAINS]
        return DomainFinding(home.verdict, home.url, pages, tuple(subdomains), sketch if is_lone else b"")

    def _home(self, start: str) -> VisitedPage:
        """The first spelling of the home page's address that answers; or the most telling failure."""
        failures: list[VisitedPage] = []
        for url in _spellings(start, self.domain):
            answer = self._follow(url, is_home=True)
            if (
                answer.verdict.state not in (DomainState.ERROR, DomainState.UNREACHABLE)
                or answer.verdict.cause == FailureCause.NOT_PUBLIC
            ):
                return answer
            failures.append(answer)
            if answer.verdict.cause in ("status", "robots_status") and int(answer.verdict.detail) not in (403, 404):
                break
        return min(
            failures,
            key=lambda one: (
                one.verdict.state is not DomainState.ERROR,
                one.verdict.cause == FailureCause.NAME_NOT_FOUND,
            ),
        )

    def _inner_pages(self, home: PageOutline) -> Iterator[PageOutline | None]:
        """Breadth first. None stands for a link that was left untried."""
        waiting = deque((link, 1) for link in self._ours(home.links))
        tried = 1
        while waiting:
            url, depth = waiting.popleft()
            if address_of(url) in self._seen:
                continue
            if depth > self.depth or tried >= self.most_pages or self._failures >= FAILURES_IN_A_ROW:
                yield None
                return
            answer = self._follow(url)
            tried += answer.verdict.cause != "robots"
            if answer.outline:
                waiting += ((link, depth + 1) for link in self._ours(answer.outline.links))
                yield answer.outline
            elif answer.verdict.cause == "robots":
                yield None

    def _fetch_embeds(self, urls: list[str]) -> None:
        """Styles, pictures and scripts, without which the pages would replay bare."""
        waiting, tried = deque(self._ours(urls)), 0
        while waiting and tried < MAX_EMBEDS and self._failures < FAILURES_IN_A_ROW:
            if address_of(url := waiting.popleft()) not in self._seen:
                tried += 1
                if outline := self._follow(url).outline:
                    waiting += self._ours(outline.embeds)

    def _ours(self, urls: list[str]) -> list[str]:
        ours = [url for url in urls if is_within(url, self.domain)]
        self._hosts.update(map(site_of, ours))
        return ours

    def _follow(self, url: str, *, is_home: bool = False) -> VisitedPage:
        """Redirects are followed within the domain only."""
        asked = address_of(url)
        for _ in range(MAX_REDIRECTS + 1):
            self._seen.add(address_of(url))
            try:
                fetched = self.crawler.get(url)
            except RobotsDisallowed as forbidden:
                return VisitedPage(Verdict(forbidden.cause, forbidden.detail))
            except FetchFailed as failure:
                self._failures += 1
                return VisitedPage(Verdict(failure.cause))
            self._failures = FAILURES_IN_A_ROW if fetched.status in OVERLOADED else 0
            target = fetched.answer.redirect
            if not target:
                if fetched.status >= 300:
                    return VisitedPage(Verdict("status", str(fetched.status)))
                outline = outline_of(fetched.body, url, fetched.content_type)
                if not (is_home and outline.refresh and address_of(outline.refresh) != address_of(url)):
                    return VisitedPage(Verdict("answers"), url, outline)
                target = outline.refresh
            if not host_of(target) or len(target) > MAX_LINK_LENGTH:
                return VisitedPage(Verdict("bad_redirect"))
            url = typed_url(target)
            if not self._ours([url]):
                return VisitedPage(verdict_on_leaving(url))
            if not is_home and address_of(url) != asked and address_of(url) in self._seen:
                break
        return VisitedPage(Verdict(FailureCause.REDIRECTS))


def verdict_on_leaving(url: str) -> Verdict:
    target = registered_domain(host_of(url))
    return Verdict("broker", target) if target in BROKERS else Verdict("moved", url[:500])


def _spellings(start: str, domain: str) -> list[str]:
    """Many domains answer only over HTTPS, or only with `www.`."""
    first = urlsplit(start)
    names = [first.netloc] if is_ip(first.hostname or "") else [first.netloc, domain, f"www.{domain}"]
    schemes = [first.scheme] if first.port else [first.scheme, "https", "http"]
    return list(dict.fromkeys(f"{scheme}://{name}/" for name in names for scheme in schemes))
