"""Permanent links, the folders that they are kept in, and each user's own citations of them."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.jobs.models import Job

TIME_TO_DELETE = timedelta(hours=24)
GONE_STATUSES = (404, 410)


class Organisation(models.Model):
    """A journal, court or research group, whose members share a tree of folders."""

    name = models.CharField(max_length=200)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="organisations")
    owners = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    """The members who manage its members, its settings and each other's links."""
    default_to_private = models.BooleanField(default=False)


class Folder(models.Model):
    """A folder of links. Each user and organisation has one top folder, and all below it have the same owner."""

    name = models.CharField(max_length=200)
    parent = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="children")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    organisation = models.ForeignKey(Organisation, null=True, on_delete=models.CASCADE, related_name="folders")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner"], condition=models.Q(parent=None), name="one_top_folder")
        ]


class QualityWarning(models.TextChoices):
    """A reason why a snapshot may not show what its author meant, or may show more."""

    ERROR = "error", _("The site answered with an error or a check for robots, not with the page.")
    CONSENT = "consent", _("A request for consent to cookies covers the page, or stands in its place.")
    SIGN_IN = "sign_in", _("The site led to a sign-in page.")
    EMPTY = "empty", _("The page is nearly empty.")
    LOADING = "loading", _("The page was still loading when its time ran out.")
    PAYWALL = "paywall", _("The page seems to show only the start of an article for subscribers.")
    INTERMEDIATE = (
        "intermediate",
        _("The server left out an intermediate certificate. It was fetched from its issuer, as browsers do."),
    )
    INCOMPLETE = "incomplete", _("A limit of time or size was reached, so parts of the page may be missing.")
    SECRET = (
        "secret",
        _(
            "The address, or one that it led to, seems to hold a key or a password, so the link is private. "
            "Making it public publishes that address and the page that it opened."
        ),
    )


class Link(models.Model):
    """A permanent link. The fields down to `revision` mirror the ledger: change them only through `write_link`."""

    class State(models.TextChoices):
        PENDING = "pending", _("being made")
        FAILED = "failed", _("failed")
        DONE = "done", _("done")
        DELETED = "deleted", _("deleted")
        WITHDRAWN = "withdrawn", _("withdrawn")

    class Method(models.TextChoices):
        BROWSER = "browser", _("snapshot in a browser")
        FETCH = "fetch", _("snapshot without a browser")
        FILE = "file", _("file kept as it was")
        CRAWL = "crawl", _("capture from a crawl")

    code = models.CharField(primary_key=True, max_length=9)
    url = models.TextField()
    """The address that was asked for."""
    state = models.CharField(max_length=9, choices=State, default=State.PENDING)
    method = models.CharField(max_length=7, choices=Method, default="")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    private = models.BooleanField(default=False)
    title = models.TextField(default="")
    """The author's title, which overrides the page's."""
    description = models.TextField(default="")
    capture_id = models.CharField(max_length=32, default="", db_index=True)
    """The page as its server sent it. Not a foreign key, because a link outlives a purge."""
    rendered_id = models.CharField(max_length=32, default="")
    """The page as its scripts left it, if they changed what it shows."""
    captured_at = models.DateTimeField(null=True)
    sha256 = models.CharField(max_length=64, default="")
    """The checksum of the page's payload when the link was made."""
    warnings = models.JSONField(default=list)
    dead = models.BooleanField(default=False)
    """Whether its snapshot found no server, or no such page. Ask `is_dead`, which knows of older links too."""
    reason = models.TextField(default="")
    """Why it failed or was withdrawn."""
    legal = models.BooleanField(default=False)
    """Whether it was withdrawn on a legal demand."""
    handed_out = models.BooleanField(default=False)
    """Whether somebody else was given it to cite. It can then be neither deleted nor made private."""
    collections = models.JSONField(default=list)
    """The names of the collections that its snapshot joins, if not the one of all snapshots."""
    created_at = models.DateTimeField(default=timezone.now)
    revision = models.IntegerField(default=0)
    """The number of the last ledger entry applied to this row."""

    settled = models.BooleanField(default=False)
    """Whether this revision is reconciled: its captures are ingested, private, withdrawn or removed as it says."""
    page_title = models.TextField(default="")
    http_status = models.SmallIntegerField(null=True)
    alternatives = models.JSONField(default=list)
    """Other readings of `url`, which its snapshot tries in order while each is dead."""
    folder = models.ForeignKey(Folder, null=True, on_delete=models.PROTECT, related_name="links")
    notes = models.TextField(default="")
    job = models.ForeignKey(Job, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["code"], name="link_unsettled", condition=models.Q(settled=False))]

    @property
    def address(self) -> str:
        return f"{settings.HRAMBA_BASE_URL}/p/{self.code}"

    @property
    def name(self) -> str:
        return self.title or self.page_title or self.url

    @property
    def is_snapshot(self) -> bool:
        return self.method != self.Method.CRAWL

    @property
    def is_dead(self) -> bool:
        """Whether the address led to no page when the link was made."""
        return self.dead or self.http_status in GONE_STATUSES

    @property
    def outcome(self) -> str:
        """Its state, or `dead` in the place of `done` and `failed`."""
        return "dead" if self.is_dead and self.state in (self.State.DONE, self.State.FAILED) else str(self.state)

    @property
    def warning_messages(self) -> list[str]:
        current = (warning for warning in self.warnings if self.private or warning != QualityWarning.SECRET)
        return [str(QualityWarning(warning).label) for warning in current]

    @property
    def holds_secret(self) -> bool:
        return QualityWarning.SECRET in self.warnings

    @property
    def shown_id(self) -> str:
        """The capture that a reader without scripts is shown."""
        return self.rendered_id or self.capture_id

    @property
    def permanent_at(self) -> datetime:
        return self.created_at + TIME_TO_DELETE

    @property
    def can_be_deleted(self) -> bool:
        young = self.state in (self.State.PENDING, self.State.DONE) and timezone.now() < self.permanent_at
        return self.is_snapshot and not self.handed_out and (young or self.state == self.State.FAILED)


class FrozenCapture(models.Model):
    """One of the captures that a link shows."""

    link = models.ForeignKey(Link, on_delete=models.CASCADE, related_name="frozen")
    capture_id = models.CharField(max_length=32, db_index=True)

    class Meta:
        db_table = "perma_frozen"


class OwnCitation(models.Model):
    """One user's use of a link: how they cite it, and where they keep it if it is in none of their folders."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    link = models.ForeignKey(Link, on_delete=models.CASCADE, related_name="own_citations")
    title = models.TextField(default="")
    authors = models.TextField(default="")
    issued = models.CharField(max_length=10, default="")
    corrected_at = models.DateTimeField(null=True)
    folder = models.ForeignKey(Folder, null=True, on_delete=models.SET_NULL, related_name="own_citations")
    """One of the user's personal folders, or None for the top one."""
    notes = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "link"], name="one_own_citation")]
