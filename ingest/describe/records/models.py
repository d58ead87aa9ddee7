"""The catalogue's tables. Automatic drafts belong to documents, and people's decisions to resources."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ingest.archive.fields import KeyField, PackedJSONField
from ingest.archive.models import Document, Resource


class DraftSupplement(models.Model):
    """What one later source, such as a template, adds to a document's first draft."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="drafted", db_index=False)
    source = models.CharField(max_length=20)
    statements = PackedJSONField()

    class Meta:
        db_table = "metadata_drafted"
        constraints = [models.UniqueConstraint(fields=["document", "source"], name="one_draft_per_source")]


class Review(models.Model):
    """What librarians have decided about a resource's record. Change it through the `review` module."""

    class State(models.TextChoices):
        DRAFT = "draft", pgettext_lazy("state", "draft")
        QUEUED = "queued", pgettext_lazy("state", "waiting")
        SKIPPED = "skipped", pgettext_lazy("state", "skipped")
        APPROVED = "approved", pgettext_lazy("state", "approved")

    resource = models.OneToOneField(Resource, primary_key=True, on_delete=models.CASCADE, related_name="review")
    state = models.CharField(max_length=8, choices=State, default=State.DRAFT, db_index=True)
    elements = models.JSONField(default=dict)
    """Statements by element. An element that stands here, even with no value, hides every draft of it."""
    classes = models.JSONField(null=True)
    """The approved UDC statements; None until somebody has decided."""
    number = models.CharField(max_length=100, default="", blank=True)
    """The record's number in the library's own catalogue."""
    revision = models.PositiveIntegerField(default=0)
    site = models.CharField(max_length=255, default="")
    confidence = models.FloatField(default=0)
    queued_at = models.DateTimeField(default=timezone.now)


class Revision(models.Model):
    """One step of a record's history."""

    class Action(models.TextChoices):
        EDIT = "edit", _("edited")
        APPROVE = "approve", _("approved")
        SKIP = "skip", _("skipped")
        UNDO = "undo", _("undid a step")

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="history", db_index=False)
    number = models.PositiveIntegerField()
    action = models.CharField(max_length=8, choices=Action)
    before = models.JSONField()
    """The review's `state`, `elements` and `number` before this step."""
    changes = models.JSONField(default=list)
    """For each element that this step changed: `element`, and the values `before` and `after`."""
    undone = models.BooleanField(default=False)
    passed_over = models.BooleanField(default=False)
    """Its author was told why it cannot be undone, so that “my last step” is now the one before."""
    batch = models.UUIDField(db_index=True)
    """Shared by the steps that one command made."""
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "number"], name="one_step_per_revision")]


class Site(models.Model):
    """A resource that is a set of address prefixes."""

    resource = models.OneToOneField(Resource, primary_key=True, on_delete=models.CASCADE, related_name="site")
    home_id = models.CharField(max_length=20, db_index=True)
    """The resource id of the page at its main address, which stands for the site in search."""
    draft = models.JSONField(default=list)
    drafted_from = models.CharField(max_length=64, default="")
    """The version of the public's access policy under which the draft was made; see `site_drafts.CLOSED`."""


class SitePrefix(models.Model):
    """An address of a site, present or former. The first is the main one."""

    site = models.ForeignKey(Site, on_delete=models.CASCADE, related_name="prefixes")
    url = models.TextField()
    key = KeyField()
    host = models.CharField(max_length=255, db_index=True)

    class Meta:
        db_table = "metadata_prefix"
        ordering = ["id"]


class FrequencySnapshot(models.Model):
    """The document frequency of each lemma at one time. Its id is its version."""

    archive_size = models.BigIntegerField()
    documents = models.IntegerField()
    """How many documents were counted."""
    counts = models.BinaryField()
    made_at = models.DateTimeField(default=timezone.now)


class OaiHeader(models.Model):
    """The OAI-PMH header of a public record. It outlives its resource, to tell harvesters of the deletion."""

    id = models.CharField(primary_key=True, max_length=20)
    """The resource's id."""
    document_id = models.CharField(max_length=32)
    sets = models.TextField()
    """Set names, each between spaces."""
    changed_at = models.DateTimeField()
    """The resource's `changed_at` at the last refresh."""
    deleted = models.BooleanField(default=False)
    datestamp = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "metadata_listing"


class FollowedPolicy(models.Model):
    """A single row with the last public access policy whose changes were stored as scans; see `policy_changes`."""

    version = models.CharField(max_length=16, default="")
    state = models.JSONField(default=dict)


class ResourceScan(models.Model):
    """An unfinished scan for resources whose OAI-PMH headers and graphs must be renewed; see `resource_scans`."""

    class Source(models.TextChoices):
        KEYS = "keys"
        CAPTURE = "capture"
        MEMBERS = "members"
        ITEMS = "items"
        CAPTURE_TIMES = "capture times"
        ITEM_DATES = "item dates"

    source = models.CharField(max_length=13, choices=Source)
    bounds = models.JSONField()
    position = models.TextField(default="")
    """The last value of the source's index that was read."""
    urgent = models.BooleanField(default=False)
    """The change closes something, so SPARQL waits for it."""

    class Meta:
        indexes = [models.Index(fields=["-urgent", "id"], name="scan_order")]
