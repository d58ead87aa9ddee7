"""What higher packages hear of a change in the archive, within its transaction."""

from django.dispatch import Signal

pages_changed = Signal()
"""Sent after some pages' captures or documents changed. It has their `resource_ids`, whose rows are locked."""
