"""The archive's models. `docs/architecture.md` explains how they relate."""

from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ingest.archive.fields import KeyField, PackedJSONField
from ingest.warc.timestamps import timestamp_of

UNRESOLVED = models.Q(record_type="revisit", original=None)
"""The revisits that wait for their originals."""
INDEXED_RECORD_ID = 60
RECORD_ID_START = models.Func(
    "record_id", template=f"SUBSTR(%(expressions)s, 1, {INDEXED_RECORD_ID})", output_field=models.TextField()
)
"""What an index holds of a record id, which can be too long for one. SQLite needs the numbers in the SQL itself."""
TITLE_START = models.Func("title", template="SUBSTR(%(expressions)s, 1, 100)", output_field=models.TextField())
"""What an index holds of a title."""


class Collection(models.Model):
    name = models.CharField(max_length=100, unique=True)
    """Lower case with hyphens: it stands in addresses and in `collection:` queries."""
    title = models.CharField(max_length=200)
    description = models.TextField(default="", blank=True)
    published = models.BooleanField(default=True)
    language = models.CharField(max_length=12, default="sl")
    """The fallback for text whose language cannot be detected."""
    outside = models.BooleanField(default=False)
    """Its items are kept elsewhere, and have no captures."""
    created_at = models.DateTimeField(default=timezone.now)


class ArchiveFile(models.Model):
    """A WARC, ARC or WACZ file as it was deposited. It is never edited."""

    sha256 = models.CharField(max_length=64, unique=True)
    name = models.TextField()
    path = models.TextField()
    """Relative to the home, or absolute for a file left in place."""
    size = models.BigIntegerField()
    collections = models.ManyToManyField(Collection, related_name="files")
    complete = models.BooleanField(default=False)
    """Every record has been read, for every collection that it is in."""
    faults = models.JSONField(default=list)
    added_at = models.DateTimeField(default=timezone.now)


class Volume(models.Model):
    """One sequence of records: a whole WARC or ARC file, or one inside a WACZ."""

    file = models.ForeignKey(ArchiveFile, on_delete=models.CASCADE, related_name="volumes")
    member = models.TextField(default="")
    """Its name inside the package."""
    start = models.BigIntegerField(null=True)
    """Where it begins in the file. None when the package compressed it, and it is read from an unpacked copy."""
    unpacked_from = models.BigIntegerField(null=True)
    """From this offset on it was gzipped as a whole, and captures' offsets are those in an unpacked copy."""
    crawl = models.JSONField(default=dict)
    """The fields of its first warcinfo record."""


class Resource(models.Model):
    """The subject of a catalogue record: a page across time, or a site."""

    class Kind(models.TextChoices):
        PAGE = "page", pgettext_lazy("kind", "page")
        SITE = "site", pgettext_lazy("kind", "site")

    id = models.CharField(primary_key=True, max_length=20)
    """Permanent. A page's is `urls.resource_id(url)`, so it is also the key by which hits are grouped."""
    kind = models.CharField(max_length=4, choices=Kind, default=Kind.PAGE)
    url = models.TextField()
    key = KeyField(db_index=True)
    changed_at = models.DateTimeField(default=timezone.now)
    """When a document or a value of its record last changed."""

    class Meta:
        indexes = [models.Index(fields=["changed_at", "id"])]


class Document(models.Model):
    """One distinct payload of one URL, analysed once; or an item of an external collection."""

    class Kind(models.TextChoices):
        HTML = "html", _("web page")
        PDF = "pdf", _("PDF")
        TEXT = "text", _("plain text")
        OFFICE = "office", _("office document")

    id = models.CharField(primary_key=True, max_length=32)
    resource = models.ForeignKey(Resource, on_delete=models.PROTECT, related_name="documents")
    url = models.TextField()
    key = KeyField()
    site = models.CharField(max_length=255, db_index=True)
    """The host, without a leading `www.`."""
    kind = models.CharField(max_length=6, choices=Kind)
    language = models.CharField(max_length=12)
    title = models.TextField()
    analyser = models.CharField(max_length=20)
    placeholder = models.BooleanField(default=False)
    """A parked or placeholder page, which ranks last."""
    outside_collection = models.ForeignKey(
        Collection, null=True, on_delete=models.PROTECT, related_name="items", db_index=False
    )
    outside_date = models.DateTimeField(null=True)
    """An external item's date, which stands in for a capture time."""
    draft = PackedJSONField(default=list)
    content = models.BinaryField()
    """A packed `ingest.text.content.Content`. Defer it in lists."""

    class Meta:
        indexes = [
            models.Index(fields=["analyser"], name="document_analyser", condition=models.Q(outside_collection=None)),
            models.Index(
                fields=["outside_collection", "id"],
                name="document_items",
                condition=models.Q(outside_collection__isnull=False),
            ),
            models.Index(
                models.F("outside_collection"),
                TITLE_START,
                models.F("id"),
                name="document_item_title",
                condition=models.Q(outside_collection__isnull=False),
            ),
            models.Index(
                fields=["outside_date"], name="document_item_date", condition=models.Q(outside_date__isnull=False)
            ),
        ]


class Capture(models.Model):
    """One response, resource or revisit record."""

    class RecordType(models.TextChoices):
        RESPONSE = "response"
        RESOURCE = "resource"
        REVISIT = "revisit"

    id = models.CharField(primary_key=True, max_length=32)
    """A hash of URL, full date, record type and record id: the same in every database."""
    url = models.TextField()
    key = KeyField()
    """The lookup key, cut at `urls.KEY_LENGTH` so that an index can hold it."""
    key_rest = models.TextField(default="")
    site = models.CharField(max_length=255)
    method = models.CharField(max_length=10, default="GET")
    time = models.DateTimeField()
    record_type = models.CharField(max_length=8, choices=RecordType)
    record_id = models.TextField()
    status = models.SmallIntegerField()
    """200 for a resource record. A revisit without HTTP headers takes its original's, and has 0 until then."""
    media_type = models.CharField(max_length=255)
    redirect = models.TextField(default="")
    """The absolute address that a 3xx response points to."""
    sha256 = models.CharField(max_length=64)
    """Of the bytes after the HTTP headers, as stored. A revisit has its original's."""
    digest = models.CharField(max_length=140)
    """The payload digest that the crawler declared, such as `sha1:…`, or else our own SHA-1."""
    size = models.BigIntegerField()
    truncated = models.CharField(max_length=30, default="")
    volume = models.ForeignKey(Volume, on_delete=models.PROTECT, related_name="captures")
    offset = models.BigIntegerField()
    length = models.BigIntegerField()
    refers_to = models.JSONField(null=True)
    """What a revisit says of its original: `url`, `time` and `record_id`, where given. A rendered form says the same
    of the response that it was made from. A snapshot's page and its rendered form may also have a `route`."""
    sought = KeyField(null=True)
    """For a revisit without a digest: the lookup key of the URL that it refers to, or else `RECORD_ID_START`."""
    original = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="revisits", db_index=False)
    document = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL, related_name="captures")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    """Set while the capture is private."""
    collections: "models.ManyToManyField[Collection, Membership]" = models.ManyToManyField(
        Collection, through="Membership", related_name="captures"
    )

    class Meta:
        indexes = [
            models.Index(fields=["key", "time"], name="capture_lookup"),
            models.Index(fields=["time"], name="capture_time"),
            models.Index(fields=["digest"], name="capture_digest"),
            models.Index(fields=["sha256"], name="capture_payload"),
            models.Index(fields=["original"], name="capture_revisits", condition=models.Q(original__isnull=False)),
            models.Index(fields=["owner"], name="capture_private", condition=models.Q(owner__isnull=False)),
            models.Index(RECORD_ID_START, name="capture_record_id"),
            models.Index(fields=["key"], name="unresolved_key", condition=UNRESOLVED),
            models.Index(fields=["digest"], name="unresolved_digest", condition=UNRESOLVED),
            models.Index(fields=["sought"], name="unresolved_sought", condition=UNRESOLVED),
        ]

    @property
    def timestamp(self) -> str:
        return timestamp_of(self.time)

    @property
    def is_rendered(self) -> bool:
        """Whether this is a page as its scripts left it in a snapshot's browser, and not as a site sent it."""
        return self.record_type == self.RecordType.RESOURCE and self.refers_to is not None

    @property
    def sent_at(self) -> datetime:
        """The time of the site's response. For a rendered form, that of the response it was made from."""
        return datetime.fromisoformat(self.refers_to["time"]) if self.refers_to and self.is_rendered else self.time

    @property
    def route(self) -> str:
        """The fragment by which a single-page site chose the page of this snapshot, such as `/clanek/7`."""
        return str((self.refers_to or {}).get("route", ""))

    @property
    def routed_url(self) -> str:
        return f"{self.url}#{self.route}" if self.route else self.url

    @property
    def urlkey(self) -> str:
        return f"{self.key}{self.key_rest}"


SENT = ~models.Q(record_type=Capture.RecordType.RESOURCE) | models.Q(refers_to__isnull=True)
"""The captures that sites sent: all but rendered forms."""


class Membership(models.Model):
    capture = models.ForeignKey(Capture, on_delete=models.CASCADE, related_name="memberships", db_index=False)
    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="memberships", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["capture", "collection"], name="one_membership")]
        indexes = [models.Index(fields=["collection", "id"], name="membership_by_collection")]


class CaptureCopy(models.Model):
    """Another location of a capture's record, so that removing one file loses nothing that another holds."""

    capture = models.ForeignKey(Capture, on_delete=models.CASCADE, related_name="copies")
    volume = models.ForeignKey(Volume, on_delete=models.CASCADE, related_name="copies")
    offset = models.BigIntegerField()
    length = models.BigIntegerField()

    class Meta:
        db_table = "archive_copy"
        constraints = [models.UniqueConstraint(fields=["volume", "offset"], name="one_copy_per_place")]


class Tombstone(models.Model):
    """The trace of a purged capture. Ingest never takes the capture, or the file that held it, again."""

    id = models.CharField(primary_key=True, max_length=32)
    """The capture's id."""
    url = models.TextField()
    key = KeyField(db_index=True)
    time = models.DateTimeField()
    reason = models.TextField()
    former_files = models.JSONField(default=list)
    """The SHA-256 of each file that held it."""
    made_at = models.DateTimeField(default=timezone.now)


class Rule(models.Model):
    """An access rule. Change it through `access.rules`, which checks and logs."""

    class Scope(models.TextChoices):
        CAPTURE = "capture", _("one capture")
        URL = "url", _("one address")
        PREFIX = "prefix", _("addresses that begin so")
        DOMAIN = "domain", _("a domain with its subdomains")
        COLLECTION = "collection", _("a collection")

    class Effect(models.TextChoices):
        BLOCK = "block", _("block")
        HIDE = "hide", _("hide")
        EMBARGO = "embargo", _("embargo")
        RECORD_ONLY = "record_only", _("show only the record")
        ON_SITE = "on_site", _("open only in the reading room")
        ALLOW = "allow", _("allow")

    key = models.CharField(max_length=32, default="", db_index=True)
    """Its key in the ledger."""
    scope = models.CharField(max_length=10, choices=Scope)
    target = models.TextField()
    """A capture's id, an address, a domain or a collection's name."""
    effect = models.CharField(max_length=12, choices=Effect)
    reason = models.TextField(default="", blank=True)
    until = models.DateField(null=True, blank=True)
    """An embargo by date, or an exception, ends when this day begins, in UTC."""
    age_days = models.PositiveIntegerField(null=True, blank=True)
    """An embargo by age closes captures younger than this."""
    networks = models.TextField(default="", blank=True)
    """The networks of a reading room or an exception, separated by commas."""
    role = models.CharField(max_length=13, default="", blank=True)
    """The lowest role that counts as being on those networks."""
    www_is_narrower = models.BooleanField(default=False)
    """Whether this exception for `www.x.si` is one to a rule for `x.si`. Those that release 1 stored are not."""
    made_at = models.DateTimeField(default=timezone.now)


class LogEntry(models.Model):
    """An entry of the audit log."""

    action = models.CharField(max_length=30)
    details = models.JSONField()
    by = models.CharField(max_length=150, default="")
    """A user's name; empty for the command line."""
    at = models.DateTimeField(default=timezone.now, db_index=True)


class LedgerState(models.Model):
    """The newest state that the ledger gives of one thing. Change it only through `ledger.write`."""

    kind = models.CharField(max_length=12)
    key = models.CharField(max_length=150)
    revision = models.IntegerField()
    by = models.CharField(max_length=150)
    state = models.JSONField(null=True)
    """None once the thing is removed."""
    applied = models.BooleanField()
    """Whether its handler has made the quick changes to the database."""
    settled = models.BooleanField()
    """Whether the long work is done too. Recovery finishes what is not."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_state_per_thing")]
        indexes = [
            models.Index(fields=["id"], name="ledger_unapplied", condition=models.Q(applied=False)),
            models.Index(fields=["kind"], name="ledger_unsettled", condition=models.Q(settled=False)),
        ]


class LedgerPosition(models.Model):
    """The offset up to which this database has read one ledger file. A restored database resumes from there."""

    name = models.CharField(primary_key=True, max_length=100)
    offset = models.BigIntegerField()
