"""The survey of a collection's domains, whether it was harvested here or came from another crawler."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet, Sum, Value
from django.db.models.functions import Greatest, Left, StrIndex

from ingest.access import Policy
from ingest.archive.models import Capture, Collection, Document
from ingest.bulk import batched
from ingest.collect.survey.domain_visitor import verdict_on_leaving
from ingest.collect.survey.domains import domain_of, is_within, registered_domain
from ingest.collect.survey.models import DomainVisit
from ingest.collect.survey.parked_pages import wording_of
from ingest.collect.survey.verdicts import DomainState, Verdict
from ingest.warc.urls import KEY_LENGTH, host_of, readable_host, url_key

MAX_LEVELS = 20
COLUMNS = ("domain", "state", "reason", "pages", "captures", "bytes", "subdomains")


@dataclass(slots=True)
class DomainSummary:
    name: str
    verdict: Verdict = field(default_factory=lambda: Verdict("inner_pages"))
    captures: int = 0
    size: int = 0
    hosts: dict[str, int] = field(default_factory=dict)
    """The number of archived pages by host; 0 for a host that was only linked to."""

    @property
    def pages(self) -> int:
        return sum(self.hosts.values())

    @property
    def subdomains(self) -> list[str]:
        return sorted(self.hosts.keys() - {self.name})

    def as_row(self) -> list[object]:
        return [" ".join(value) if isinstance(value, list) else value for value in self.as_json().values()]

    def as_json(self) -> dict[str, object]:
        name, subdomains = readable_host(self.name), list(map(readable_host, self.subdomains))
        values = (name, self.verdict.state, self.verdict.reason, self.pages, self.captures, self.size, subdomains)
        return dict(zip(COLUMNS, values, strict=True))


@dataclass(frozen=True, slots=True)
class Survey:
    domains: list[DomainSummary]
    """Sorted by pages, the most first."""
    types: list[tuple[str, int, int]]
    """Each media type with its captures and their bytes, the most captures first."""

    @property
    def states(self) -> dict[DomainState, int]:
        counts = Counter(domain.verdict.state for domain in self.domains)
        return {state: counts[state] for state in DomainState}

    def as_json(self) -> dict[str, object]:
        return {
            "states": self.states,
            "types": [dict(zip(("type", "captures", "bytes"), row, strict=True)) for row in self.types],
            "domains": [domain.as_json() for domain in self.domains],
        }


@dataclass(slots=True)
class HostNode:
    """A host in a domain's tree. `pages` is None for a level that only connects other hosts."""

    host: str
    pages: int | None = None
    children: list["HostNode"] = field(default_factory=list)

    @property
    def site(self) -> str:
        return self.host.removesuffix(_port_of(self.host))


def survey_of(collection: Collection, policy: Policy) -> Survey:
    captures = policy.captures().filter(collections=collection).exclude(site="")
    visits = {domain_of(visit.start): visit for visit in _visits(collection, policy)}
    domains = {name: DomainSummary(name, visit.verdict) for name, visit in visits.items()}
    for name, visit in visits.items():
        hosts = (host + _port_of(name) for host in visit.subdomains)
        linked = (host for host in hosts if _is_listed(f"http://{host}/", visit, policy))
        domains[name].hosts = dict.fromkeys(linked, 0)
    # A capture's `site` has no port, but its lookup key has, before the bracket.
    by_host = captures.annotate(host=Left("key", Greatest(StrIndex("key", Value(")")), 1))).values_list("site", "host")
    for site, key, count, size, pages in by_host.annotate(
        Count("id"), Sum("size"), Count("document__resource", distinct=True)
    ):
        port = _port_of(key.removesuffix(")"))
        name = next(
            (host + port for host in _with_parents(site) if host + port in visits), registered_domain(site) + port
        )
        domain = domains.setdefault(name, DomainSummary(name))
        domain.captures, domain.size = domain.captures + count, domain.size + size
        domain.hosts[site + port] = domain.hosts.get(site + port, 0) + pages
    for name, verdict in _verdicts_from_captures(captures, domains.keys() - visits.keys(), policy).items():
        domains[name].verdict = verdict
    types = captures.filter(status=200).values_list("media_type").annotate(count=Count("id"), bytes=Sum("size"))
    by_pages = sorted(domains.values(), key=lambda domain: (-domain.pages, domain.name))
    return Survey(by_pages, list(types.order_by("-count", "media_type")))


def tree_of(domain: DomainSummary) -> HostNode:
    nodes = {domain.name: HostNode(domain.name)}

    def node(host: str) -> HostNode:
        if host not in nodes:
            nodes[host] = HostNode(host)
            parent = host.partition(".")[2] if host.count(".") < MAX_LEVELS else domain.name
            node(parent).children.append(nodes[host])
        return nodes[host]

    for host in sorted(domain.hosts, key=lambda host: host.split(".")[::-1]):
        node(host).pages = domain.hosts[host]
    return nodes[domain.name]


def _port_of(domain: str) -> str:
    """Return `:8080` for `example.si:8080`, or nothing."""
    return "".join(re.findall(r":\d+$", domain))


def _with_parents(host: str) -> Iterator[str]:
    labels = host.split(".")
    return (".".join(labels[at:]) for at in range(len(labels)))


def _visits(collection: Collection, policy: Policy) -> Iterator[DomainVisit]:
    """Yield the finished visits that the policy lists, the oldest first."""
    visits = DomainVisit.objects.filter(harvest__collection=collection).exclude(cause="").select_related("harvest")
    for visit in visits.defer("sketch").order_by("at").iterator():
        if all(_is_listed(url, visit, policy) for url in (visit.start, visit.home) if url):
            yield visit


def _is_listed(url: str, visit: DomainVisit, policy: Policy) -> bool:
    """Return whether the policy lists the URL. A visit may have no capture, so it is checked as an external item."""
    if not policy.all_restrictions:
        return True
    key, collection_id = url_key(url)[:KEY_LENGTH], visit.harvest.collection_id
    return policy.decide_item(Document(key=key, outside_collection_id=collection_id, outside_date=visit.at)).listed


def _verdicts_from_captures(captures: QuerySet[Capture], names: set[str], policy: Policy) -> dict[str, Verdict]:
    """Judge each domain by the last capture of its home page, ignoring redirects within the domain."""
    homes = captures.filter(key__endswith=")/", method="GET", status__gte=200).exclude(status=304).order_by("time")
    verdicts, parked = {}, {}
    fields = ("url", "status", "redirect", "document_id", "document__placeholder")
    last = {
        domain_of(url): (status, redirect, document_id if is_placeholder else None)
        for url, status, redirect, document_id, is_placeholder in homes.values_list(*fields).iterator()
        if domain_of(url) in names and not (redirect and is_within(redirect, domain_of(url)))
    }
    for site, (status, redirect, placeholder_id) in last.items():
        if host_of(redirect):
            verdicts[site] = verdict_on_leaving(redirect)
        else:
            verdicts[site] = Verdict("answers") if status < 300 else Verdict("status", str(status))
        if placeholder_id:
            parked[placeholder_id] = site
    for ids in batched(parked):
        for document in policy.documents(readable=True).filter(id__in=ids).only("content"):
            verdicts[parked[document.id]] = Verdict("wording", wording_of(document))
    return verdicts
