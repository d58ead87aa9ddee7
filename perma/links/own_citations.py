"""A user's own citations: the links that they cite without managing them, and their corrections of any link."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import BigIntegerField, Case, F, FilteredRelation, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.exceptions import Refusal
from ingest.metadata.typed_dates import parse_typed_day
from perma.links import text_input
from perma.links.actions import MAX_NOTES, MAX_TITLE
from perma.links.capture_links import hand_out
from perma.links.folders import folders_of, top_folder
from perma.links.lookup import manages, open_to, with_words
from perma.models import Folder, Link, OwnCitation

MAX_AUTHOR_LINES = 20
MAX_AUTHOR_NAME = 300
NOTHING = "-"
"""As a correction's authors or date, it says that the page has none."""


def my_links(user: User, policy: Policy, words: str = "", folder: Folder | None = None) -> QuerySet[Link]:
    """Return the links that the user manages or has cited, the newest first.

    Read `own_notes`, `own_folder` and `added_at`: a cited link's `notes` and `folder` are its author's.
    """
    folders = folders_of(user.pk)
    managed = Q(folder__in=folders)
    cited = OwnCitation.objects.filter(user=user).values("link")
    # With OR in the union's place, PostgreSQL would read everybody's links.
    links = open_to(policy).filter(code__in=Link.objects.filter(managed).values("code").union(cited))
    links = links.annotate(own=FilteredRelation("own_citations", condition=Q(own_citations__user=user)))
    filed = Coalesce("own__folder", Value(top_folder(user).id), output_field=BigIntegerField())
    links = links.annotate(
        is_managed=Case(When(managed, then=True), default=False),
        own_title=F("own__title"),
        own_notes=Case(When(managed, then="notes"), default="own__notes"),
        own_folder=Case(When(managed, then="folder"), default=filed, output_field=BigIntegerField()),
        added_at=Case(When(managed, then="created_at"), default="own__created_at"),
    )
    links = with_words(links if folder is None else links.filter(own_folder=folder.id), words, "own_notes", "own_title")
    return links.select_related("job", "author").order_by("-added_at", "code")


def keep_link(user: User, link: Link) -> None:
    """Put a link that the user may open among their links. Somebody else's then becomes permanent."""
    if not manages(user.pk, link):
        if link.author_id != user.pk:
            hand_out(link)
        OwnCitation.objects.get_or_create(user=user, link=link)


def is_kept(user_id: int, link: Link) -> bool:
    return manages(user_id, link) or OwnCitation.objects.filter(user=user_id, link=link).exists()


def forget_link(user: User, link: Link) -> None:
    """Take a cited link out of the user's links, with their corrections. The link itself stays."""
    OwnCitation.objects.filter(user=user, link=link).delete()


def file_link(user: User, link: Link, *, folder: Folder | None = None, notes: str | None = None) -> None:
    """Set where the user keeps a link that they only cite, and their notes on it."""
    if folder and folder.owner_id != user.pk:
        raise Refusal(_("A link that you only cite can be kept only in a personal folder."))
    values = {"folder": folder, "notes": None if notes is None else text_input.paragraphs(notes, MAX_NOTES)}
    _save(user, link, {name: value for name, value in values.items() if value is not None})


def correct_citation(
    user: User, link: Link, *, title: str | None = None, authors: str | None = None, issued: str | None = None
) -> None:
    """Set the corrections that are not None, for this user alone. An empty one gives the record's value back."""
    values: dict[str, object] = {}
    if title is not None:
        values["title"] = text_input.line(title, MAX_TITLE)
    if authors is not None:
        values["authors"] = typed_authors(authors)
    if issued is not None:
        values["issued"] = typed_issued(issued)
    _save(user, link, values and values | {"corrected_at": timezone.now()})


def own_citations(user_id: int, codes: Iterable[str]) -> dict[str, OwnCitation]:
    return {own.link_id: own for own in OwnCitation.objects.filter(user=user_id, link__in=set(codes))}


def typed_authors(text: str) -> str:
    names = [name for line in text.splitlines() if (name := text_input.line(line, MAX_AUTHOR_NAME))]
    if len(names) > MAX_AUTHOR_LINES:
        raise Refusal(_("A citation can have at most %(limit)d authors.") % {"limit": MAX_AUTHOR_LINES})
    return "\n".join(names)


def typed_issued(text: str) -> str:
    text = text_input.line(text, 100)
    return text if text in ("", NOTHING) else parse_typed_day(text)


def _save(user: User, link: Link, values: dict[str, object]) -> None:
    if values:
        keep_link(user, link)
        OwnCitation.objects.update_or_create(user=user, link=link, defaults=values)
