"""The model of readers' reports."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Report(models.Model):
    """A reader's report of a problem with a capture. It outlives the capture, as the grounds for a purge."""

    class Kind(models.TextChoices):
        PERSONAL = "personal", _("It shows personal data")
        COPYRIGHT = "copyright", _("It infringes copyright")
        UNLAWFUL = "unlawful", _("It is unlawful or harmful")
        BROKEN = "broken", _("It does not display rightly")
        OTHER = "other", _("Something else")

    capture_id = models.CharField(max_length=32)
    url = models.TextField()
    timestamp = models.CharField(max_length=14)
    kind = models.CharField(max_length=10, choices=Kind)
    message = models.TextField()
    email = models.EmailField(default="")
    made_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, db_index=True)
    closed_by = models.CharField(max_length=150, default="")
    outcome = models.TextField(default="")
