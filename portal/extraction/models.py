from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from perma.models import Link

INTERVALS = {1: _("every hour"), 24: _("every day"), 168: _("every week"), 720: _("every 30 days")}


class Schedule(models.Model):
    """An address that is captured at an interval. Change it through `portal.extraction.schedules`."""

    url = models.TextField()
    resource_id = models.CharField(max_length=20, unique=True)
    hours = models.PositiveIntegerField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    link = models.ForeignKey(Link, null=True, on_delete=models.SET_NULL, related_name="+")
    """The last snapshot's permanent link."""
    refusal = models.TextField(default="")
    """Why the last snapshot could not be ordered."""

    @property
    def interval(self) -> str:
        return str(INTERVALS.get(self.hours) or _("every %d h") % self.hours)

    @property
    def error(self) -> str:
        return self.refusal or (self.link.reason if self.link and self.link.state == Link.State.FAILED else "")
