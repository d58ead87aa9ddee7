"""Queries for links, and the checks of who may see them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import quote

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from ingest.access import Policy
from ingest.access.filters import open_captures
from ingest.archive import ledger
from ingest.archive.models import Capture
from ingest.bulk import batched
from ingest.collect.fetch.address_guard import is_allowed
from ingest.warc.urls import URL_PUNCTUATION, host_of
from perma.links import text_input
from perma.links.codes import MistypedCode, random_code, read_code
from perma.links.folders import folders_of
from perma.models import FrozenCapture, Link, Publication

LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".test")


def find_link(text: str) -> Link | None:
    """Find a link by its code as somebody typed it. Raises `MistypedCode`."""
    code = read_code(text)
    ledger.catch_up()
    return Link.objects.filter(code=code).select_related("job", "author", "folder__organisation").first()


def unused_code() -> str:
    """Return a code that no link or list has ever had (rows are never deleted). Call inside `ledger.locked`."""
    while Link.objects.filter(code=(code := random_code())).exists() or Publication.objects.filter(code=code).exists():
        pass
    return code


def links_of(policy: Policy, words: str = "") -> QuerySet[Link]:
    """Return the links in the viewer's own and shared folders, newest first, except those that a rule unlists."""
    links = _listed(policy).filter(folder__in=folders_of(policy.viewer.user_id or 0))
    links = with_words(links, words, "notes")
    return links.select_related("job", "author", "folder__organisation").order_by("-created_at", "code")


def with_words(links: QuerySet[Link], words: str, *own_fields: str) -> QuerySet[Link]:
    """Keep the links that have each word in their code, address or title, or in one of the viewer's own fields."""
    for word in text_input.line(words, 500).split()[:10]:
        links = links.filter(_word_filter(word, own_fields))
    return links


def open_to(policy: Policy) -> QuerySet[Link]:
    """Return the links that the viewer may know of: those of `links_of`, their own, and everybody's public ones."""
    user_id = policy.viewer.user_id or 0
    shown = Exists(policy.captures().filter(id=OuterRef("capture_id")))
    public = Q(shown, private=False, state=Link.State.DONE)
    return _listed(policy).filter(Q(folder__in=folders_of(user_id)) | Q(author=user_id) | public)


def manages(user_id: int | None, link: Link) -> bool:
    """Return whether the link is in one of the user's own or shared folders."""
    return bool(user_id and link.folder_id and folders_of(user_id).filter(id=link.folder_id).exists())


def may_open(link: Link, policy: Policy) -> bool:
    user_id = policy.viewer.user_id
    return not link.private or (user_id is not None and user_id == link.author_id) or manages(user_id, link)


def policy_for(code: str, policy: Policy) -> Policy:
    """Return the policy to use for this link's captures only: a private link is also open to its organisation."""
    link = Link.objects.filter(code=code, private=True).first()
    if link and manages(policy.viewer.user_id, link):
        return Policy.load(replace(policy.viewer, user_id=link.author_id))
    return policy


def captures_in(link: Link) -> QuerySet[Capture]:
    return Capture.objects.filter(id__in=link.frozen.values("capture_id")).select_related("volume__file")


def frozen_captures(code: str, policy: Policy) -> tuple[Capture, QuerySet[Capture]] | None:
    """Return a link's page and all its captures, or None if the link is unknown, gone or closed to the viewer."""
    try:
        link = find_link(code)
    except MistypedCode:
        return None
    if link is None or link.code != code or link.state != Link.State.DONE or not may_open(link, policy):
        return None
    captures = captures_in(link)
    page = captures.filter(id=link.shown_id).first()
    return (page, captures) if page else None


def links_showing(capture_ids: Iterable[str]) -> list[Link]:
    """Return the links that show any of these captures, withdrawn links included."""
    ledger.catch_up()
    found: dict[str, Link] = {}
    for part in batched(capture_ids):
        links = Link.objects.filter(code__in=FrozenCapture.objects.filter(capture_id__in=part).values("link"))
        found |= links.exclude(state=Link.State.DELETED).in_bulk()
    return [found[code] for code in sorted(found)]


def base_is_local() -> bool:
    """Return whether the base URL is one that readers elsewhere cannot open."""
    host = host_of(settings.HRAMBA_BASE_URL).strip("[]")
    try:
        return not is_allowed(ip_address(host))
    except ValueError:
        return "." not in host or host.endswith(LOCAL_ENDINGS)


def _listed(policy: Policy) -> QuerySet[Link]:
    page = Capture.objects.filter(id=OuterRef("capture_id"))
    listed = ~Exists(page) | Exists(page.filter(open_captures(policy.restrictions())))
    return Link.objects.filter(listed).exclude(state=Link.State.DELETED)


def _word_filter(word: str, own_fields: tuple[str, ...]) -> Q:
    # SQLite ignores case only in ASCII.
    forms = {word, word.lower(), word.capitalize(), word.upper()}
    fields = ("code", "url", "title", "page_title", *own_fields)
    conditions = [(f"{name}__icontains", form) for name in fields for form in forms]
    conditions += [("url__icontains", quote(form, safe=URL_PUNCTUATION)) for form in forms if not form.isascii()]
    with suppress(MistypedCode):
        conditions.append(("code", read_code(word)))
    return Q(*conditions, _connector=Q.OR)
