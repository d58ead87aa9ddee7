"""The summary rows. All of them can be counted again from the captures, by `hramba recount`.

Times are microseconds since 1970, which are far quicker to compare and store in bulk than datetimes.
"""

from django.db import models

from ingest.archive.fields import KeyField

ALL_SITES = "*"
ALL_YEARS = 0


class PageShare(models.Model):
    """What one page adds to the tallies: its captures of one year and one visibility."""

    resource_id = KeyField()
    site = KeyField()
    year = models.SmallIntegerField()
    visibility = models.TextField()
    captures = models.IntegerField()
    documents = models.IntegerField()
    """Each document counts in one share of its page."""
    first = models.BigIntegerField(null=True)
    last = models.BigIntegerField(null=True)
    opens = models.DateField(null=True)
    """The next day on which an embargo by age lets go of one of these captures."""

    class Meta:
        indexes = [
            models.Index(fields=["resource_id"], name="share_by_page"),
            models.Index(fields=["site", "resource_id"], name="share_by_site"),
            models.Index(fields=["opens"], name="share_embargoed", condition=models.Q(opens__isnull=False)),
        ]


class Tally(models.Model):
    """The number of pages, captures and sites that have exactly one set of visibilities.

    A viewer sees a page if they see any of its visibilities. So the sum of the rows that they see counts each page
    once, whoever they are. A capture has one visibility, so only rows with one have captures and times.
    """

    site = KeyField()
    """Or `ALL_SITES`."""
    year = models.SmallIntegerField()
    """Or `ALL_YEARS`. A row of one year has only pages."""
    visibilities = models.TextField()
    """Sorted, and separated by spaces."""
    digest = models.BigIntegerField()
    """Of `visibilities`, which can be too long for an index."""
    pages = models.BigIntegerField()
    captures = models.BigIntegerField()
    sites = models.BigIntegerField()
    first = models.BigIntegerField(null=True)
    last = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "year", "digest"], name="one_tally")]
        indexes = [models.Index(fields=["digest"], name="tally_by_visibilities", condition=models.Q(year=ALL_YEARS))]


class SiteSummary(models.Model):
    site = KeyField(primary_key=True)
    key = KeyField()
    """The host as lookup keys begin with it, such as `si,gov)`."""
    name = models.TextField()
    """The host as people read it."""
    sort_name = KeyField()
    captures = models.BigIntegerField()
    """Of any type, whoever may see them."""
    pages = models.BigIntegerField()
    """Those that some viewer may see. Nobody sees more, so the largest sites are found without reading the rest."""

    class Meta:
        indexes = [
            models.Index(fields=["-pages", "site"], name="sites_by_size"),
            models.Index(fields=["sort_name", "site"], name="sites_by_name"),
            models.Index(fields=["key"], name="sites_by_key"),
        ]


class Total(models.Model):
    """One number of the whole archive, whoever may see it."""

    class Measure(models.TextChoices):
        DOCUMENTS = "documents"
        SITES = "sites"
        CAPTURES = "captures"

    measure = models.CharField(max_length=10, choices=Measure)
    media_type = models.CharField(max_length=255)
    """Captures are counted by it."""
    count = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["measure", "media_type"], name="one_total")]


class WaitingDelta(models.Model):
    """A change of the sums, left by a transaction that found another one adding to them."""

    delta = models.JSONField()


class CountedRules(models.Model):
    """The access rules under which pages are counted. There is one row, once counting has begun."""

    stamp = models.CharField(max_length=64)
    """A hash of the rules' revision and of all else that decides what they close."""
    day = models.DateField()
    rules = models.JSONField()


class Recount(models.Model):
    """Pages that are yet to be counted again, because the rules about them changed."""

    class Source(models.TextChoices):
        KEYS = "keys"
        CAPTURE = "capture"
        COLLECTION = "collection"
        EMBARGOES = "embargoes"

    source = models.CharField(max_length=10, choices=Source)
    target = models.TextField(default="")
    """The key before which the pages end, or the id of the capture or the collection."""
    position = models.TextField(default="")
    """The key or id with which the next step begins."""
    steps = models.IntegerField(default=0)
    closes = models.BooleanField(default=False)
    """The change may close pages, so their sites or their collection are left out of all counts until it is done."""
    prefixes = models.JSONField(default=list)
    """The key prefixes within which those pages lie."""
