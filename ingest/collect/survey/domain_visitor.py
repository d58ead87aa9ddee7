"""The shallow crawl of one domain: fetch its home page, classify it, and follow its links. Uses no database."""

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
    """The result of fetching a URL and following its redirects."""

    verdict: Verdict
    url: str = ""
    outline: PageOutline | None = None
    """Set if a page was fetched."""


class DomainVisitor:
    def __init__(self, domain: str, fetcher: PoliteFetcher, *, depth: int, max_pages: int) -> None:
        self.domain, self.fetcher, self.depth, self.max_pages = domain, fetcher, depth, max_pages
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
        """Return the first variant of the home page's URL that responds, or else the most informative failure."""
        failures: list[Verdict] = []
        for url in _home_urls(start, self.domain):
            page = self._follow(url, is_home=True)
            state, cause = page.verdict.state, page.verdict.cause
            if state not in (DomainState.ERROR, DomainState.UNREACHABLE) or cause == FailureCause.NOT_PUBLIC:
                return page
            failures.append(page.verdict)
            if cause in ("status", "robots_status") and int(page.verdict.detail) not in (403, 404):
                break
        errors = [failure for failure in failures if failure.state is DomainState.ERROR]
        return VisitedPage(min(errors or failures, key=lambda failure: failure.cause == FailureCause.NAME_NOT_FOUND))

    def _inner_pages(self, home: PageOutline) -> Iterator[PageOutline | None]:
        """Crawl breadth first, and yield each page's outline, or None for a link that was left untried."""
        waiting = deque((link, 1) for link in self._in_scope(home.links))
        tried = 1
        while waiting:
            url, depth = waiting.popleft()
            if address_of(url) in self._seen:
                continue
            if depth > self.depth or tried >= self.max_pages or self._failures >= FAILURES_IN_A_ROW:
                yield None
                return
            page = self._follow(url)
            tried += page.verdict.cause != "robots"
            if page.outline:
                waiting += ((link, depth + 1) for link in self._in_scope(page.outline.links))
                yield page.outline
            elif page.verdict.cause == "robots":
                yield None

    def _fetch_embeds(self, urls: list[str]) -> None:
        """Fetch the styles, images and scripts that the pages need in replay."""
        waiting, tried = deque(self._in_scope(urls)), 0
        while waiting and tried < MAX_EMBEDS and self._failures < FAILURES_IN_A_ROW:
            if address_of(url := waiting.popleft()) not in self._seen:
                tried += 1
                if outline := self._follow(url).outline:
                    waiting += self._in_scope(outline.embeds)

    def _in_scope(self, urls: list[str]) -> list[str]:
        """Return the URLs within the domain, and remember their hosts."""
        in_scope = [url for url in urls if is_within(url, self.domain)]
        self._hosts.update(map(site_of, in_scope))
        return in_scope

    def _follow(self, url: str, *, is_home: bool = False) -> VisitedPage:
        """Fetch a URL, and follow its redirects within the domain."""
        asked = address_of(url)
        for _ in range(MAX_REDIRECTS + 1):
            self._seen.add(address_of(url))
            try:
                fetched = self.fetcher.get(url)
            except RobotsDisallowed as disallowed:
                return VisitedPage(Verdict(disallowed.cause, disallowed.detail))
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
            if not self._in_scope([url]):
                return VisitedPage(verdict_on_leaving(url))
            if not is_home and address_of(url) != asked and address_of(url) in self._seen:
                break
        return VisitedPage(Verdict(FailureCause.REDIRECTS))


def verdict_on_leaving(url: str) -> Verdict:
    """Return the verdict on a home page that redirects to this URL of another domain."""
    target = registered_domain(host_of(url))
    return Verdict("broker", target) if target in BROKERS else Verdict("moved", url[:500])


def _home_urls(start: str, domain: str) -> list[str]:
    """Return the home page URLs to try: many domains answer only over HTTPS, or only with `www.`."""
    first = urlsplit(start)
    names = [first.netloc] if is_ip(first.hostname or "") else [first.netloc, domain, f"www.{domain}"]
    schemes = [first.scheme] if first.port else [first.scheme, "https", "http"]
    return list(dict.fromkeys(f"{scheme}://{name}/" for name in names for scheme in schemes))
