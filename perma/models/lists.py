"""Source lists: their entries, papers, publications and checks."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ingest.jobs.models import Job
from perma.models.links import Folder, Link


class SourceList(models.Model):
    """The sources of one paper. Only its author sees it; readers see its `Publication`."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    name = models.TextField(default="")
    description = models.TextField(default="")
    paper_date = models.DateField(null=True)
    folder = models.ForeignKey(Folder, null=True, on_delete=models.SET_NULL, related_name="+")
    """Where its new snapshots go."""
    private = models.BooleanField(default=False)
    """Whether its new snapshots are private."""
    check_job = models.ForeignKey(Job, null=True, on_delete=models.SET_NULL, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "perma_batch"

    @property
    def title(self) -> str:
        return self.name or gettext("The list of %(day)s") % {"day": date_format(timezone.localtime(self.created_at))}

    @property
    def public_address(self) -> str | None:
        publication = getattr(self, "publication", None)
        return publication.address if publication and publication.is_open else None


class ListEntry(models.Model):
    """One citation of a source. Entries for several places in one page share its link."""

    source_list = models.ForeignKey(SourceList, on_delete=models.CASCADE, related_name="entries")
    key = models.UUIDField(default=uuid.uuid4)
    """Names it in the ledger."""
    position = models.IntegerField()
    url = models.TextField()
    """The address as the author gave it."""
    alternatives = models.JSONField(default=list)
    found_as = models.TextField(default="")
    """The address as it was read from the paper. Mending does not change it."""
    context = models.TextField(default="")
    link = models.ForeignKey(Link, null=True, on_delete=models.CASCADE, related_name="+")
    error = models.TextField(default="")
    """Why the address got no link."""
    replaces_dead = models.BooleanField(default=False)
    """Whether the link is an earlier capture, taken because the address was dead."""
    pinpoint = models.TextField(default="")
    """A fragment, without its `#`."""
    quote = models.TextField(default="")

    class Meta:
        ordering = ["position", "id"]


class ListPaper(models.Model):
    """The DOCX or ODT that a list was read from, kept to be given back with its links."""

    source_list = models.OneToOneField(SourceList, primary_key=True, on_delete=models.CASCADE, related_name="+")
    name = models.TextField()
    body = models.BinaryField()


class Publication(models.Model):
    """A list as its author last published it. It mirrors the ledger, and outlives the list so that its code stays."""

    code = models.CharField(primary_key=True, max_length=9)
    source_list = models.OneToOneField(SourceList, null=True, on_delete=models.SET_NULL, related_name="publication")
    name = models.TextField(default="")
    description = models.TextField(default="")
    entries = models.JSONField(default=list)
    published_at = models.DateTimeField(null=True)
    """None once its author has taken it back."""
    withdrawal = models.TextField(default="")
    """Why a librarian withdrew it."""
    check_due_at = models.DateTimeField(null=True, db_index=True)

    @property
    def address(self) -> str:
        return f"{settings.HRAMBA_BASE_URL}/l/{self.code}"

    @property
    def is_open(self) -> bool:
        return self.published_at is not None and not self.withdrawal


class SourceCheck(models.Model):
    """What became of a link's page on the live web, when a list last asked."""

    class State(models.TextChoices):
        LIVE = "live", _("still live")
        CHANGED = "changed", _("changed")
        MOVED = "moved", _("moved")
        GONE = "gone", _("gone")
        UNREACHABLE = "unreachable", _("could not be checked")

    source_list = models.ForeignKey(SourceList, on_delete=models.CASCADE, related_name="checks")
    link = models.ForeignKey(Link, on_delete=models.CASCADE, related_name="+")
    state = models.CharField(max_length=11, choices=State)
    checked_at = models.DateTimeField()
    cause = models.CharField(max_length=20, default="")
    """Why it is gone or could not be checked."""
    http_status = models.SmallIntegerField(null=True)
    moved_to = models.TextField(default="")
    difference = models.JSONField(default=list)
    """The changed passages, each a list of a mark (`=`, `-` or `+`) and words."""
    quotes = models.JSONField(default=dict)
    """Whether each quotation still stands, by its digest."""
    failing_since = models.DateTimeField(null=True)
    """The first of the checks in a row that failed for this cause."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source_list", "link"], name="one_check_per_source")]
