"""What snapshots announce to the packages above them."""

from django.dispatch import Signal

snapshot_taken = Signal()
"""Sent with the `link` once its snapshot is in the archive."""
