"""Harvests, and what each found at each of its domains."""

from django.db import models
from django.utils import timezone

from ingest.archive.models import Collection
from ingest.collect.survey.verdicts import Verdict
from ingest.warc.urls import readable_host


class Harvest(models.Model):
    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="harvests")
    digest = models.CharField(max_length=64)
    """A hash of the domains and limits, by which a repeated request resumes an unfinished harvest."""
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)


class DomainVisit(models.Model):
    """One domain of a harvest. Once it has a cause, the other fields hold its `DomainFinding`."""

    harvest = models.ForeignKey(Harvest, on_delete=models.CASCADE, related_name="visits")
    domain = models.TextField()
    """In ASCII, without a leading `www.`, and with a port if the list gave one."""
    start = models.TextField()
    """The address that is tried first."""
    cause = models.CharField(max_length=20, default="")
    detail = models.TextField(default="")
    home = models.TextField(default="")
    pages = models.IntegerField(default=0)
    subdomains = models.JSONField(default=list)
    sketch = models.BinaryField(default=b"")
    at = models.DateTimeField(null=True)

    class Meta:
        db_table = "harvest_visit"

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.cause, self.detail)

    def as_json(self) -> dict[str, object]:
        host, colon, port = self.domain.partition(":")
        return {
            "domain": f"{readable_host(host)}{colon}{port}",
            "state": self.verdict.state,
            "cause": self.cause,
            "reason": self.verdict.reason,
            "home": self.home or None,
            "pages": self.pages,
            "subdomains": list(map(readable_host, self.subdomains)),
        }
