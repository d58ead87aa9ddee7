"""The main texts that a study reads: each URL once, and only what the viewer may read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.bulk import batched
from ingest.exceptions import Refusal
from ingest.progress import Report
from ingest.summaries.site_lookup import sites_under
from ingest.text.content import Content, Passage
from ingest.text.unknown_words import real_words, unknown_uses
from ingest.warc.urls import site_of, typed_url
from search.query.parser import bare_hosts
from search.query.tokeniser import cleaned
from search.results.scopes import documents_in, size_of

MAX_PAGES = 20_000
BATCH = 100


@dataclass(frozen=True, slots=True)
class CorpusText:
    document: str
    resource: str
    url: str
    site: str
    title: str
    language: str
    main: Passage


@dataclass(frozen=True, slots=True)
class ScopeSample:
    ids: list[str]
    pages: int
    """How many pages the query finds. If that is more than there are `ids`, the ids are a sample."""

    @property
    def sampled(self) -> bool:
        return self.pages > len(self.ids)


@dataclass(slots=True)
class Corpus:
    """One study's view of the archive. Get all scopes before reading any, so that the progress total is known."""

    policy: Policy
    report: Report = lambda done, total: None
    read: set[str] = field(default_factory=set)
    """The ids of the documents that the result is based on."""
    done: int = 0
    planned: int = 0
    unknown: set[tuple[str, str]] = field(default_factory=set)
    """The lemmas of the texts read that are in no dictionary, each with its forms."""

    def query_for(self, scope: str) -> str:
        """Return a scope's query, with each archived host that is typed as a plain word turned into `site:`."""
        query = scope
        for word in sorted(bare_hosts(scope), key=lambda word: -word.start):
            if site := self._archived_site(word.text):
                query = cleaned(query)
                query = f"{query[: word.start]}site:{site}{query[word.start + len(word.text) :]}"
        return query

    def _archived_site(self, host: str) -> str:
        with suppress(Refusal):
            site = site_of(typed_url(host))
            readable = self.policy.documents(readable=True)
            if any(readable.filter(site__in=names).exists() for names in batched(sites_under(site))):
                return site
        return ""

    def scope(self, query: str, limit: int = MAX_PAGES) -> ScopeSample:
        query = self.query_for(query)
        ids = documents_in(query, self.policy, limit, sample=True)
        self.planned += len(ids)
        return ScopeSample(ids, max(size_of(query, self.policy).pages, limit) if len(ids) == limit else len(ids))

    def texts(self, ids: Sequence[str]) -> Iterator[CorpusText]:
        """Yield the documents' texts in the order of the ids, skipping damaged ones."""
        rows = Document.objects.values_list("id", "resource_id", "url", "site", "title", "language", "content")
        for part in batched(ids, BATCH):
            by_id = {row[0]: row for row in rows.filter(id__in=part)}
            self.read.update(by_id)
            for row in filter(None, map(by_id.get, part)):
                with suppress(Refusal):
                    text = CorpusText(*row[:6], Content.unpack(row[6]).main)
                    self.unknown |= unknown_uses(text.main, text.language)
                    yield text
            self.advance(len(part))

    def shown_words(self) -> Callable[[Iterable[str]], list[str]]:
        """Return a function that turns lemmas of the texts read into real words, each once."""
        real = real_words(self.unknown)
        return lambda lemmas: list(dict.fromkeys(real.get(lemma, lemma) for lemma in lemmas))

    def advance(self, steps: int) -> None:
        self.done += steps
        self.report(self.done, max(self.planned, self.done))


def require_between(number: int, least: int, most: int) -> None:
    if not least <= number <= most:
        values = {"number": str(number)[:20], "least": least, "most": most}
        raise Refusal(_("%(number)s is out of range: give a number from %(least)d to %(most)d.") % values)
