"""Finding links, and who may see them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import quote

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from ingest.access import Policy
from ingest.access.filters import open_captures
from ingest.archive.models import Capture
from ingest.bulk import batched
from ingest.collect.fetch.guard import is_allowed
from ingest.warc.urls import URL_PUNCTUATION, host_of
from perma.links import ledger, text_input
from perma.links.codes import MistypedCode, random_code, read_code
from perma.links.folders import folders_of
from perma.models import FrozenCapture, Link

LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".test")


def find_link(text: str) -> Link | None:
    """By its code as somebody typed it. Raises `MistypedCode`."""
    code = read_code(text)
    ledger.catch_up()
    return Link.objects.filter(code=code).select_related("job", "author", "folder__organisation").first()


def unused_code() -> str:
    """Inside `ledger.held`. No row is ever deleted, so no code is used twice."""
    while Link.objects.filter(code=(code := random_code())).exists():
        pass
    return code


def links_of(policy: Policy, words: str = "") -> QuerySet[Link]:
    """Those in the viewer's own and shared folders that no rule keeps from lists, the newest first."""
    page = Capture.objects.filter(id=OuterRef("capture_id"))
    listed = ~Exists(page) | Exists(page.filter(open_captures(policy.restrictions())))
    links = Link.objects.filter(listed, folder__in=folders_of(policy.viewer.user_id or 0))
    links = links.exclude(state=Link.State.DELETED)
    for word in text_input.line(words, 500).split()[:10]:
        links = links.filter(_mentioning(word))
    return links.select_related("job", "author", "folder__organisation").order_by("-created_at", "code")


def manages(user_id: int | None, link: Link) -> bool:
    return bool(user_id and link.folder_id and folders_of(user_id).filter(id=link.folder_id).exists())


def may_open(link: Link, policy: Policy) -> bool:
    user_id = policy.viewer.user_id
    return not link.private or (user_id is not None and user_id == link.author_id) or manages(user_id, link)


def policy_for(code: str, policy: Policy) -> Policy:
    """The policy for one link's captures, and for nothing else: a private link is also open to its organisation."""
    link = Link.objects.filter(code=code, private=True).first()
    if link and manages(policy.viewer.user_id, link):
        return Policy.load(replace(policy.viewer, user_id=link.author_id))
    return policy


def captures_in(link: Link) -> QuerySet[Capture]:
    return Capture.objects.filter(id__in=link.frozen.values("capture_id")).select_related("volume__file")


def frozen_captures(code: str, policy: Policy) -> tuple[Capture, QuerySet[Capture]] | None:
    """The page that a link shows and all its captures; None if it is unknown, gone or somebody else's."""
    try:
        link = find_link(code)
    except MistypedCode:
        return None
    if link is None or link.code != code or link.state != Link.State.DONE or not may_open(link, policy):
        return None
    captures = captures_in(link)
    page = captures.filter(id=link.shown_id).first()
    return (page, captures) if page else None


def links_touching(capture_ids: Iterable[str]) -> list[Link]:
    """The links that show any of these captures, or would again if they were reinstated."""
    ledger.catch_up()
    found: dict[str, Link] = {}
    for part in batched(capture_ids):
        links = Link.objects.filter(code__in=FrozenCapture.objects.filter(capture_id__in=part).values("link"))
        found |= links.exclude(state=Link.State.DELETED).in_bulk()
    return [found[code] for code in sorted(found)]


def base_is_local() -> bool:
    """Whether links carry an address that readers elsewhere cannot open."""
    host = host_of(settings.HRAMBA_BASE_URL).strip("[]")
    try:
        return not is_allowed(ip_address(host))
    except ValueError:
        return "." not in host or host.endswith(LOCAL_ENDINGS)


def _mentioning(word: str) -> Q:
    # SQLite ignores case only in ASCII.
    spellings = {word, word.lower(), word.capitalize(), word.upper()}
    fields = ("code", "url", "title", "page_title", "notes")
    ways = [(f"{name}__icontains", one) for name in fields for one in spellings]
    ways += [("url__icontains", quote(one, safe=URL_PUNCTUATION)) for one in spellings if not one.isascii()]
    with suppress(MistypedCode):
        ways.append(("code", read_code(word)))
    return Q(*ways, _connector=Q.OR)
