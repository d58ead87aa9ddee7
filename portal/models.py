from django.db import models
from django.utils import timezone


class FormSubmission(models.Model):
    """The last submission of the forms on one rendered page, by which a double click is told from a new action."""

    key = models.CharField(primary_key=True, max_length=64)
    """A hash of the page's CSRF token and the form's address."""
    digest = models.CharField(max_length=64)
    """A hash of what was sent."""
    location = models.TextField(default="")
    """Where its answer led, if it succeeded."""
    messages = models.TextField(default="")
    """The cookie with that answer's messages."""
    running = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now, db_index=True)
